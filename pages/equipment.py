"""The equipment catalogue, and the user's own entries in it."""

import streamlit as st

from fsocore.ui import catalogue, state

with st.container(horizontal=True, vertical_alignment="center"):
    st.subheader("Equipment catalogue", anchor=False, width="stretch")
    catalogue.file_buttons()
with st.container():
    state.show_problems()
catalogue.show()
