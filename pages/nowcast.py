"""Fog nowcasting."""

import streamlit as st

from fsocore.ui import nowcast, nowcast_runs, state
from fsocore.ui.link_panel import link_panel

st.subheader("Nowcast: will the link drop soon?", anchor=False)
link_panel()
body = st.container()
with st.sidebar:
    top = st.container()
    nowcast_runs.new_run_panel(body)
    with top:
        evaluation = nowcast_runs.choose_evaluation()
        alert_pct = nowcast.alert_slider()
with body:
    state.show_problems()
    nowcast_runs.monitor()
    outlook = nowcast.answer(evaluation, alert_pct)
    if outlook:
        nowcast.replay_panel(evaluation, outlook, alert_pct)
        nowcast.alert_panel(outlook, alert_pct)
    nowcast.score_panel(evaluation)
