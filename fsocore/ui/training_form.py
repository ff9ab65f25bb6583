"""Choosing the data, models and settings of a run, and starting it."""

from typing import Any

import streamlit as st

from fsocore.errors import FsoError
from fsocore.learn.catalogue import MODELS
from fsocore.study.measurements import log_dataset
from fsocore.study.results import SEQUENCE_NOTE, label
from fsocore.study.settings import ALL_MODELS, EPOCHS, FOLDS, QUICK_MODELS, TEST_FRACTION, TrainSettings
from fsocore.study.training import train_in_background
from fsocore.ui.log_upload import ReadLog, uploaded_log
from fsocore.ui.memo import remembered
from fsocore.ui.set_panel import set_panel
from fsocore.ui.target_panel import target_panel
from fsocore.ui.text import escape

_SOURCES = {"paper": "Paper set (synthetic)", "planning": "Planning set (synthetic)", "log": "My measurements"}
_MOST_WAITING = 5


def new_run_form(waiting: int) -> None:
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
        has_physics = _preview(read, chosen) if read else True
        models = _models_panel(read is not None, has_physics)
        if st.button("Start training", type="primary", disabled=not models):
            if waiting >= _MOST_WAITING:
                raise FsoError(f"{waiting} runs are already running or queued. Wait for one, or cancel it.")
            upload = (read.upload.name, read.upload.content) if read else None
            train_in_background(TrainSettings(models=tuple(models), **chosen), upload)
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


def _preview(read: ReadLog, chosen: dict[str, Any]) -> bool:
    """Say how the log will be used, or raise what is wrong with it. Returns whether the physics applies."""
    dataset = remembered("dataset", (read.key, chosen), lambda: log_dataset(read.log, TrainSettings(**chosen)))
    train, test = map(len, dataset.split)
    which = "the latest" if dataset.inputs.times is not None else "a random"
    said = [f"It will learn from {train:,} rows and test on {which} {test:,}.", *dataset.notes]
    if dataset.is_attenuation:
        said.append(f"The log is taken to be at {dataset.inputs.wavelength_nm:g} nm, as the planner's link is.")
    st.caption(escape(" ".join(said)))
    return dataset.has_physics


def _models_panel(is_log: bool, has_physics: bool) -> list[str]:
    offered = [name for name in ALL_MODELS if has_physics or not MODELS[name].needs_physics]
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
