"""Starting a job from a page, watching it, and choosing among the stored runs. Every job behaves alike."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NamedTuple

import streamlit as st

from fsocore.core.errors import FsoError, RunError
from fsocore.jobs.job import Asked, Job
from fsocore.jobs.run import STUDY_SHELF, Run, find_run, stored_runs
from fsocore.ui import controls, state
from fsocore.ui.report import alert, escape

_MOST_WAITING, _MOST_NOTICES = 5, 3


class Watch(NamedTuple):
    """What a page does with its job's runs.

    `open` shows a finished run. With `opens_own`, that happens by itself in the session that started it.
    `outcome` is what there is to say of a finished run, and `details` adds to the progress of an active one.
    """

    open: Callable[[Run], None] | None = None
    opens_own: bool = True
    open_label: str = "Open its result"
    outcome: Callable[[Run], str] = lambda _: ""
    details: Callable[[Run], None] = lambda _: None


def start(job: Job[Asked], request: Asked) -> None:
    if (waiting := sum(run.is_active for run in job.runs())) >= _MOST_WAITING:
        raise RunError(f"{waiting} runs are already running or queued. Wait for one, or cancel it.")
    st.session_state[f"own_{job.name}"] = job.start(request)


def start_button(job: Job[Asked], request: Callable[[], Asked], label: str, folds: str = "", **look: Any) -> None:
    """The request is made at the click, and the form with the title `folds` then folds away."""

    def begin() -> None:
        start(job, request())
        controls.fold(folds)

    st.button(label, type="primary", on_click=state.attempt, args=[begin], **look)


def monitor(job: Job[Any], watch: Watch, on_show: Run | None = None) -> None:
    """The active runs, and how each ended until that has been seen. A run that is `on_show` speaks for itself."""
    runs = job.runs()
    active = [run for run in reversed(runs) if run.is_active]
    if on_show and on_show.status == "finished":
        on_show.unmark("unseen")
    with st.container():
        for run in [run for run in runs if run.is_unseen and run not in active][:_MOST_NOTICES]:
            _notice(run, watch)
    with st.container():
        if active:
            _progress(job, active, watch)


@st.fragment(run_every=0.5)
def _progress(job: Job[Any], runs: list[Run], watch: Watch) -> None:
    for run in runs:
        if not run.is_active:
            if watch.open and watch.opens_own and run.has_results and run == st.session_state.get(f"own_{job.name}"):
                state.attempt(partial(watch.open, run))
                if not watch.outcome(run):
                    run.unmark("unseen")
            st.rerun()
        share, words = run.progress
        with st.container(border=True):
            st.progress(share, escape(f"{'Stopping' if run.cancel_is_asked else words}."))
            with st.container(horizontal=True, vertical_alignment="center"):
                st.caption(escape(f"{run.label}. You can leave or reload this page."), width="stretch")
                st.button("Cancel", key=f"cancel_{run.id}", on_click=run.cancel)
            watch.details(run)


def _notice(run: Run, watch: Watch) -> None:
    try:
        outcome = watch.outcome(run) if run.has_results else run.error if run.status == "failed" else ""
    except FsoError as error:
        outcome = str(error)
    # Not green, which on these pages means that a link is approved.
    alert("" if run.status == "finished" else run.status, run.status.title(), f"{run.label}. {outcome}")
    with st.container(horizontal=True):
        if watch.open and run.has_results and st.button(watch.open_label, key=f"show_{run.id}", type="primary"):
            run.unmark("unseen")
            state.attempt(partial(watch.open, run))
            st.rerun()
        st.button("Dismiss", key=f"dismiss_{run.id}", on_click=run.unmark, args=["unseen"])


def choose(shelf: str, run_id: str | None) -> None:
    """None goes back to the page's own choice."""
    st.session_state[f"{shelf}_run"] = run_id


def monitor_evaluations(job: Job[Any], on_show: Run) -> None:
    monitor(job, Watch(lambda run: choose(job.shelf, run.id)), on_show)


def choose_run(
    shelf: str,
    label: str,
    prefers: Callable[[Run], bool] = lambda _: False,
    others: Mapping[str, str] = {},
    **look: Any,
) -> str:
    """A selector, kept in the page's address, and the id that it shows. `others` are choices that are not runs.

    Until the user chooses, it is the newest that the page `prefers`, or else the first that ships.
    """

    def take(run_id: str) -> None:
        if run_id not in others and not (run := find_run(run_id, shelf)).has_results:
            raise RunError(f"Run {run.id} has no results: its status is {run.status}.")
        choose(shelf, run_id if run_id in others else run.id)

    state.take_from_url("run", take)
    if not (runs := list(filter(_has_scores, stored_runs(shelf)))):
        raise RunError("The recorded runs are missing. Install fsocore again.")
    labels = {run.id: run.label for run in runs} | dict(others)
    asked = st.session_state.get(f"{shelf}_run")
    chosen = asked if asked in labels else min(runs, key=lambda run: (not prefers(run), not run.is_recorded)).id
    bound = controls.bound(f"{shelf}_run", chosen, partial(choose, shelf))
    st.selectbox(label, list(labels), list(labels).index(chosen), labels.__getitem__, **bound, **look)
    state.write_url(**({"run": chosen} if asked else {}))
    return str(chosen)


def choose_evaluation(job: Job[Any], prefers: Callable[[Run], bool] = lambda _: False) -> Run:
    """For a sidebar, whose box is too narrow for a run's whole label."""
    run = find_run(choose_run(job.shelf, "Evaluation", prefers), job.shelf)
    if not run.is_recorded:
        st.caption(escape(run.label))
        delete_button(run)
    return run


def choose_study(others: Mapping[str, str] = {}) -> str:
    """For the top of a page."""
    return choose_run(STUDY_SHELF, "Run", others=others, width=380, label_visibility="collapsed")


def delete_button(run: Run) -> None:
    with st.popover("Delete", key=f"ask_{run.id}"):
        st.button("Delete this run for good", key=f"delete_{run.id}", on_click=state.attempt, args=[run.delete])


def _has_scores(run: Run) -> bool:
    """A damaged one is listed too, so that it can say so and be deleted."""
    try:
        return run.has_results and "models" in run.manifest
    except FsoError:
        return True
