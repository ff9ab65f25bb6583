"""A network of links."""

import streamlit as st

from fsocore.ui import network_answer, network_detail, network_grid, network_sources, state
from fsocore.ui.airport_panel import download_monitor

with st.container(horizontal=True, vertical_alignment="center"):
    st.subheader("Network", anchor=False, width="stretch")
    downloads = st.container(horizontal=True, width="content")
with st.sidebar:
    network_sources.source_panel()
    download_monitor()
# The grid stands last on the page, but its edits come first.
body = st.container()
network_grid.link_grid()
with body:
    state.show_problems()
    if network := network_answer.judged():
        network_answer.answer(network)
        network_detail.map_and_link(network)
        network_answer.tables(network)
        with downloads:
            network_answer.download_buttons(network)
