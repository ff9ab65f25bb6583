"""Plotly figures that update in place.

`st.plotly_chart` discards and rebuilds a chart whenever its data change, which blinks and takes about
twice as long. `chart_grid.js` hands the new figure to the chart that is already there.
"""

from pathlib import Path

import plotly.graph_objects as go
import streamlit as st
from plotly.io import to_json

from fsocore.ui.plotly_script import SCRIPT_NAME

_SCRIPT, _STYLE = (Path(__file__).with_suffix(suffix).read_text(encoding="utf-8") for suffix in (".js", ".css"))


def chart_grid(figures: list[go.Figure], key: str) -> None:
    """Two across where there is room. Titles and legends are drawn as plain text, above each chart."""
    component = st.components.v2.component("chart_grid", js=_SCRIPT, css=_STYLE, isolate_styles=False)
    # A list: for anything else Streamlit imports pandas to look for tables in it.
    component(key=key, data=[SCRIPT_NAME, *(to_json(figure, validate=False) for figure in figures)])
