"""Air quality, and what it leaves of a link's margin."""

from functools import partial

import streamlit as st

from fsocore.air.study import SHELF, AirStudy
from fsocore.ui import air, run_choice, state
from fsocore.ui.air_upload import upload_panel
from fsocore.ui.link_panel import link_panel
from fsocore.ui.memo import remembered

st.subheader("Air quality: what will haze and dust cost the link?", anchor=False)
link_panel()
with st.sidebar:
    run = run_choice.choose_run(SHELF)
    upload_panel()
state.show_problems()
run_choice.monitor(SHELF)
study = remembered("air_study", run, partial(AirStudy, run))
air.answer(study)
air.score_panel(study)
air.analysis_panels(study)
