"""One look for every chart, and the kinds that several share. The colours suit dark pages and colour-blind eyes."""

import html
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fsocore.core.arrays import Floats
from fsocore.core.quantities import significant
from fsocore.present.report import LOOKS, Chart

MODEL = "#2b83d9"
PHYSICS = "#e8871e"
MODEL_BAND = "rgba(43, 131, 217, 0.3)"
RIVALS_BAND = "rgba(140, 140, 140, 0.28)"
NEUTRAL = "#8c8c8c"
DUST = "#a9714b"
FAILURE, SUCCESS = LOOKS["down"].rgb, LOOKS["up"].rgb
# For lines that have no meaning of their own.
SERIES = (SUCCESS, DUST, "#9a7fb8", "#17a2b8", FAILURE, "#c99a06", NEUTRAL)
CATEGORIES = {
    "all": MODEL,
    "clear": "#c99a06",
    "dust": DUST,
    "fog": "#7f8fa3",
    "rain": "#2563c9",
    "snow": "#17a2b8",
    "spring": "#5a9e6b",
    "summer": "#c9755b",
    "autumn": "#9a7fb8",
    "winter": "#5f8fb0",
    "day": "#8f9a4e",
    "night": "#565f85",
}

MARGIN = {"l": 64, "r": 8, "t": 10, "b": 44, "autoexpand": False}

Trace = dict[str, Any]

_MOST_STEPS = 8


def figure(title: str, traces: list[Trace], height: int, **layout: Any) -> Chart:
    # Fixed margins and no template: both would cost every redraw.
    return Chart(traces, {"height": height, "title": {"text": title}, "margin": MARGIN, "template": {}} | layout)


def axis(title: str, **settings: Any) -> dict[str, Any]:
    return {"title": {"text": title}, "zeroline": False, "ticklabelstandoff": 4, **settings}


def log_axis(least: float = 1e-3, greatest: float = 1e4) -> dict[str, Any]:
    powers = range(int(np.floor(np.log10(least))) - 1, int(np.ceil(np.log10(greatest))) + 1)
    digits = (1, 3) if greatest > 20 * least else (1, 2, 3, 5, 7)
    ticks = [float(f"{digit}e{power}") for power in powers for digit in digits]
    return {"type": "log", "tickvals": ticks, "ticktext": [f"{tick:g}" for tick in ticks]}


def plain(text: str) -> str:
    """A user's text for Plotly, which reads a little HTML."""
    return html.escape(text, quote=False)


def tick(text: str, place: int, most: int = 24) -> str:
    """A short label for a category. Unseen characters keep it apart from another that reads the same."""
    return plain(text if len(text) <= most else text[: most - 1] + "…") + "\u200b" * place


def room_for(labels: list[str]) -> int:
    """The margin, in pixels, that these labels need."""
    return 24 + round(7.2 * max((len(html.unescape(label).replace("\u200b", "")) for label in labels), default=0))


def points(name: str, x: ArrayLike, y: ArrayLike, colour: str, **more: Any) -> Trace:
    marker = {"size": 6, "color": colour, "opacity": 0.7}
    return {
        "type": "scatter",
        "mode": "markers",
        "name": name,
        "x": _short(x),
        "y": _short(y),
        "marker": marker,
        **more,
    }


def line(name: str, x: Floats, y: Floats, colour: str, width: float = 2, dash: str = "solid", **more: Any) -> Trace:
    style = {"color": colour, "width": width, "dash": dash}
    return {
        "type": "scatter",
        "mode": "lines",
        "name": name,
        "x": _short(x),
        "y": _short(y),
        "line": style,
        **more,
    }


def bars(name: str, labels: list[str], values: ArrayLike, colour: str, **more: Any) -> Trace:
    return {"type": "bar", "name": name, "x": labels, "y": _short(values), "marker": {"color": colour}, **more}


def level(name: str, x: ArrayLike, y: ArrayLike, **more: Any) -> Trace:
    """A limit, drawn between two points."""
    return line(name, np.asarray(x), np.asarray(y), FAILURE, 1.5, hoverinfo="skip", **more)


