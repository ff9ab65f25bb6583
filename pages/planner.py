"""The what-if planner: the home page."""

import streamlit as st

from fsocore.ui import controls, model_panel, planner, state
from fsocore.ui.link_panel import file_panel, link_panel
from fsocore.ui.planner import details
from fsocore.ui.weather_panel import weather_panel

with st.container(horizontal=True, vertical_alignment="center"):
    st.subheader("FSO Link Planner", anchor=False, width="stretch")
    controls.folded(st.popover, planner.METAR_TITLE, planner.metar_panel)
    controls.folded(st.popover, planner.RECORD_TITLE, planner.record_panel)
    controls.folded(st.popover, model_panel.TITLE, model_panel.model_select)
    controls.folded(st.popover, "Save or load", file_panel)
    planner.pin_button()
link_panel()


# The weather panel reruns these fragments by key, and leaves the rest of the page alone.


@st.fragment(key="headline")
def headline() -> None:
    planner.headline(state.plan())


@st.fragment(key="weather")
def weather() -> None:
    weather_panel(state.plan())


@st.fragment(key="evidence")
def evidence() -> None:
    plan = state.plan()
    planner.small_print(plan)
    planner.curves(plan)
    planner.advice(plan)
    # Pins come and go inside a container: a chart that changes its place is drawn afresh.
    with st.container():
        planner.pinned_table(plan)
    planner.breakdown(plan)
    controls.folded(st.expander, "Why this number", model_panel.why_panel, plan)
    controls.folded(st.expander, "Itemised budget, bit error rate and alternative models", details, plan)
    state.write_url()


headline()
with st.sidebar:
    weather()
evidence()
