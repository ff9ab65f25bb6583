"""Runs in progress, and the list of stored ones."""

from contextlib import suppress

import streamlit as st

from fsocore.charts.leaderboard import loss_chart
from fsocore.errors import FsoError
from fsocore.runs.store import Run, own_runs, recorded_runs
from fsocore.study import wording
from fsocore.study.progress import ModelProgress, progress, share_done
from fsocore.study.results import Study, label
from fsocore.ui import state
from fsocore.ui.chart_grid import chart_grid
from fsocore.ui.study_run import run_label, show_run
from fsocore.ui.text import escape, markdown_table

_BADGES = {"finished": "green", "cancelled": "orange", "failed": "red"}
_RUNS_A_PAGE = 10
_LIVE_CURVES = 2


def active_runs() -> list[Run]:
    """Oldest first."""
    return [run for run in reversed(own_runs()) if run.is_active]


@st.fragment(run_every=1)
def monitor(runs: list[Run]) -> None:
    for run in runs:
        if not run.is_active:
            st.session_state.ended_run = run
            st.rerun()
        with st.container(border=True):
            _live(run, run.status)


def just_ended() -> None:
    """The outcome of the run that this session last watched."""
    run: Run | None = st.session_state.get("ended_run")
    if run is None or not run.folder.exists():
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        alert = {"finished": st.success, "cancelled": st.warning}.get(run.status, st.error)
        alert(f"**{run.status.title()}.** {escape(_outcome(run))}")
        if run.has_results and st.button("Open its leaderboard", type="primary"):
            _open(run)


def stored_runs() -> None:
    runs = [run for run in own_runs() if not run.is_active] + recorded_runs()
    pages = -(-len(runs) // _RUNS_A_PAGE)
    page = st.number_input(f"Page, of {pages}", 1, pages, width=140) if pages > 1 else 1
    for run in runs[(page - 1) * _RUNS_A_PAGE :][:_RUNS_A_PAGE]:
        with st.container(horizontal=True, vertical_alignment="center", key=f"run_{run.id}"):
            badge = f":{_BADGES.get(run.status, 'gray')}-badge[{run.status}]"
            st.markdown(f"{badge} **{escape(run_label(run))}**  \n:small[{escape(_outcome(run))}]", width="stretch")
            if run.has_results and st.button("Open", key=f"open_{run.id}"):
                _open(run)
            if not run.is_recorded:
                with st.popover("Delete", key=f"ask_{run.id}"):
                    if st.button("Delete this run and its models for good", key=f"delete_{run.id}"):
                        run.delete()
                        st.rerun()


def last_losses() -> None:
    """Of the newest run that trained a network."""
    for run in (*own_runs(), *recorded_runs()):
        with suppress(FsoError):
            if curves := {name: model["losses"] for name, model in Study(run).models.items() if model.get("losses")}:
                st.markdown(f"**Loss curves.** {escape(run_label(run))}")
                chart_grid([loss_chart(label(name), losses) for name, losses in curves.items()], "last_losses")
                return


def _live(run: Run, status: str) -> None:
    models = progress(run)
    words = (
        "stopping"
        if run.cancel_is_asked
        else "waiting for its turn"
        if status == "queued"
        else "training"
        if models
        else "reading the data"
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        st.progress(share_done(models), escape(f"{run_label(run)}: {words}. You can leave or reload this page."))
        st.button("Cancel", key=f"cancel_{run.id}", on_click=run.cancel, help="Keeps the models that have finished.")
    if not models:
        return
    table, curves = st.columns(2, gap="large")
    table.markdown(markdown_table([["Model", "Fits", "Now", "Test R²", "Device"], *map(_row, models.items())]))
    # Those at work come first.
    started = sorted(
        (item for item in models.items() if item[1].losses), key=lambda item: not item[1].state.startswith("epoch")
    )
    if started:
        with curves:
            chart_grid(
                [loss_chart(label(name), own.losses) for name, own in sorted(started[:_LIVE_CURVES])], f"live_{run.id}"
            )


def _row(item: tuple[str, ModelProgress]) -> list[str]:
    name, model = item
    now = escape(f"failed: {model.error[:80]}") if model.error else model.state
    return [label(name), f"{model.done} of {model.fits}", now, wording.r2(model.scores.get("r2")), model.device]


def _outcome(run: Run) -> str:
    if not run.has_results:
        return run.error
    try:
        study = Study(run)
        failed = f" Not trained: {', '.join(map(label, study.failed))}." * bool(study.failed)
        return wording.headline(study) + failed + " Not for planning." * (not study.data["for_planning"])
    except FsoError as error:
        return str(error)


def _open(run: Run) -> None:
    show_run(run.id)
    st.switch_page(state.page_file("leaderboard"), query_params={"run": run.id})
