"""The charts of an air-quality forecast, of a record's sources and of its copula."""

from typing import Any

import numpy as np
import pandas as pd

from fsocore.operations.air.margins import Margins
from fsocore.operations.air.settings import OPTIMISERS
from fsocore.present.charts import style
from fsocore.present.charts.style import axis, correlation_map, figure
from fsocore.present.report import Chart

_SHOWN_HOURS = 14 * 24
_COLOURS = dict(zip(OPTIMISERS, (style.MODEL, *style.SERIES[:3], style.NEUTRAL), strict=True))

_HEIGHT, _CLOUD_HEIGHT = 290, 380


def hours_up_to(end: Any, count: int) -> list[str]:
    return pd.date_range(end=end, periods=count, freq="h").strftime("%Y-%m-%d %H:%M").tolist()


def time_axis(**more: Any) -> dict[str, Any]:
    return axis(
        "Time, by the file's clock", **{"type": "date", "tickformat": "%d %b", "hoverformat": "%d %b %H:%M"} | more
    )


def in_time(name: str, times: list[str], values: Any, colour: str, *look: Any) -> style.Trace:
    return style.line(name, np.zeros(0), np.array(values, float), colour, *look) | {"x": times}


def _interval(times: list[str], low: Any, high: Any) -> style.Trace:
    band = style.band("80% interval", np.zeros(0), np.array(low), np.array(high), style.MODEL_BAND)
    return band | {"x": times + times[::-1]}


def _amount_axis(target: str) -> dict[str, Any]:
    return axis(style.tick(target, 0, 34), hoverformat=".3~r", rangemode="tozero")


def outlook_charts(outlook: dict[str, Any], target: str, margins: Margins | None) -> list[Chart]:
    hours = pd.DataFrame(outlook["hours"])
    ahead, before = (
        hours_up_to(hours["time"].iloc[-1], len(hours)),
        hours_up_to(outlook["issued"], len(outlook["recent"])),
    )
    traces = [
        in_time("Measured", before, outlook["recent"], style.PHYSICS),
        _interval(ahead, hours["low"], hours["high"]),
        in_time("Forecast", ahead, hours["expected"], style.MODEL, 3),
    ]
    charts = [figure("The next day", traces, _HEIGHT, xaxis=time_axis(dtick=86_400_000), yaxis=_amount_axis(target))]
    if margins:
        ends = [ahead[0], ahead[-1]]
        traces = [
            in_time("Expected", ahead, margins.margin_db, style.MODEL, 3),
            in_time("Cautious", ahead, margins.cautious_margin_db, style.MODEL, 1.5, "dot"),
            in_time("Clean air", ends, [margins.clean_margin_db] * 2, style.NEUTRAL, 1.5, "dash"),
            in_time("Down below", ends, [0, 0], style.FAILURE, 1.5),
        ]
        title, y_axis = f"Margin of the {margins.link.length_km:g} km link", axis("Margin (dB)", hoverformat="+.1f")
        charts.append(figure(title, traces, _HEIGHT, xaxis=time_axis(tickformat="%H:%M"), yaxis=y_axis))
    return charts


def tested_charts(manifest: dict[str, Any], predictions: pd.DataFrame) -> list[Chart]:
    charts = []
    fitted = [own for own in manifest["models"] if own["name"] == "default"] or manifest["models"]
    shown = predictions[predictions["due"] > predictions["due"].max() - pd.Timedelta(hours=_SHOWN_HOURS)]
    times = hours_up_to(shown["due"].max(), _SHOWN_HOURS)
    # On the full clock, a gap in the record is a gap in the line.
    spaced = shown.set_index("due").reindex(pd.to_datetime(times))
    traces = [
        *(
            [_interval(shown["due"].dt.strftime("%Y-%m-%d %H:%M").tolist(), shown["low"], shown["high"])]
            if "low" in shown
            else []
        ),
        in_time("Measured", times, spaced["actual"], style.PHYSICS, 1.5),
        in_time(
            f"Forecast {manifest['horizon_h']} h before",
            times,
            spaced[min(fitted, key=lambda own: own["rmse"])["name"]],
            style.MODEL,
            1.5,
        ),
    ]
    y_axis = _amount_axis(manifest["data"]["target"])
    charts.append(figure("The last two weeks of the test", traces, _HEIGHT, xaxis=time_axis(), yaxis=y_axis))
    if outlook := manifest.get("outlook"):
        skills = np.array([hour["skill"] for hour in outlook["hours"]], float)
        trace = style.line("Our model", np.arange(1.0, len(skills) + 1), skills, style.MODEL) | {
            "mode": "lines+markers"
        }
        y_axis = axis("Skill over persistence", rangemode="tozero", hoverformat=".2f")
        charts.append(
            figure("Skill at each horizon", [trace], _HEIGHT, xaxis=axis("Hours ahead", dtick=3), yaxis=y_axis)
        )
    return charts


def convergence_chart(title: str, measure: str, compared: dict[str, Any], reference: str = "") -> Chart:
    rounds = np.arange(len(compared["methods"][0]["curve"]), dtype=float)
    traces = [
        style.line(OPTIMISERS[own["name"]], rounds, np.array(own["curve"]), _COLOURS[own["name"]])
        for own in compared["methods"]
    ]
    if reference:
        traces.append(
            style.line(reference, rounds[[0, -1]], np.full(2, compared["reference"]), style.PHYSICS, 1.5, "dash")
        )
    x_axis = axis("Iteration", **({"dtick": 1} if len(rounds) < 10 else {}))
    y_axis = axis(measure, hoverformat=".4~r")
    if len(rounds) > 10:  # The random start can be a hundred times worse than the end, and would flatten the rest.
        later = np.concatenate([own["y"][len(own["y"]) // 10 :] for own in traces])
        y_axis["range"] = [float(later.min() - 0.05 * np.ptp(later)), float(later.max() + 0.05 * np.ptp(later))]
    return figure(title, traces, _HEIGHT, xaxis=x_axis, yaxis=y_axis)


def source_charts(sources: dict[str, Any], end: str) -> list[Chart]:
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


def _cloud(title: str, word: str, points: Any) -> Chart:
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


def copula_charts(sources: dict[str, Any], other: int) -> list[Chart]:
    names = sources["columns"]
    measured, sampled = (np.array(sources["drawn"][key])[:, [other, 0]] for key in ("rows", "samples"))
    across, up = (style.tick(names[at], 0, 28) for at in (other, 0))

    def scatter(title: str, pairs: list[Any], lead: str) -> Chart:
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
