"""A matrix of correlations as a heat map."""

import plotly.graph_objects as go

from fsocore.charts import style
from fsocore.charts.style import Trace, figure
from fsocore.physics.arrays import Floats


def correlation_map(title: str, labels: list[str], matrix: Floats, longest: int = 16) -> go.Figure:
    names = [style.tick(label, index, longest) for index, label in enumerate(labels)]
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
    room = style.room_for(names)
    return figure(
        title,
        [heat],
        height=420,
        margin=style.MARGIN | {"l": room, "b": round(0.85 * room)},
        xaxis={"tickangle": -45 if len(names) <= 14 else -90, "showgrid": False, "type": "category", "dtick": 1},
        yaxis={"autorange": "reversed", "showgrid": False, "type": "category", "dtick": 1},
    )
