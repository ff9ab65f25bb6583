"""The what-if planner: the home page."""

import streamlit as st

from fsocore.ui import answer, link_panel, pins, real_weather, state
from fsocore.ui.details import details
from fsocore.ui.planner_charts import planner_charts
from fsocore.ui.weather_panel import weather_panel
from fsocore.whatif.planner import plan_scenario

plan = plan_scenario(state.scenario())

with st.container(horizontal=True, vertical_alignment="center"):
    st.subheader("FSO Link Planner", anchor=False, width="stretch")
    for title, panel in {
        "Paste a METAR": real_weather.metar_panel,
        "New York 2013": real_weather.new_york_panel,
        "Save or load": link_panel.file_panel,
    }.items():
        popover = st.popover(title, key=f"popover_{panel.__name__}", on_change="rerun")
        if popover.open:
            with popover:
                panel()
    pins.pin_button()

length, terminal = st.columns(2, gap="medium")
with length:
    link_panel.length_slider()
with terminal:
    link_panel.preset_select()
settings = st.expander("Link settings", key="link_settings", on_change="rerun")
if settings.open:
    with settings:
        link_panel.settings_panel()

with st.container():
    state.show_problems()
    answer.verdict(plan)
answer.figures(plan)
answer.advice(plan)
with st.sidebar:
    weather_panel(plan)
with st.container():
    pins.pinned_table(plan)
planner_charts(plan)
details(plan)
state.write_url()
