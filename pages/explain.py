"""SHAP values of a tree model."""

import streamlit as st

from fsocore.ui import explanation, state

with st.container(horizontal=True, vertical_alignment="center"):
    st.subheader("What drives the prediction?", anchor=False, width="stretch")
    model, run_id = explanation.choose_model()
state.show_problems()
if values := explanation.explanation_of(model, run_id):
    explanation.answer(values)
    explanation.one_feature(values)
    explanation.one_row(values)
