"""Fog nowcasting."""

import streamlit as st

from fsocore.operations.nowcast.evaluation import NOWCAST_EVALUATION
from fsocore.ui import jobs, nowcast, state
from fsocore.ui.link_panel import link_panel

st.subheader("Fog nowcast: will the link drop soon?", anchor=False)
link_panel()
body = st.container()
with st.sidebar:
    top = st.container()
    nowcast.new_run_panel(body)
    with top:
        evaluation = nowcast.choose_evaluation(body)
        alert_pct = nowcast.alert_slider()
with body:
    state.show_problems()
    jobs.monitor_evaluations(NOWCAST_EVALUATION, evaluation.run)
    nowcast.show(evaluation, alert_pct)
