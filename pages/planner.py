"""The what-if planner: the home page."""

import streamlit as st

from fsocore.ui import answer, controls, pins, planner_charts, real_weather, state
from fsocore.ui.details import details
from fsocore.ui.link_panel import file_panel, link_panel
from fsocore.ui.weather_panel import weather_panel
from fsocore.whatif.planner import plan_scenario

plan = plan_scenario(state.scenario())

with st.container(horizontal=True, vertical_alignment="center"):
    st.subheader("FSO Link Planner", anchor=False, width="stretch")
    controls.folded(st.popover, real_weather.METAR_TITLE, real_weather.metar_panel)
    controls.folded(st.popover, real_weather.NEW_YORK_TITLE, real_weather.new_york_panel)
    controls.folded(st.popover, "Save or load", file_panel)
    pins.pin_button()
link_panel()

# What comes and goes has a container of its own: a chart that changes its place is drawn afresh.
with st.container():
    state.show_problems()
    answer.verdict(plan)
answer.figures(plan)
with st.sidebar:
    weather_panel(plan)
planner_charts.curves(plan)
answer.advice(plan)
with st.container():
    pins.pinned_table(plan)
planner_charts.breakdown(plan)
controls.folded(st.expander, "Itemised budget, bit error rate and rival models", details, plan)
state.write_url()
