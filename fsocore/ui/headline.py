"""What a result's page leads with: its verdict, and a row of figures."""

from collections.abc import Mapping, Sequence

import streamlit as st

SKILL_HELP = "How much of the error of persistence (repeating the last reading) our model avoids in the test."
_ALERTS = {"meets": st.success, "fails": st.error, "blocked": st.error, "up": st.success, "down": st.error}


def verdict_alert(verdict: str, markdown: str) -> None:
    _ALERTS.get(verdict, st.warning)(markdown)


def figure_row(figures: Sequence[tuple[str, str, str]], key: str, helps: Mapping[str, str] = {}) -> None:
    """Each figure is a label, a value, and Markdown to go beside it."""
    row = st.container(horizontal=True, key=key)
    for label, value, beside in figures:
        row.metric(label, value, beside, delta_color="off", delta_arrow="off", border=True, help=helps.get(label))
