"""The leaderboard."""

import streamlit as st

from fsocore.study.results import Study
from fsocore.ui import leaderboard
from fsocore.ui.study_run import choose_run

with st.container(horizontal=True, vertical_alignment="center"):
    st.subheader("Which model predicts best?", anchor=False, width="stretch")
    study = choose_run()
assert isinstance(study, Study)
leaderboard.answer(study)
leaderboard.ranking(study)
leaderboard.one_model(study)
leaderboard.provenance(study)
