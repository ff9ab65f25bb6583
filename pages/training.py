"""The training console."""

import streamlit as st

from fsocore.jobs.machine import gpu_name, hardware
from fsocore.ui import state, training
from fsocore.ui.report import escape

st.subheader("Train models", anchor=False)
device = (
    "The networks and XGBoost train on the GPU if they can use it." if gpu_name() else "Everything trains on the CPU."
)
st.caption(escape(f"This machine has {hardware()}. {device}"))

state.show_problems()
training.monitor()
with st.container(border=True):
    training.new_run_form()
st.markdown("##### Stored runs")
training.run_list()
training.last_losses()
