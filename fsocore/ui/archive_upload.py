"""Uploaded weather archives, and the questions that reading them raises."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from fsocore.errors import FsoError, QuestionError
from fsocore.quantities import DATE_ORDER, DECIMAL, VISIBILITY_UNIT
from fsocore.tables import limits
from fsocore.tables.read import first_lines, reading, unpacked
from fsocore.ui import controls, state
from fsocore.ui.memo import forget, remembered
from fsocore.ui.text import escape
from fsocore.weather.archives.layout import time_zones
from fsocore.weather.archives.read import read_record
from fsocore.weather.archives.visibility_unit import UNIT_NAMES
from fsocore.weather.record import Record

_LABELS = {
    "station": "Station",
    "time_column": "Time column",
    "visibility_column": "Visibility column",
    "visibility_unit": "Visibility unit",
    "time_zone": "The site's time zone",
    "date_order": "Date order",
    "decimal": "Decimal mark",
}
_CHOICES = {choice.name: choice.options for choice in (VISIBILITY_UNIT, DATE_ORDER, DECIMAL)}
_PREVIEW_LINES, _PREVIEW_CHARS = 8, 400


def files() -> list[UploadedFile]:
    """They outlast the uploader, which is emptied by a visit to another page."""
    return list(st.session_state.get("archives", []))


def uploader(on_upload: Callable[[], None]) -> None:
    key = f"archives-{st.session_state.get('uploads_cleared', 0)}"

    def take() -> None:
        st.session_state.archives, st.session_state.answers, st.session_state.offered = st.session_state[key], {}, {}
        forget("record")
        if files():
            state.attempt(on_upload)

    st.file_uploader(
        "Upload one station's files",
        accept_multiple_files=True,
        key=key,
        on_change=take,
        max_upload_size=limits.MAX_BYTES // 10**6,
        help="IEM, NOAA ISD, LCD or GHCNh, METARs, EPW, Open-Meteo, Environment Canada, TOA5, or any table with a "
        "time and a visibility. CSV, xlsx or Parquet, gzipped or not.",
    )


def clear() -> None:
    st.session_state.archives = []
    st.session_state.uploads_cleared = st.session_state.get("uploads_cleared", 0) + 1
    forget("record")


def outcome_of_reading() -> Record | FsoError:
    answers = st.session_state.answers
    with st.spinner("Reading the files…"):
        return remembered("record", tuple(sorted(answers.items())), partial(_read, answers))


def uploaded_record() -> Record | None:
    answers, outcome = st.session_state.answers, outcome_of_reading()
    if isinstance(outcome, Record):
        controls.folded(st.expander, "How the files are read", _mapper, list(_LABELS))
        return outcome
    if isinstance(outcome, QuestionError):
        st.session_state.offered[outcome.setting] = outcome.options
        st.warning(escape(f"{outcome.doubt}: choose below."))
        _mapper(list(dict.fromkeys([*answers, outcome.setting])))
    else:
        st.error(escape(str(outcome)))
        _mapper(list(answers))
    st.code(remembered("preview", files()[0].file_id, _preview), None)
    return None


def _read(answers: dict[str, str]) -> Record | FsoError:
    named: dict[str, bytes] = {}
    for place, file in enumerate(files(), 1):
        named[f"{file.name} ({place})" if file.name in named else file.name] = file.getvalue()
    try:
        return read_record(named, **answers)
    except FsoError as error:
        # Its traceback would hold the whole table in memory.
        return error.with_traceback(None)


def _preview() -> str:
    with suppress(FsoError), reading(files()[0].name):
        lines = first_lines(unpacked(files()[0].getvalue()))
        return "\n".join(
            line[:_PREVIEW_CHARS] for line in lines[:_PREVIEW_LINES] if line.replace("\t", "").isprintable()
        )
    return ""


def _mapper(settings: list[str]) -> None:
    def answer(setting: str, value: str | None) -> None:
        st.session_state.answers = {
            name: own for name, own in (st.session_state.answers | {setting: value}).items() if own is not None
        }

    with st.container(horizontal=True, vertical_alignment="bottom"):
        for setting in settings:
            given = st.session_state.answers.get(setting)
            known = time_zones() if setting == "time_zone" else _CHOICES.get(setting)
            options = list(
                dict.fromkeys([*(known or st.session_state.offered.get(setting, ())), *filter(None, [given])])
            )
            st.selectbox(
                _LABELS[setting],
                options,
                options.index(given) if given else None,
                lambda option, setting=setting: UNIT_NAMES[option] if setting == "visibility_unit" else option,
                placeholder="Choose" if options else "Type its name",
                accept_new_options=not known,
                width=230,
                **controls.bound(f"answer_{setting}", given, partial(answer, setting)),
            )
        if st.session_state.answers:
            st.button("Clear these", on_click=st.session_state.answers.clear)
