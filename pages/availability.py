"""A link's availability at a site."""

import streamlit as st

from fsocore.present.availability import availability_report
from fsocore.ui import availability, controls, model_panel, state
from fsocore.ui.link_panel import file_panel, link_panel

with st.container(horizontal=True, vertical_alignment="center"):
    st.subheader("Availability at a site", anchor=False, width="stretch")
    controls.folded(st.popover, model_panel.TITLE, model_panel.model_select)
    controls.folded(st.popover, "Save or load", file_panel)
    downloads = st.container(horizontal=True, width="content")
link_panel()
body = st.container()
with st.sidebar:
    record, backup = availability.sidebar(body)
with body:
    state.show_problems()
    if record:
        result = availability.judged(record, **backup)
        report = availability_report(result)
        availability.show(result, report)
        with downloads:
            availability.download_buttons(report, "availability")
state.write_url(**availability.query())
