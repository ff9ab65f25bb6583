"""The Training page: starting a run, its models' progress, and the stored runs."""

from contextlib import suppress
from typing import Any

import streamlit as st

from fsocore.core.errors import FsoError
from fsocore.core.extras import how_to_get
from fsocore.core.quantities import counted
from fsocore.jobs.run import Run, stored_runs
from fsocore.ml.catalogue import MODELS, missing_library
from fsocore.ml.study.datasets import Dataset
from fsocore.ml.study.fits import ModelProgress, model_progress
from fsocore.ml.study.measurements import log_dataset
from fsocore.ml.study.results import SEQUENCE_NOTE, Study, label
from fsocore.ml.study.settings import ALL_MODELS, EPOCHS, FOLDS, QUICK_MODELS, TEST_FRACTION, TrainSettings
from fsocore.ml.study.training import TRAINING, TrainRequest
from fsocore.present.charts.leaderboard import loss_chart
from fsocore.present.study import headline, r2
from fsocore.ui import jobs, state
from fsocore.ui.log_upload import ReadLog, set_panel, target_panel, uploaded_log
from fsocore.ui.report import (
    badge,
    chart_grid,
    escape,
    markdown_table,
)
from fsocore.ui.state import remembered

_SOURCES = {"paper": "Paper set (synthetic)", "planning": "Planning set (synthetic)", "log": "My measurements"}
_RUNS_A_PAGE = 10
_LIVE_CURVES = 2


def monitor() -> None:
    jobs.monitor(TRAINING, jobs.Watch(_open, False, "Open its leaderboard", _outcome, _models_at_work))


def new_run_form() -> None:
    source = st.segmented_control(
        "Data",
        list(_SOURCES),
        default="paper",
        required=True,
        format_func=_SOURCES.__getitem__,
        key="train_source",
        persist_state="session",
    )
    try:
        read = uploaded_log() if source == "log" else None
        if source == "log" and read is None:
            return
        chosen = target_panel(read) if read else {"set": source, **set_panel(str(source), "train")}
        chosen |= _settings_panel()
        dataset = _preview(read, chosen) if read else None
        models = _models_panel(read is not None, not dataset or dataset.has_physics)
        if st.button("Start training", type="primary", disabled=not models):
            jobs.start(TRAINING, TrainRequest(TrainSettings(models=tuple(models), **chosen), dataset))
            st.toast("Started. Its progress is at the top of this page.")
            st.rerun()
    except FsoError as error:
        st.error(escape(str(error)))


def _settings_panel() -> dict[str, Any]:
    default = TrainSettings()
    with st.expander("Settings"), st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        return {
            "test_fraction": st.number_input(
                TEST_FRACTION.label,
                TEST_FRACTION.low,
                TEST_FRACTION.high,
                default.test_fraction,
                0.05,
                help=TEST_FRACTION.help,
                width=160,
            ),
            "folds": st.selectbox(FOLDS.label, (5, 0, 2, 3, 10), help=FOLDS.help, width=120),
            "epochs": st.number_input(
                EPOCHS.label, 1, int(EPOCHS.high), default.epochs, 10, help=EPOCHS.help, width=160
            ),
            "search": st.toggle("Run the paper's grid searches", help="On the training rows. It adds a few minutes."),
        }


def _preview(read: ReadLog, chosen: dict[str, Any]) -> Dataset:
    """Say how the log will be used, or raise what is wrong with it."""
    dataset = remembered("dataset", (read.key, chosen), lambda: log_dataset(read.log, TrainSettings(**chosen)))
    train, test = map(len, dataset.split)
    which = "the latest" if dataset.inputs.times is not None else "a random"
    said = [f"It will learn from {train:,} rows and test on {which} {test:,}.", *dataset.notes]
    if dataset.is_attenuation:
        said.append(f"The log is taken to be at {dataset.inputs.wavelength_nm:g} nm, as the planner's link is.")
    st.caption(escape(" ".join(said)))
    return dataset


def _models_panel(is_log: bool, has_physics: bool) -> list[str]:
    offered = [name for name in ALL_MODELS if has_physics or not MODELS[name].needs_physics]
    if lacking := [name for name in offered if missing_library(name)]:
        offered = [name for name in offered if name not in lacking]
        advice = how_to_get(str(missing_library(lacking[-1])), label(lacking[-1]))
        st.info(escape(f"{counted(len(lacking), 'model')} cannot be trained with this installation. {advice}"))
    usual = [name for name in offered if name in QUICK_MODELS or not is_log]
    key = f"models:{is_log}:{has_physics}"
    st.session_state.setdefault(key, usual)
    chosen = st.pills("Models", offered, selection_mode="multi", format_func=label, key=key)
    with st.container(horizontal=True, vertical_alignment="center"):
        for title, names in (
            ("All", offered),
            ("Quick ones", [name for name in offered if name in QUICK_MODELS]),
            ("None", []),
        ):
            st.button(title, type="tertiary", on_click=st.session_state.__setitem__, args=(key, names))
        st.caption(f"The networks take the longest: minutes, where the quick ones take seconds. {SEQUENCE_NOTE}")
    return chosen


def run_list() -> None:
    runs = [run for run in stored_runs() if not run.is_active]
    pages = -(-len(runs) // _RUNS_A_PAGE)
    page = st.number_input(f"Page, of {pages}", 1, pages, width=140) if pages > 1 else 1
    for run in runs[(page - 1) * _RUNS_A_PAGE :][:_RUNS_A_PAGE]:
        with st.container(horizontal=True, vertical_alignment="center", key=f"run_{run.id}"):
            st.markdown(
                f"{badge(run.status)} **{escape(run.label)}**  \n:small[{escape(_outcome(run))}]", width="stretch"
            )
            if run.has_results and st.button("Open", key=f"open_{run.id}"):
                _open(run)
            if not run.is_recorded:
                jobs.delete_button(run)


def last_losses() -> None:
    """Of the newest run that trained a network."""
    for run in stored_runs():
        with suppress(FsoError):
            if curves := {name: model["losses"] for name, model in Study(run).models.items() if model.get("losses")}:
                st.markdown(f"**Loss curves.** {escape(run.label)}")
                chart_grid([loss_chart(label(name), losses) for name, losses in curves.items()], "last_losses")
                return


def _models_at_work(run: Run) -> None:
    if not (models := model_progress(run)):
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
    return [label(name), f"{model.done} of {model.fits}", now, r2(model.scores.get("r2")), model.device]


def _outcome(run: Run) -> str:
    if not run.has_results:
        return run.error
    try:
        study = Study(run)
        said = [headline(study)]
        if study.failed:
            said.append(f"Not trained: {', '.join(map(label, study.failed))}.")
        return " ".join(said if study.data["for_planning"] else [*said, "Not for planning."])
    except FsoError as error:
        return str(error)


def _open(run: Run) -> None:
    jobs.choose(TRAINING.shelf, run.id)
    st.switch_page(state.page_file("leaderboard"), query_params={"run": run.id})
