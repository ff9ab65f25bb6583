"""The form that starts an air-quality run from a user's file."""

from functools import partial
from typing import Any

import streamlit as st

from fsocore.air.catalogue import BUDGET, BUDGETS, LSTMS, estimated_s
from fsocore.air.hourly import Hourly
from fsocore.air.particles import kind_of, particles_of
from fsocore.air.reading import air_table, read_hourly
from fsocore.air.settings import Settings
from fsocore.air.study import SHELF, evaluate_in_background
from fsocore.errors import FsoError, QuestionError
from fsocore.quantities import HORIZON, REPEATS
from fsocore.runs.workers import worker_count
from fsocore.tables.read import Table
from fsocore.ui import run_choice
from fsocore.ui.memo import remembered
from fsocore.ui.text import escape

_TITLE = "Evaluate your own record"
_SETS = {
    "None": (),
    "Goose, against no tuning": ("lstm", "ggo-lstm"),
    "Goose, with and without separation": ("lstm", "ggo-lstm", "random-lstm", "bss-lstm", "ggo-bss-lstm"),
    "Every optimiser, with and without separation": tuple(LSTMS),
}
_BUDGETS = {"quick": "Quick", "paper": "The paper's"}
_OPTIONS = {"ug-m3": "µg/m³", "mg-m3": "mg/m³"}
# Our model at every horizon, and the sources.
_USUAL_S, _HOUR_S = 15, 0.0012


def upload_panel() -> None:
    with st.expander(_TITLE, key=f"open:{_TITLE}", on_change="rerun"):
        file = st.file_uploader("An hourly table: CSV, xlsx or Parquet", key="air_file")
        if file is None:
            st.caption("It needs a time and at least three weeks of readings. It stays on this machine.")
            return
        try:
            table = remembered("air_table", file.file_id, lambda: air_table(file.getvalue(), name=file.name))
            if read := _read(table, file.file_id):
                _search_form(file.getvalue(), *read)
        except FsoError as error:
            st.error(escape(str(error)))


def _read(table: Table, file_id: str) -> tuple[Hourly, dict[str, Any], str | None] | None:
    """Whatever the reader has to ask, the target included, becomes a box."""
    answers: dict[str, Any] = {"target": None}
    while True:
        reading = {key: value for key, value in answers.items() if key != "unit"}
        step = remembered(
            f"air_step_{sum(map(bool, answers.values()))}",
            (file_id, dict(answers)),
            partial(_try, table, reading, answers.get("unit")),
        )
        if isinstance(step, Hourly):
            return step, reading, answers.get("unit")
        is_target = step.setting == "target"
        answers[step.setting] = st.selectbox(
            "Column to forecast" if is_target else escape(step.doubt),
            step.options,
            next((at for at, name in enumerate(step.options) if is_target and kind_of(name)), None),
            lambda option: _OPTIONS.get(option, option),
            key=f"air:{file_id}:{step.setting}",
        )
        if answers[step.setting] is None:
            return None


def _try(table: Table, reading: dict[str, Any], unit: str | None) -> Hourly | QuestionError:
    try:
        hourly = read_hourly(table, **reading)
        particles_of(hourly, unit)
    except QuestionError as question:
        return question
    return hourly


def _search_form(content: bytes, hourly: Hourly, reading: dict[str, Any], unit: str | None) -> None:
    horizon_h = st.slider("Score the forecasts this far ahead", int(HORIZON.low), int(HORIZON.high), 6, format="%d h")
    lstms, budget, repeats = _SETS[st.selectbox("The paper's LSTMs", list(_SETS))], None, 1
    if lstms:
        budget = st.segmented_control(
            BUDGET.label,
            list(BUDGETS),
            default="quick",
            required=True,
            format_func=_BUDGETS.__getitem__,
            help=BUDGET.help,
        )
        repeats = st.number_input(REPEATS.label, int(REPEATS.low), int(REPEATS.high), help=REPEATS.help)
    settings = Settings(horizon_h, lstms, budget or "quick", repeats, full=True, unit=unit)
    seconds = estimated_s(lstms, BUDGETS[settings.budget], len(hourly), repeats, worker_count())
    minutes = (seconds + _USUAL_S + _HOUR_S * min(len(hourly), 60_000)) / 60
    about = f"{minutes / 60:.1f} hours" if minutes > 90 else f"{max(round(minutes), 1)} min"
    st.caption(f"{len(hourly):,} hours. This takes up to about {about}, in the background.")
    run_choice.start_button(SHELF, partial(evaluate_in_background, hourly, content, reading, settings), _TITLE)
