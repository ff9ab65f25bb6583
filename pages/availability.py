"""A link's availability at a site."""

import streamlit as st

from fsocore.ui import availability, controls, model_panel, site_panel, state
from fsocore.ui.link_panel import file_panel, link_panel

with st.container(horizontal=True, vertical_alignment="center"):
    st.subheader("Availability at a site", anchor=False, width="stretch")
    controls.folded(st.popover, model_panel.TITLE, model_panel.model_select)
    controls.folded(st.popover, "Save or load", file_panel)
    downloads = st.container(horizontal=True, width="content")
link_panel()
body = st.container()
with st.sidebar:
    record = site_panel.site_panel(body)
    site_panel.airport_panel()
    target_pct = availability.target_panel()
    backup = availability.radio_panel(record)
with body:
    state.show_problems()
    if record:
        report = availability.report_for(record, target_pct, **backup)
        availability.show(report)
        with downloads:
            availability.download_buttons(report)
state.write_url(**site_panel.query(), target_pct=f"{target_pct:.10g}", **availability.query())
