"""The leaderboard."""

import streamlit as st

from fsocore.ml.study.results import open_run
from fsocore.ui import leaderboard, state
from fsocore.ui.jobs import choose_study

with st.container(horizontal=True, vertical_alignment="center"):
    st.subheader("Which model predicts best?", anchor=False, width="stretch")
    study = open_run(choose_study())
state.show_problems()
leaderboard.ranking(study)
leaderboard.one_model(study)
leaderboard.provenance(study)
