"""The charts of an air-quality forecast."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from fsocore.air.catalogue import OPTIMISERS
from fsocore.air.margins import Margins
from fsocore.charts import style
from fsocore.charts.style import axis, figure

_HEIGHT = 290
_SHOWN_HOURS = 14 * 24
_COLOURS = dict(zip(OPTIMISERS, (style.MODEL, *style.SERIES[:3], style.NEUTRAL), strict=True))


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


def outlook_charts(outlook: dict[str, Any], target: str, margins: Margins | None) -> list[go.Figure]:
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


def tested_charts(manifest: dict[str, Any], predictions: pd.DataFrame) -> list[go.Figure]:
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


def convergence_chart(title: str, measure: str, compared: dict[str, Any], reference: str = "") -> go.Figure:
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
