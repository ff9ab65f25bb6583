"""Choosing a nowcast evaluation, and running a new one in the background."""

from contextlib import suppress
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from fsocore.errors import FsoError, RunError
from fsocore.nowcast.evaluation import Settings, evaluate_in_background
from fsocore.nowcast.results import MODELS, Evaluation
from fsocore.nowcast.store import nowcast_runs
from fsocore.quantities import SUBSET
from fsocore.runs.store import Run
from fsocore.ui import controls, site_panel, state
from fsocore.ui.job_monitor import job_monitor
from fsocore.ui.memo import remembered
from fsocore.weather.record import Record

_TITLE = "Evaluate another record"
_SUBSETS = {
    None: "None: all times under 10 km",
    "10km": "Dry, and stays under 10 km",
    "1km": "Dry, and stays under 1 km",
}


def _choose(run_id: str) -> None:
    st.session_state.nowcast_run = run_id


def choose_evaluation() -> Evaluation:
    runs = {run.id: run for run in nowcast_runs() if _is_evaluation(run)}
    if not runs:
        raise RunError("The example evaluations are missing. Reinstall, or run `make nowcast`.")
    usual = next((run for run in runs.values() if run.is_recorded), next(iter(runs.values())))
    run = runs.get(st.session_state.get("nowcast_run", ""), usual)
    labels = {own.id: own.title + ("" if own.is_recorded else f", {own.id}") for own in runs.values()}
    st.selectbox(
        "Evaluation",
        list(runs),
        list(runs).index(run.id),
        labels.__getitem__,
        **controls.bound("nowcast_run", run.id, _choose),
    )
    if not run.is_recorded:
        with st.popover("Delete", key=f"delete_{run.id}"):
            st.button("Delete this run and its model for good", on_click=state.attempt, args=[run.delete])
    return remembered("evaluation", run, partial(Evaluation, run))


def _is_evaluation(run: Run) -> bool:
    with suppress(FsoError):
        return "models" in run.manifest
    return False


def new_run_panel(body: DeltaGenerator) -> None:
    controls.folded(st.expander, _TITLE, _form, body)


def _form(body: DeltaGenerator) -> None:
    record = site_panel.site_panel(body)
    lead_min = st.segmented_control("Lead", [30, 60], default=60, required=True, format_func="{} min".format)
    with_paper = st.checkbox("Also fit the paper's three models", True, help="They take a minute or two more.")
    subset = st.selectbox(SUBSET.label, list(_SUBSETS), format_func=_SUBSETS.__getitem__, help=SUBSET.help)
    settings = Settings(int(lead_min or 60), tuple(MODELS) if with_paper else ("default",), subset)
    if record:
        st.button("Evaluate", type="primary", on_click=state.attempt, args=[partial(_start, record, settings)])


def _start(record: Record, settings: Settings) -> None:
    st.session_state.nowcast_outcome = ""
    st.session_state.own_nowcast = evaluate_in_background(record, settings)
    controls.fold(_TITLE)


def monitor() -> None:
    job_monitor(nowcast_runs(), _ended, st.session_state.get("nowcast_outcome"))


def _ended(run: Run) -> None:
    if not run.has_results:
        st.session_state.nowcast_outcome = run.error
    elif run == st.session_state.get("own_nowcast"):
        _choose(run.id)
