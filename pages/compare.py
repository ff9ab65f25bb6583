"""Every terminal, radio and pair of the catalogue on one link."""

import streamlit as st

from fsocore.ui import availability, compare, state
from fsocore.ui.link_panel import link_panel

with st.container(horizontal=True, vertical_alignment="center"):
    st.subheader("Compare equipment", anchor=False, width="stretch")
    with st.popover("Choose what to compare"):
        compare.choices()
    downloads = st.container(horizontal=True, width="content")
link_panel()
body = st.container()
with st.sidebar:
    record, backup = availability.sidebar(body)
with body:
    state.show_problems()
    if record:
        report = compare.show(availability.judged(record, **backup))
        with downloads:
            availability.download_buttons(report, "comparison")
state.write_url(**availability.query(), **compare.query())
