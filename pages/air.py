"""Air quality, and what it leaves of a link's margin."""

from functools import partial

import streamlit as st

from fsocore.operations.air.study import AIR_EVALUATION, AirStudy
from fsocore.ui import air, jobs, state
from fsocore.ui.link_panel import link_panel
from fsocore.ui.state import remembered

st.subheader("Air quality: what will haze and dust cost the link?", anchor=False)
link_panel()
body = st.container()
with st.sidebar:
    run = jobs.choose_evaluation(AIR_EVALUATION)
    air.upload_panel(body)
state.show_problems()
jobs.monitor_evaluations(AIR_EVALUATION, run)
air.show(remembered("air_study", run, partial(AirStudy, run)))
