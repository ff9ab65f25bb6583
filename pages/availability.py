"""A link's availability at a site."""

import streamlit as st

from fsocore.ui import availability, controls, model_panel, radio_panel, site_panel, state
from fsocore.ui.airport_panel import airport_panel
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
    airport_panel()
    target_pct = availability.target_panel()
    backup = radio_panel.radio_panel(record)
with body:
    state.show_problems()
    if record:
        result = availability.result_for(record, target_pct, **backup)
        availability.answer(result)
        availability.evidence(result)
        availability.quality_panel(result)
        with downloads:
            availability.download_buttons(result)
state.write_url(**site_panel.query(), target_pct=f"{target_pct:.10g}", **radio_panel.query())
