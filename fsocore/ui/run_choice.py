"""Choosing among a shelf's finished runs, and watching those under way."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

import streamlit as st

from fsocore.errors import FsoError, RunError
from fsocore.runs.store import Run, shelved_runs
from fsocore.ui import controls, state
from fsocore.ui.job_monitor import job_monitor


def _choose(shelf: str, run_id: str) -> None:
    st.session_state[f"{shelf}_run"] = run_id


def _is_evaluation(run: Run) -> bool:
    with suppress(FsoError):
        return "models" in run.manifest
    return False


def choose_run(shelf: str) -> Run:
    runs = {run.id: run for run in shelved_runs(shelf) if _is_evaluation(run)}
    if not runs:
        raise RunError(f"The example evaluations are missing. Reinstall, or run `make {shelf}`.")
    usual = next((run for run in runs.values() if run.is_recorded), next(iter(runs.values())))
    run = runs.get(st.session_state.get(f"{shelf}_run", ""), usual)
    labels = {own.id: own.title + ("" if own.is_recorded else f", {own.id}") for own in runs.values()}
    bound = controls.bound(f"{shelf}_run", run.id, partial(_choose, shelf))
    st.selectbox("Evaluation", list(runs), list(runs).index(run.id), labels.__getitem__, **bound)
    if not run.is_recorded:
        with st.popover("Delete", key=f"delete_{run.id}"):
            st.button("Delete this run for good", on_click=state.attempt, args=[run.delete])
    return run


def start_button(shelf: str, start: Callable[[], Run], form_title: str) -> None:
    """Its form folds away, and the run is shown once it has finished."""

    def begin() -> None:
        st.session_state[f"{shelf}_outcome"] = ""
        st.session_state[f"own_{shelf}"] = start()
        controls.fold(form_title)

    st.button("Evaluate", type="primary", on_click=state.attempt, args=[begin])


def monitor(shelf: str) -> None:
    def ended(run: Run) -> None:
        if not run.has_results:
            st.session_state[f"{shelf}_outcome"] = run.error
        elif run == st.session_state.get(f"own_{shelf}"):
            _choose(shelf, run.id)

    job_monitor(shelved_runs(shelf), ended, st.session_state.get(f"{shelf}_outcome"))
