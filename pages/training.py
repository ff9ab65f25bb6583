"""The training console."""

import streamlit as st

from fsocore.runs.machine import gpu_name, hardware
from fsocore.ui import training_monitor
from fsocore.ui.text import escape
from fsocore.ui.training_form import new_run_form

st.subheader("Train models", anchor=False)
device = (
    "The networks and XGBoost train on the GPU if they can use it." if gpu_name() else "Everything trains on the CPU."
)
st.caption(escape(f"This machine has {hardware()}. {device}"))

active = training_monitor.active_runs()
with st.container():
    training_monitor.just_ended()
with st.container():
    if active:
        training_monitor.monitor(active)
with st.container(border=True):
    new_run_form(len(active))
st.markdown("##### Stored runs")
training_monitor.stored_runs()
training_monitor.last_losses()