def model_and_physics(word: str, x: Floats, model: Floats, physics: Floats, **more: Any) -> list[Trace]:
    return [
        line(word.title(), x, model, MODEL, 3.5, **more),
        line("Physics", x, physics, PHYSICS, 2, "dash", **more),
    ]


def band(name: str, x: Floats, low: Floats, high: Floats, colour: str) -> Trace:
    outline = np.concatenate([x, x[::-1]]), np.concatenate([low, high[::-1]])
    return line(name, *outline, colour, 0, fill="toself", fillcolor=colour, hoverinfo="skip")


def present_point(x: float, y: float, **more: Any) -> Trace:
    marker = {"size": 12, "color": MODEL, "line": {"color": "white", "width": 2}}
    return {"type": "scatter", "mode": "markers", "name": "Now", "x": [x], "y": [y], "marker": marker, **more}


def _short(values: ArrayLike) -> Any:
    return np.asarray(values, np.float32)


def correlation_map(title: str, labels: list[str], matrix: Floats, longest: int = 16) -> Chart:
    names = [tick(label, index, longest) for index, label in enumerate(labels)]
    heat: Trace = {
        "type": "heatmap",
        "x": names,
        "y": names,
        "z": matrix.round(2).tolist(),
        "zmin": -1,
        "zmax": 1,
        "colorscale": [[0, "#6fb0ee"], [0.5, "#f4f4f4"], [1, "#ee8579"]],
        "showscale": False,
        "showlegend": False,
        "texttemplate": "%{z:.1f}" if len(names) <= 14 else "",
        "textfont": {"size": 10, "color": "#222"},
        "hovertemplate": "%{y} and %{x}: %{z}<extra></extra>",
    }
    room = room_for(names)
    return figure(
        title,
        [heat],
        height=420,
        margin=MARGIN | {"l": room, "b": round(0.85 * room)},
        xaxis={"tickangle": -45 if len(names) <= 14 else -90, "showgrid": False, "type": "category", "dtick": 1},
        yaxis={"autorange": "reversed", "showgrid": False, "type": "category", "dtick": 1},
    )


def waterfall(title: str, start: tuple[str, float], steps: Mapping[str, float], quantity: str) -> Chart:
    largest_first = sorted(steps.items(), key=lambda step: -abs(step[1]))
    shown, rest = largest_first[:_MOST_STEPS], largest_first[_MOST_STEPS:]
    if rest:
        shown.append((f"{len(rest)} more", sum(amount for _, amount in rest)))
    levels = np.cumsum([start[1], *(amount for _, amount in shown)]).tolist()
    texts = [
        (start[0], significant(start[1], 4)),
        *((name, ("+" if amount > 0 else "") + significant(amount)) for name, amount in shown),
        ("Prediction", significant(levels[-1], 4)),
    ]
    names = [f"{tick(name, place, 36)}  <b>{text}</b>" for place, (name, text) in enumerate(texts)]
    traces = [
        {
            "type": "bar",
            "orientation": "h",
            "y": names[1:-1],
            "x": [amount for _, amount in shown],
            "base": levels[:-1],
            "marker": {"color": [FAILURE if amount > 0 else MODEL for _, amount in shown]},
        },
        {
            "type": "scatter",
            "mode": "markers",
            "x": [levels[0], levels[-1]],
            "y": [names[0], names[-1]],
            "marker": {"size": 13, "symbol": "diamond", "color": [NEUTRAL, MODEL]},
        },
    ]
    return figure(
        title,
        [trace | {"showlegend": False, "hoverinfo": "y"} for trace in traces],
        height=60 + 30 * len(names),
        margin=MARGIN | {"l": room_for(names) - 40},
        xaxis=axis(plain(f"Predicted {quantity}"), exponentformat="e"),
        yaxis={"categoryorder": "array", "categoryarray": names[::-1], "dtick": 1, "ticklabelstandoff": 6},
    )
