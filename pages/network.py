"""A network of links."""

import streamlit as st

from fsocore.ui import network, network_sources, state
from fsocore.ui.site_panel import download_monitor

with st.container(horizontal=True, vertical_alignment="center"):
    st.subheader("Network", anchor=False, width="stretch")
    downloads = st.container(horizontal=True, width="content")
with st.container():
    state.show_problems()
    is_ready = network_sources.import_steps()
with st.sidebar:
    network_sources.source_panel()
    download_monitor()
if is_ready:
    # The grid stands last on the page, but its edits come first.
    body = st.container()
    network.link_grid()
    with body:
        if result := network.judged():
            network.show(result, downloads)
