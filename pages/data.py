"""The data explorer."""

import streamlit as st

from fsocore.ui import explorer

with st.container(horizontal=True, vertical_alignment="center"):
    st.subheader("Explore the data", anchor=False, width="stretch")
    source = st.segmented_control(
        "Data",
        list(explorer.SOURCES),
        default="paper",
        required=True,
        format_func=explorer.SOURCES.__getitem__,
        label_visibility="collapsed",
        key="explored",
        persist_state="session",
    )
if chosen := explorer.choose_collection(str(source)):
    with st.sidebar:
        filters = explorer.filter_panel(*chosen)
    overview = explorer.overview_of(*chosen, filters)
    if explorer.answer(overview):
        explorer.distributions(overview)
        explorer.relations(overview)
        explorer.summary(overview)
