"""Choosing a nowcast evaluation, and running a new one in the background."""

from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from fsocore.nowcast.evaluation import Settings, evaluate_in_background
from fsocore.nowcast.results import MODELS, Evaluation
from fsocore.nowcast.store import SHELF
from fsocore.quantities import SUBSET
from fsocore.ui import controls, run_choice, site_panel
from fsocore.ui.memo import remembered

_TITLE = "Evaluate another record"
_SUBSETS = {
    None: "None: all times under 10 km",
    "10km": "Dry, and stays under 10 km",
    "1km": "Dry, and stays under 1 km",
}


def choose_evaluation() -> Evaluation:
    run = run_choice.choose_run(SHELF)
    return remembered("evaluation", run, partial(Evaluation, run))


def new_run_panel(body: DeltaGenerator) -> None:
    controls.folded(st.expander, _TITLE, _form, body)


def _form(body: DeltaGenerator) -> None:
    record = site_panel.site_panel(body)
    lead_min = st.segmented_control("Lead", [30, 60], default=60, required=True, format_func="{} min".format)
    with_paper = st.checkbox("Also fit the paper's three models", True, help="They take a minute or two more.")
    subset = st.selectbox(SUBSET.label, list(_SUBSETS), format_func=_SUBSETS.__getitem__, help=SUBSET.help)
    settings = Settings(int(lead_min or 60), tuple(MODELS) if with_paper else ("default",), subset)
    if record:
        run_choice.start_button(SHELF, partial(evaluate_in_background, record, settings), _TITLE)
