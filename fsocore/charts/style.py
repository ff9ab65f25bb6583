"""One look for every chart. The colours read on light and dark backgrounds, and to colour-blind eyes."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from fsocore.physics.arrays import Floats

MODEL = "#2b83d9"
PHYSICS = "#e8871e"
MODEL_BAND = "rgba(43, 131, 217, 0.3)"
RIVALS_BAND = "rgba(140, 140, 140, 0.28)"
NEUTRAL = "#8c8c8c"
DUST = "#a9714b"
FAILURE = "#d9453d"
SUCCESS = "#2e9e5b"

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


def model_and_physics(x: Floats, model: Floats, physics: Floats, **more: Any) -> list[Trace]:
    return [
        line("Forest", x, model, MODEL, 3.5, **more),
        line("Physics", x, physics, PHYSICS, 2, "dash", **more),
    ]


def band(name: str, x: Floats, low: Floats, high: Floats, colour: str) -> Trace:
    outline = np.concatenate([x, x[::-1]]), np.concatenate([low, high[::-1]])
    return line(name, *outline, colour, 0, fill="toself", fillcolor=colour, hoverinfo="skip")


def present_point(x: float, y: float, **more: Any) -> Trace:
    marker = {"size": 12, "color": MODEL, "line": {"color": "white", "width": 2}}
    return {"type": "scatter", "mode": "markers", "name": "Now", "x": [x], "y": [y], "marker": marker, **more}


def _short(values: Floats) -> Any:
    return np.asarray(values, np.float32)
