"""Every terminal, radio and pair of the catalogue on one link."""

import streamlit as st

from fsocore.ui import availability, compare, site_panel, state
from fsocore.ui.link_panel import link_panel

with st.container(horizontal=True, vertical_alignment="center"):
    st.subheader("Compare equipment", anchor=False, width="stretch")
    with st.popover("Choose what to compare"):
        compare.choices()
    downloads = st.container(horizontal=True, width="content")
link_panel()
body = st.container()
with st.sidebar:
    record = site_panel.site_panel(body)
    site_panel.airport_panel()
    availability.target_panel()
    backup = availability.radio_panel(record)
with body:
    state.show_problems()
    if record:
        report = compare.show(availability.judged(record, **backup))
        with downloads:
            availability.download_buttons(report, "comparison")
state.write_url(**site_panel.query(), **availability.query(), **compare.query())
