"""Plotly figures that update in place.

`st.plotly_chart` discards and rebuilds a chart whenever its data change, which blinks and takes about
twice as long. `chart_grid.js` hands the new figure to the chart that is already there.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import plotly.graph_objects as go
import streamlit as st
from plotly.io import to_json

from fsocore.ui.plotly_script import SCRIPT_NAME

_SCRIPT, _STYLE = (Path(__file__).with_suffix(suffix).read_text(encoding="utf-8") for suffix in (".js", ".css"))


def chart_grid(figures: list[go.Figure], key: str, on_pick: Callable[[int], None] | None = None) -> None:
    """Two across where there is room. Titles and legends are drawn as plain text, above each chart.

    A click on a point gives `on_pick` its `customdata`.
    """

    def picked() -> None:
        if on_pick and isinstance(value := st.session_state[key].get("picked"), int):
            on_pick(value)

    events: dict[str, Any] = {"on_picked_change": picked} if on_pick else {}
    component = st.components.v2.component("chart_grid", js=_SCRIPT, css=_STYLE, isolate_styles=False)
    # A list: for anything else Streamlit imports pandas to look for tables in it.
    component(
        key=key,
        data=[SCRIPT_NAME, *(to_json(figure, validate=False) for figure in figures)],
        **events,
    )
