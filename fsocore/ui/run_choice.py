"""Choosing among a shelf's finished runs, and watching those under way."""

from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from functools import partial

import streamlit as st

from fsocore.errors import FsoError, RunError
from fsocore.runs.store import Run, shelved_run, shelved_runs
from fsocore.ui import controls, state
from fsocore.ui.job_monitor import job_monitor


def _choose(shelf: str, run_id: str) -> None:
    st.session_state[f"{shelf}_run"] = run_id


def forget(shelf: str) -> None:
    st.session_state.pop(f"{shelf}_run", None)


def _is_evaluation(run: Run) -> bool:
    """A damaged one is listed too, so that it can say so and be deleted."""
    try:
        return run.has_results and "models" in run.manifest
    except FsoError:
        return True


def choose_run(shelf: str, prefers: Callable[[Run], bool] = lambda _: False) -> Run:
    """Until the user chooses, it is the newest that the page `prefers`, or else the shipped example."""
    state.take_from_url("run", lambda run_id: _choose(shelf, shelved_run(shelf, run_id).id))
    runs = {run.id: run for run in shelved_runs(shelf) if _is_evaluation(run)}
    if not runs:
        raise RunError(f"The example evaluations are missing. Reinstall, or run `make {shelf}`.")
    usual = min(runs.values(), key=lambda run: (not prefers(run), not run.is_recorded))
    run = runs.get(st.session_state.get(f"{shelf}_run", ""), usual)
    labels = {own.id: run_label(own) for own in runs.values()}
    bound = controls.bound(f"{shelf}_run", run.id, partial(_choose, shelf))
    st.selectbox("Evaluation", list(runs), list(runs).index(run.id), labels.__getitem__, **bound)
    if not run.is_recorded:
        with st.popover("Delete", key=f"delete_{run.id}"):
            st.button("Delete this run for good", on_click=state.attempt, args=[run.delete])
    state.write_url(**({"run": run.id} if f"{shelf}_run" in st.session_state else {}))
    return run


def run_label(run: Run) -> str:
    with suppress(ValueError):
        return f"{run.title} ({datetime.strptime(run.id[:15], '%Y%m%d-%H%M%S'):%d %b %H:%M:%S})"
    return run.title.partition(": ")[0] if run.is_recorded else run.title


def start_button(shelf: str, start: Callable[[], Run], form_title: str, label: str = "Evaluate") -> None:
    """Its form folds away, and the run is shown once it has finished."""

    def begin() -> None:
        st.session_state[f"{shelf}_outcome"] = ""
        st.session_state[f"own_{shelf}"] = start()
        controls.fold(form_title)

    st.button(label, type="primary", on_click=state.attempt, args=[begin])


def monitor(shelf: str) -> None:
    def ended(run: Run) -> None:
        if not run.has_results:
            st.session_state[f"{shelf}_outcome"] = run.error
        elif run == st.session_state.get(f"own_{shelf}"):
            _choose(shelf, run.id)

    job_monitor(shelved_runs(shelf), ended, st.session_state.get(f"{shelf}_outcome"))
