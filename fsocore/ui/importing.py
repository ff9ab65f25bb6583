"""The import step on a page: an upload, its preview, what each column is taken as, and any question about it."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Generic, TypeVar
from uuid import uuid4

import pandas as pd
import streamlit as st

from fsocore.core.errors import ColumnQuestionError, FsoError, QuestionError
from fsocore.core.quantities import DATE_ORDER, DECIMAL, TIME_FORMAT_HELP, VISIBILITY_UNIT
from fsocore.jobs.machine import give_memory_back
from fsocore.planning.network.tables import HalfANetworkError
from fsocore.present.importing import read_as
from fsocore.tables import limits
from fsocore.tables.importing import IGNORE, Answers, Import, of_each_layout, save_mappings, time_zones
from fsocore.tables.read import first_lines_of, reading
from fsocore.ui import controls, sessions, state
from fsocore.ui.report import escape
from fsocore.weather.columns import UNIT_NAMES

Files = dict[str, bytes]
Read = TypeVar("Read")

_LABELS = {
    "station": "Station",
    "visibility_column": "Visibility column",
    "visibility_unit": "Visibility unit",
    "time_column": "Time column",
    "time_format": "Time format",
    "time_zone": "The site's time zone",
    "date_order": "Date order",
    "decimal": "Decimal mark",
}
_CHOICES = {choice.name: choice.options for choice in (VISIBILITY_UNIT, DATE_ORDER, DECIMAL)}
_WORDS = UNIT_NAMES | {"day-first": "Day first", "month-first": "Month first", "point": "Point", "comma": "Comma"}
_COLUMNS_SHOWN, _BOX_PX, _SETTING_PX = 12, 300, 220
_PREVIEW_LINES, _PREVIEW_CHARS = 8, 400


@dataclass(eq=False)
class Upload(Generic[Read]):
    """Files with the answers given so far. They are read again only when an answer changes.

    `settings` are those that bear on this kind of file, beside its columns.
    """

    files: Files
    reader: Callable[[Files, Answers], Read]
    settings: Sequence[str]
    given: dict[str, Any] = field(default_factory=dict)
    offered: dict[str, Sequence[str]] = field(default_factory=dict)
    imports: list[Import] = field(default_factory=list)
    id: str = field(default_factory=lambda: uuid4().hex)
    _outcome: Read | FsoError | None = None

    @property
    def outcome(self) -> Read | FsoError:
        if self._outcome is None:
            try:
                answers = Answers.of(self.given)
                self.imports = answers.imports
                self._outcome = self.reader(self.files, answers)
            except FsoError as error:
                # Its traceback would hold the whole table in memory.
                self._outcome = error.with_traceback(None)
                error.__cause__ = error.__context__ = None
                if isinstance(error, QuestionError):
                    self.offered[error.setting] = error.options
            give_memory_back()
        return self._outcome

    @property
    def result(self) -> Read | None:
        return None if isinstance(outcome := self.outcome, FsoError) else outcome

    def answer(self, **answers: Any) -> None:
        self.given, self._outcome = {name: own for name, own in (self.given | answers).items() if own}, None

    def take_as(self, header: str, meaning: str | None) -> None:
        self.answer(
            columns={own: name for own, name in (self.given.get("columns", {}) | {header: meaning}).items() if name}
        )


def uploader(place: str, label: str, on_upload: Callable[[Files], None], help: str, is_one_file: bool = False) -> None:
    key = f"{place}-{st.session_state.get(f'emptied:{place}', 0)}"

    def take() -> None:
        files: Files = {}
        for number, file in enumerate(
            filter(None, [st.session_state[key]] if is_one_file else st.session_state[key]), 1
        ):
            files[f"{file.name} ({number})" if file.name in files else file.name] = file.getvalue()
        sessions.holds_uploads()
        state.attempt(partial(on_upload, files))

    size_mb = limits.MAX_BYTES // 10**6
    st.file_uploader(
        label, accept_multiple_files=not is_one_file, key=key, on_change=take, max_upload_size=size_mb, help=help
    )


def empty_uploader(place: str) -> None:
    st.session_state[f"emptied:{place}"] = st.session_state.get(f"emptied:{place}", 0) + 1


def import_step(
    upload: Upload[Read], title: str = "How the file is read", doubt: FsoError | None = None
) -> Read | None:
    """Folded away once the files can be read. `doubt` is a question that a later step has about them."""
    with st.spinner("Reading…"):
        outcome = doubt or upload.outcome
    if not isinstance(outcome, FsoError):
        if upload.imports:
            controls.folded(st.expander, title, _details, upload)
        return outcome
    with st.container(border=True):
        _ask(upload, outcome)
        _details(upload, outcome)
    return None


def _ask(upload: Upload[Any], error: FsoError) -> None:
    if not isinstance(error, QuestionError):
        (st.info if isinstance(error, HalfANetworkError) else st.error)(escape(str(error)))
        return
    st.warning(escape(f"{error.doubt}: {'type it' if error.setting == 'time_format' else 'choose'} below."))
    if isinstance(error, ColumnQuestionError):
        kind = upload.imports[-1].kind
        st.selectbox(
            escape(f"What does {error.header.strip()} hold?"),
            list(dict.fromkeys([*error.options, *kind.meanings])),
            None,
            kind.label,
            placeholder="Choose",
            width=420,
            **controls.bound(
                f"{upload.id}:asked:{error.header}:{upload.given}", None, partial(upload.take_as, error.header)
            ),
        )
    else:
        _setting(upload, error.setting)


def _details(upload: Upload[Any], error: FsoError | None = None) -> None:
    steps = of_each_layout(upload.imports)
    if not steps and (lines := _first_lines(upload)):
        st.code(lines, None)
    for number, step in enumerate(steps):
        saved = " It is read with the mapping that you saved for its layout." if step.is_saved else ""
        st.markdown(escape(read_as(step) + saved))
        # Of a wide table, the columns in use would be out of sight.
        headers = sorted(step.rows, key=lambda own: len(step.rows) > _COLUMNS_SHOWN and own not in step.taken)
        st.dataframe(pd.DataFrame(step.rows)[headers], hide_index=True, height="content")
        st.caption("Each column is taken as shown. Choose another meaning to change it.")
        _columns(upload, step, f"{upload.id}:{number}")
    asked = error.setting if isinstance(error, QuestionError) else ""
    with st.container(horizontal=True, vertical_alignment="bottom"):
        for setting in dict.fromkeys([*(upload.settings if steps else ()), *upload.given]):
            if setting not in (asked, "columns"):
                _setting(upload, setting)
    _buttons(upload, steps, can_save=error is None)


def _columns(upload: Upload[Any], step: Import, key: str) -> None:
    """Of a wide table, those in use. Any other is picked from a list."""
    spare = [header for header in step.rows if header not in step.taken][max(_COLUMNS_SHOWN - len(step.taken), 0) :]
    hidden = [*spare, *[header for header in step.rows if header in step.taken][4 * _COLUMNS_SHOWN :]]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        for header in (header for header in step.rows if header not in hidden):
            _column(upload, step, header, key)
    if hidden:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            label = f"Change one of the other {len(hidden):,} columns"
            if (
                other := st.selectbox(
                    label, hidden, None, placeholder="Choose", width=_BOX_PX, key=f"{key}:{step.taken}"
                )
            ) is not None:
                _column(upload, step, other, key)


def _column(upload: Upload[Any], step: Import, header: str, key: str) -> None:
    taken = step.taken.get(header, IGNORE)
    meanings = list(dict.fromkeys([IGNORE, *step.kind.meanings, taken]))
    change = controls.bound(f"{key}:{header}", taken, partial(upload.take_as, header))
    st.selectbox(escape(header) or "Unnamed", meanings, meanings.index(taken), step.kind.label, width=_BOX_PX, **change)


def _setting(upload: Upload[Any], setting: str) -> None:
    given = upload.given.get(setting) or next(
        (own for step in upload.imports if (own := getattr(step.answers, setting))), None
    )
    change = controls.bound(f"{upload.id}:{setting}", given, lambda value: upload.answer(**{setting: value}))
    if setting == "time_format":
        st.text_input(
            _LABELS[setting],
            given,
            placeholder="As the file shows",
            help=escape(TIME_FORMAT_HELP),
            width=_SETTING_PX,
            **change,
        )
        return
    known = time_zones() if setting == "time_zone" else _CHOICES.get(setting)
    if not (options := list(dict.fromkeys([*(known or upload.offered.get(setting, ())), *filter(None, [given])]))):
        return
    st.selectbox(
        _LABELS[setting],
        options,
        options.index(given) if given else None,
        (lambda option: _WORDS.get(option, option)) if known else str,
        placeholder="Choose" if setting in upload.offered else "As the file shows",
        width=_SETTING_PX,
        **change,
    )


def _buttons(upload: Upload[Any], steps: list[Import], can_save: bool) -> None:
    def save() -> None:
        save_mappings(steps)
        upload.answer()

    def forget() -> None:
        for step in steps:
            step.forget()
        upload.answer()

    with st.container(horizontal=True):
        if can_save and any(step.mapping and not step.is_as_saved for step in steps):
            about = "Every later file with the same headers is then read in this way, also on the command line."
            st.button("Save this mapping", key=f"{upload.id}:save", help=about, on_click=state.attempt, args=[save])
        if any(step.is_saved for step in steps):
            st.button("Forget the saved mapping", key=f"{upload.id}:forget", on_click=state.attempt, args=[forget])
        if upload.given:
            st.button(
                "Undo my answers",
                key=f"{upload.id}:undo",
                on_click=partial(upload.answer, **dict.fromkeys(upload.given)),
            )


def _first_lines(upload: Upload[Any]) -> str:
    def read() -> str:
        name, data = next(iter(upload.files.items()))
        with suppress(FsoError), reading(name):
            lines = first_lines_of(data)[:_PREVIEW_LINES]
            return "\n".join(line[:_PREVIEW_CHARS] for line in lines if line.replace("\t", "").isprintable())
        return ""

    return state.remembered("first_lines", upload.id, read)
