"""The charts of a record's sources and of its copula."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from fsocore.charts import style
from fsocore.charts.air import hours_up_to, in_time, time_axis
from fsocore.charts.correlation import correlation_map
from fsocore.charts.style import axis, figure

_HEIGHT, _CLOUD_HEIGHT = 290, 380


def source_charts(sources: dict[str, Any], end: str) -> list[go.Figure]:
    drawn, target = sources["drawn"], style.tick(sources["columns"][0], 0, 34)
    times = hours_up_to(end, len(drawn["recent_measured"]))
    series = [
        in_time(f"Source {at + 1}", times, own, style.SERIES[at % len(style.SERIES)], 1.5)
        for at, own in enumerate(np.array(drawn["recent_sources"]).T)
    ]
    denoised = [
        in_time("Measured", times, drawn["recent_measured"], style.PHYSICS, 4),
        in_time("From the sources alone", times, drawn["recent_denoised"], style.MODEL, 1.5),
    ]
    labels = [style.tick(name.partition(" (")[0], at, 14) for at, name in enumerate(sources["columns"])]
    mixing = [
        style.bars(f"Source {at + 1}", labels, own, style.SERIES[at % len(style.SERIES)])
        for at, own in enumerate(sources["mixing"])
    ]
    shares = 100 * np.array(sources["variance_shares"])
    scree = [style.bars("Variance", list(map(str, range(1, len(shares) + 1))), shares, style.MODEL, showlegend=False)]
    slanted = {"xaxis": {"type": "category", "tickangle": -40}, "margin": style.MARGIN | {"b": 90}}
    return [
        figure(
            "The sources, in the last three weeks",
            series,
            _HEIGHT,
            xaxis=time_axis(),
            yaxis=axis("Standard deviations"),
        ),
        figure("The target, denoised", denoised, _HEIGHT, xaxis=time_axis(), yaxis=axis(target)),
        figure("What each source adds to each column", mixing, _HEIGHT, yaxis=axis("Standard deviations"), **slanted),
        figure(
            "Principal components", scree, _HEIGHT, xaxis=axis("Component", type="category"), yaxis=axis("Variance (%)")
        ),
        *(
            _cloud(title, word, np.array(drawn[key]))
            for title, word, key in (("After PCA", "PC", "components"), ("After FastICA", "Source", "sources"))
            if sources["source_count"] >= 3
        ),
    ]


def _cloud(title: str, word: str, points: Any) -> go.Figure:
    marker = {"size": 2.5, "color": style.MODEL, "opacity": 0.7}
    trace = {"type": "scatter3d", "mode": "markers", "marker": marker, "showlegend": False, "hoverinfo": "skip"}
    scene: dict[str, Any] = {
        "aspectmode": "cube",
        "camera": {"eye": {"x": 1.5, "y": 1.5, "z": 0.8}, "center": {"z": -0.15}},
    }
    for at, name in enumerate("xyz"):
        trace[name] = points[:, at].astype(np.float32)
        scene[f"{name}axis"] = {
            "title": {"text": f"{word} {at + 1}"},
            "gridcolor": style.NEUTRAL,
            "zeroline": False,
            "nticks": 4,
        }
    return figure(f"{title}: drag to turn", [trace], _CLOUD_HEIGHT, scene=scene, margin=dict.fromkeys("lrtb", 0))


def copula_charts(sources: dict[str, Any], other: int) -> list[go.Figure]:
    names = sources["columns"]
    measured, sampled = (np.array(sources["drawn"][key])[:, [other, 0]] for key in ("rows", "samples"))
    across, up = (style.tick(names[at], 0, 28) for at in (other, 0))

    def scatter(title: str, pairs: list[Any], lead: str) -> go.Figure:
        traces = [
            style.points(
                name,
                own[:, 0],
                own[:, 1],
                colour,
                hoverinfo="skip",
                marker={"size": 4, "color": colour, "opacity": 0.6},
            )
            for name, own, colour in zip(
                ("Measured", "Drawn from the copula"), pairs, (style.PHYSICS, style.MODEL), strict=True
            )
        ]
        return figure(title, traces, _HEIGHT, xaxis=axis(lead + across), yaxis=axis(lead + up))

    ranked = [(own.argsort(axis=0).argsort(axis=0) + 0.5) / len(own) for own in (measured, sampled)]
    return [
        correlation_map("Pearson correlation, in training", names, np.array(sources["correlation"]), 20),
        correlation_map("The copula's dependence", names, np.array(sources["dependence"]), 20),
        scatter("As ranks, which is all that a copula sees", ranked, "Rank of "),
        scatter("In their own units", [measured, sampled], ""),
    ]
