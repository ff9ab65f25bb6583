"""Underwater links."""

import streamlit as st

from fsocore.ui import controls, state, underwater
from fsocore.ui.underwater import settings_panel

st.subheader("Underwater link", anchor=False)
with st.sidebar:
    link = settings_panel()
state.show_problems()
underwater.link_answer(link)
controls.folded(st.expander, "The pruned network against the paper's other models", underwater.study_panel, link)
