"""The charts of a nowcast's evaluation."""

from typing import Any

import numpy as np

from fsocore.operations.nowcast.results import Replay
from fsocore.operations.nowcast.scoring import Outlook
from fsocore.operations.nowcast.series import CAP_KM, DENSE_FOG_KM, FOG_KM
from fsocore.present.charts import style
from fsocore.present.charts.style import axis, correlation_map, figure
from fsocore.present.report import Chart

_HEIGHT = 280


def _in_time(trace: style.Trace, *times: Any) -> style.Trace:
    return trace | {"x": [f"{time:%Y-%m-%d %H:%M}" for part in times for time in part]}


def replay_charts(event: Replay, row: int, alert_pct: float, time_words: str) -> list[Chart]:
    """What was known at the chosen moment, and faintly what came after it."""
    known, observed, now = event.forecasts[: row + 1], event.observed, event.forecasts.iloc[row]
    past, later = observed[observed["time"] <= now["issued"]], observed[observed["time"] >= now["issued"]]
    span, nothing = observed["time"].iloc[[0, -1]], np.zeros(0)
    x_axis = axis(
        time_words[0].upper() + time_words[1:], type="date", range=_in_time({}, span)["x"], tickformat="%H:%M"
    )
    low, high, expected, chance = (known[name].to_numpy() for name in ("low_km", "high_km", "default", "chance"))
    markers: dict[str, Any] = {"mode": "lines+markers", "marker": {"size": 5}} if len(observed) < 40 else {}
    traces = [
        _in_time(style.band("80% interval", nothing, low, high, style.MODEL_BAND), known["due"], known["due"][::-1]),
        _in_time(style.line("Forecast", nothing, expected, style.MODEL, 2.5, **markers), known["due"]),
        _in_time(
            style.line("Observed", nothing, past["visibility_km"].to_numpy(), style.PHYSICS, 2.5, **markers),
            past["time"],
        ),
        _in_time(
            style.line("Still to come", nothing, later["visibility_km"].to_numpy(), style.NEUTRAL, 1.5, "dot"),
            later["time"],
        ),
    ]
    if 0 < now["limit_km"] <= CAP_KM:
        traces.append(_in_time(style.level("Link down below", nothing, [now["limit_km"]] * 2), span))
    lowest_km = min(observed["visibility_km"].min(), event.forecasts["low_km"].min(), now["limit_km"] or CAP_KM)
    y_axis = axis(
        "Visibility (km)",
        range=[float(np.log10(max(0.8 * lowest_km, 0.02))), 1.08],
        hoverformat=".3~r",
        **style.log_axis(),
    )
    down = event.forecasts[event.forecasts["is_down_then"]]
    chances = [
        _in_time(style.line("Forecast chance", nothing, 100 * chance, style.MODEL, 2.5, **markers), known["due"]),
        _in_time(style.level("Alert", nothing, [alert_pct] * 2), span),
        _in_time(style.points("The link was down", nothing, np.full(len(down), 106), style.PHYSICS), down["due"]),
    ]
    return [
        figure("Visibility, at the time that it is for", traces, _HEIGHT, xaxis=x_axis, yaxis=y_axis),
        figure(
            "The chance that the link is down",
            chances,
            _HEIGHT,
            xaxis=x_axis,
            yaxis=axis("Chance (%)", range=[-3, 111], hoverformat=".0f"),
        ),
    ]


def alert_charts(outlook: Outlook, alert_pct: float) -> list[Chart]:
    said, seen, counts = outlook.reliability()
    ends, texts = np.array([0.0, 100.0]), [f"{count:,} forecasts" for count in counts]
    traces = [
        style.line("Perfect", ends, ends, style.NEUTRAL, 1.5, "dash", hoverinfo="skip"),
        style.line("Our model; larger points hold more forecasts", said, seen, style.MODEL, text=texts)
        | {"mode": "lines+markers", "marker": {"size": (5 + 3 * np.log10(counts)).tolist()}},
    ]
    edges = np.linspace(0, outlook.lead_min, 5)
    labels = ["none", *(f"up to {edge:g}" for edge in edges[1:])]
    warned = np.bincount(edges.searchsorted(outlook.warnings_min(alert_pct)), minlength=len(labels))
    percent = {"range": [-3, 103], "hoverformat": ".0f"}
    return [
        figure(
            "Reliability",
            traces,
            _HEIGHT,
            xaxis=axis("Forecast chance (%)", **percent),
            yaxis=axis("How often it was down (%)", **percent),
        ),
        figure(
            "Warning time before the link went down",
            [style.bars("Onsets", labels, warned, style.MODEL, showlegend=False, hoverinfo="y")],
            _HEIGHT,
            xaxis=axis("Warning (min)", type="category"),
            yaxis=axis("Onsets", range=[0, 1.08 * max(int(warned.max()), 4)]),
        ),
    ]


def variable_charts(correlation: dict[str, Any], t_sne: dict[str, list[float]]) -> list[Chart]:
    x, y, visibility_km = (np.array(t_sne[key]) for key in ("x", "y", "visibility_km"))
    band = np.digitize(visibility_km, [DENSE_FOG_KM, FOG_KM], right=True)
    classes = {"Over 1 km": (2, style.NEUTRAL), "400 m to 1 km": (1, style.PHYSICS), "Up to 400 m": (0, style.MODEL)}
    points = [
        style.points(name, x[band == own], y[band == own], colour, hoverinfo="skip")
        for name, (own, colour) in classes.items()
    ]
    return [
        correlation_map("Correlation under 10 km, in training", correlation["names"], np.array(correlation["r"]), 20),
        figure("t-SNE of the variables", points, 420, xaxis=axis("First dimension"), yaxis=axis("Second dimension")),
    ]
