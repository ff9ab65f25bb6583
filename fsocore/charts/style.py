"""One look for every chart. The colours read on light and dark backgrounds, and to colour-blind eyes."""

import html
from typing import Any

import numpy as np
import plotly.graph_objects as go
from numpy.typing import ArrayLike

from fsocore.physics.arrays import Floats

MODEL = "#2b83d9"
PHYSICS = "#e8871e"
MODEL_BAND = "rgba(43, 131, 217, 0.3)"
RIVALS_BAND = "rgba(140, 140, 140, 0.28)"
NEUTRAL = "#8c8c8c"
DUST = "#a9714b"
FAILURE = "#d9453d"
SUCCESS = "#2e9e5b"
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


def figure(title: str, traces: list[Trace], height: int, **layout: Any) -> go.Figure:
    """Skips Plotly's validation, which takes longer than the physics; the tests validate instead."""
    base = {
        "height": height,
        "title": {"text": title},
        # Fixed margins and no template: both would cost every redraw.
        "margin": MARGIN,
        "template": {},
    }
    return go.Figure({"data": traces, "layout": base | layout}, _validate=False)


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
