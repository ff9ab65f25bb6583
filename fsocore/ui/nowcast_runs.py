"""Choosing a nowcast evaluation, and running a new one in the background."""

from contextlib import suppress
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from fsocore.errors import FsoError
from fsocore.nowcast.evaluation import Settings, evaluate_in_background, is_run_of
from fsocore.nowcast.results import MODELS, Evaluation
from fsocore.nowcast.store import SHELF
from fsocore.quantities import SUBSET
from fsocore.runs.store import Run, shelved_runs
from fsocore.ui import controls, run_choice, site_panel
from fsocore.ui.memo import remembered
from fsocore.ui.text import escape
from fsocore.weather.sites import default_site

_TITLE = "Evaluate another record"
_LIVE = ("queued", "running", "finished")
_SUBSETS = {
    None: "None: all times under 10 km",
    "10km": "Dry, and stays under 10 km",
    "1km": "Dry, and stays under 1 km",
}


def choose_evaluation(body: DeltaGenerator) -> Evaluation:
    """That of the session's weather record, if it has one. If not, `body` offers to make it."""
    record = None
    with suppress(FsoError):
        record = site_panel.chosen_record() if "site" in st.session_state or default_site() else None

    def is_of_record(run: Run) -> bool:
        return bool(record and is_run_of(record, run))

    # A run that was chosen for one record must not stay on show under another.
    if record and st.session_state.setdefault("nowcast_record", record.sha256) != record.sha256:
        st.session_state.nowcast_record = record.sha256
        run_choice.forget(SHELF)
    run = run_choice.choose_run(SHELF, is_of_record)
    if record and not any(own.status in _LIVE for own in shelved_runs(SHELF) if is_of_record(own)):
        with body, st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(escape(f"Your weather record, {record.origin.name}, has no nowcast yet, so another is shown."))
            start = partial(evaluate_in_background, record, Settings(60, ("default",)))
            run_choice.start_button(SHELF, start, _TITLE, "Evaluate it")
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
