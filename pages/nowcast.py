"""Fog nowcasting."""

import streamlit as st

from fsocore.nowcast.store import SHELF
from fsocore.ui import nowcast, nowcast_runs, run_choice, state
from fsocore.ui.link_panel import link_panel

st.subheader("Fog nowcast: will the link drop soon?", anchor=False)
link_panel()
body = st.container()
with st.sidebar:
    top = st.container()
    nowcast_runs.new_run_panel(body)
    with top:
        evaluation = nowcast_runs.choose_evaluation(body)
        alert_pct = nowcast.alert_slider()
with body:
    state.show_problems()
    run_choice.monitor(SHELF)
    outlook = nowcast.answer(evaluation, alert_pct)
    if outlook:
        nowcast.replay_panel(evaluation, outlook, alert_pct)
        nowcast.alert_panel(outlook, alert_pct)
    nowcast.score_panel(evaluation)
