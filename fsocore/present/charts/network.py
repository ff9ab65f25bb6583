"""A network's map, and a link's profile."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from fsocore.core import numbers
from fsocore.planning.network.link_result import VERDICTS, LinkResult
from fsocore.planning.network.links import Place
from fsocore.planning.network.result import NetworkResult
from fsocore.present.charts import style
from fsocore.present.charts.style import Trace, axis, figure
from fsocore.present.report import LOOKS, Chart

# Clockwise from north.
_SIDES = (
    "top center",
    "top right",
    "middle right",
    "bottom right",
    "bottom center",
    "bottom left",
    "middle left",
    "top left",
)
_LABELLED_UP_TO, _HEIGHT = 30, 430


def network_map(network: NetworkResult, chosen: LinkResult | None = None, with_tiles: bool = False) -> Chart | None:
    """None if no link has coordinates. A click on a link's middle gives its place in the network."""
    routes = {at: link.planned.route for at, link in enumerate(network.links) if link.planned.route}
    if not routes:
        return None
    middle_longitude, is_small = next(iter(routes.values())).middle[1], len(routes) <= _LABELLED_UP_TO

    def trace(name: str, places: Sequence[Place | None], **more: Any) -> Trace:
        # Longitudes run on past 180°, so that a network on the date line stays whole.
        x = [place and round((place[1] - middle_longitude + 180) % 360 - 180 + middle_longitude, 6) for place in places]
        y = [place and round(place[0], 6) for place in places]
        where = {"type": "scattermap", "lon": x, "lat": y} if with_tiles else {"type": "scatter", "x": x, "y": y}
        return {"name": name, "hoverinfo": "skip", "showlegend": False, **where, **more}

    halo = {"color": style.MODEL_BAND, "width": 16}
    traces = [
        trace("Chosen", chosen.planned.route.ends if chosen and chosen.planned.route else [], mode="lines", line=halo)
    ]
    for verdict in reversed(VERDICTS):
        if own := [route for at, route in routes.items() if network.links[at].verdict == verdict]:
            line = {"color": LOOKS[verdict].rgb, "width": 3.5 if is_small else 1.5} | (
                {} if with_tiles else {"dash": LOOKS[verdict].dash}
            )
            places = [place for route in own for place in (*route.ends, None)]
            traces.append(
                trace(f"{verdict.capitalize()} ({len(own):,})", places, mode="lines", line=line, showlegend=True)
            )
    sites = {
        site: place
        for at, route in routes.items()
        for site, place in zip(network.links[at].planned.sites, route.ends, strict=True)
    }
    if is_small:
        labels = {
            "text": [style.tick(site, 0, 28) for site in sites],
            "textposition": "top center" if with_tiles else [_clear_side(site, network) for site in sites],
        } | ({} if with_tiles else {"cliponaxis": False})
        traces.append(
            trace(
                "Sites", list(sites.values()), mode="markers+text", marker={"size": 9, "color": style.NEUTRAL}, **labels
            )
        )
    links = [network.links[at] for at in routes]
    marker = {"size": 15 if is_small else 6, "color": [LOOKS[link.verdict].rgb for link in links]}
    hover = {"hovertext": list(map(_hover, links)), "hoverinfo": "text", "customdata": list(routes)}
    traces.append(trace("Links", [route.middle for route in routes.values()], mode="markers", marker=marker, **hover))

    ends = trace("", [place for route in routes.values() for place in route.ends])
    x, y = (np.array(ends[key]) for key in (("lon", "lat") if with_tiles else "xy"))
    layout = _tiled(x, y) if with_tiles else _plain(x, y)
    return figure(
        "The network", traces, _HEIGHT, meta={"isMap": True}, dragmode="pan", uirevision=f"{x.sum()}", **layout
    )


def _clear_side(site: str, network: NetworkResult) -> str:
    """The side of a site that its links lead away from."""
    bearings = np.radians(
        [
            bearing
            for link in network.links
            if link.planned.route
            for own, bearing in zip(link.planned.sites, link.planned.route.bearings_deg, strict=True)
            if own == site
        ]
    )
    turns = np.radians(45 * np.arange(len(_SIDES)))
    return _SIDES[int(np.cos(turns[:, None] - bearings).max(axis=1).argmin())]


def _hover(link: LinkResult) -> str:
    up = "" if link.availability_pct is None else f", up {numbers.percent(link.availability_pct)}"
    return f"{style.tick(link.name, 0, 60)}<br>{numbers.length(link.planned.link.length_km)}{up}: {link.verdict}"


def _plain(x: np.ndarray, y: np.ndarray) -> dict[str, Any]:
    def padded(values: np.ndarray, share: float) -> list[float]:
        pad = share * max(np.ptp(values), 1e-3)
        return [float(values.min() - pad), float(values.max() + pad)]

    stretch = 1 / max(math.cos(math.radians(y.mean())), 0.05)
    return {
        "hoverdistance": 60,
        "margin": style.MARGIN | {"l": 72, "r": 24},
        "xaxis": axis("Longitude (°)", range=padded(x, 0.42), nticks=6),
        "yaxis": axis("Latitude (°)", range=padded(y, 0.12), scaleanchor="x", scaleratio=stretch, nticks=6),
    }


def _tiled(x: np.ndarray, y: np.ndarray) -> dict[str, Any]:
    span_deg = max(np.ptp(x), np.ptp(y) / max(math.cos(math.radians(y.mean())), 0.05), 1e-3)
    centre = {"lon": float(x.min() + x.max()) / 2, "lat": float(y.min() + y.max()) / 2}
    view = {"style": "open-street-map", "center": centre, "zoom": min(math.log2(230 / span_deg), 17)}
    return {"margin": dict.fromkeys("lrtb", 0), "map": view}


def profile_chart(link: LinkResult) -> Chart | None:
    if not (sight := link.planned.sight):
        return None
    x, floor_m = (
        sight.distance_km,
        float(sight.ground_m.min()) - 0.1 * max(float(np.ptp([*sight.beam_m, *sight.ground_m])), 1),
    )
    stands = np.flatnonzero(sight.top_m > sight.ground_m)
    gaps = np.full(len(stands), np.nan)
    traces = [
        style.band(
            "Ground and the Earth's curve", x, np.full(len(x), floor_m), sight.ground_m, "rgba(169, 113, 75, 0.45)"
        ),
        style.line("Beam", x, sight.beam_m, style.FAILURE if link.is_blocked else style.SUCCESS, 2.5),
    ]
    if len(stands):
        posts_x, posts_m = (
            np.column_stack([low[stands], high[stands], gaps]).ravel()
            for low, high in ((x, x), (sight.ground_m, sight.top_m))
        )
        traces.append(style.line("Obstacles", posts_x, posts_m, style.NEUTRAL, 7 if len(stands) < 40 else 2))
    if radio := link.planned.radio:
        traces.append(
            style.line("The radio needs", x, sight.beam_m - sight.fresnel_m(radio.radio_ghz), style.MODEL, 1.5, "dot")
        )
    gap = f"blocked by {-min(sight.clearance_m, 0):.1f} m" if link.is_blocked else f"clear by {sight.clearance_m:.1f} m"
    return figure(
        f"Line of sight: {gap}" + (", over bare flat ground" if not sight.has_profile else ""),
        traces,
        250,
        xaxis=axis("Distance from the first end (km)", hoverformat=".3~r"),
        yaxis=axis("Height (m)", hoverformat=".1f"),
    )
