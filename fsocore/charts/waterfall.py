"""One prediction, built up from a starting value by each input's contribution."""

from collections.abc import Mapping

import numpy as np
import plotly.graph_objects as go

from fsocore.charts import style
from fsocore.quantities import significant

_MOST_STEPS = 8


def waterfall(title: str, start: tuple[str, float], steps: Mapping[str, float], quantity: str) -> go.Figure:
    largest_first = sorted(steps.items(), key=lambda step: -abs(step[1]))
    shown, rest = largest_first[:_MOST_STEPS], largest_first[_MOST_STEPS:]
    if rest:
        shown.append((f"{len(rest)} more", sum(amount for _, amount in rest)))
    levels = np.cumsum([start[1], *(amount for _, amount in shown)]).tolist()
    texts = [
        (start[0], significant(start[1], 4)),
        *((name, "+" * (amount > 0) + significant(amount)) for name, amount in shown),
        ("Prediction", significant(levels[-1], 4)),
    ]
    names = [f"{style.tick(name, place, 36)}  <b>{text}</b>" for place, (name, text) in enumerate(texts)]
    traces = [
        {
            "type": "bar",
            "orientation": "h",
            "y": names[1:-1],
            "x": [amount for _, amount in shown],
            "base": levels[:-1],
            "marker": {"color": [style.FAILURE if amount > 0 else style.MODEL for _, amount in shown]},
        },
        {
            "type": "scatter",
            "mode": "markers",
            "x": [levels[0], levels[-1]],
            "y": [names[0], names[-1]],
            "marker": {"size": 13, "symbol": "diamond", "color": [style.NEUTRAL, style.MODEL]},
        },
    ]
    return style.figure(
        title,
        [trace | {"showlegend": False, "hoverinfo": "y"} for trace in traces],
        height=60 + 30 * len(names),
        margin=style.MARGIN | {"l": style.room_for(names) - 40},
        xaxis=style.axis(style.plain(f"Predicted {quantity}"), exponentformat="e"),
        yaxis={"categoryorder": "array", "categoryarray": names[::-1], "dtick": 1, "ticklabelstandoff": 6},
    )
