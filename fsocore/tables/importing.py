"""The one import step: the user's answers about a file, what each of its columns was taken as, and saved mappings.

A column's meaning is a name that ends in its unit, such as `rain_mm_h`. Each kind of file has its own meanings.
"""

import hashlib
import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, fields, replace
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, Self
from zoneinfo import available_timezones

from fsocore.core.errors import TableError, ValueRangeError, did_you_mean, quote
from fsocore.core.notes import Note
from fsocore.core.paths import home
from fsocore.core.quantities import DATE_ORDER, DECIMAL, TIME_FORMAT_HELP, VISIBILITY_UNIT, check_names, squash
from fsocore.jobs.run import writing
from fsocore.tables.columns import find_header_named, matching_header, no_such_column
from fsocore.tables.files import replacing
from fsocore.tables.read import Table, text_of
from fsocore.tables.times import FoundTimes, named_times

IGNORE, TIME = "ignore", "time"
FORMAT_VERSION = 1

_PREVIEW_ROWS, _PREVIEW_CHARS = 6, 120
# The station and the time zone belong to one site, and not to a layout.
_OF_A_LAYOUT = ("visibility_column", "visibility_unit", "time_column", "time_format", "date_order", "decimal")


class FileKind(NamedTuple):
    """`meanings` has a label for each, and `unused` says what becomes of a column with none.

    With `takes_any_name`, a column may also be given a name of the user's own.
    """

    name: str
    meanings: Mapping[str, str]
    unused: str = "Not used"
    takes_any_name: bool = False

    def label(self, meaning: str) -> str:
        return self.unused if meaning == IGNORE else self.meanings.get(meaning, meaning)

    def spelt(self, given: str) -> str | None:
        """The meaning that this spells, in any case or punctuation."""
        known = (name for name in (IGNORE, *self.meanings) if squash(name) == squash(given))
        return next(known, given if self.takes_any_name else None)


@cache
def time_zones() -> list[str]:
    return sorted(available_timezones())


@dataclass(frozen=True)
class Answers:
    """What the user settles where a file reads in more than one way. `columns` gives a meaning by header.

    Each table that is read with these answers leaves its `Import` in `imports`, also if the reading then fails.
    """

    columns: Mapping[str, str] = field(default_factory=dict)
    visibility_unit: str | None = None
    visibility_column: str | None = None
    time_column: str | None = None
    time_format: str | None = None
    station: str | None = None
    time_zone: str | None = None
    date_order: str | None = None
    decimal: str | None = None
    saved_mapping: bool = True
    imports: list["Import"] = field(default_factory=list, compare=False, repr=False)

    def __post_init__(self) -> None:
        if not isinstance(self.columns, Mapping):
            raise ValueRangeError('columns must be a dictionary, such as {"Regen": "rain_mm_h"}.')
        object.__setattr__(self, "columns", {str(header): str(own) for header, own in self.columns.items()})
        for choice in (VISIBILITY_UNIT, DATE_ORDER, DECIMAL):
            if (value := getattr(self, choice.name)) is not None:
                object.__setattr__(self, choice.name, choice.check(value))
        if self.time_format and "%y" not in self.time_format.lower():
            raise ValueRangeError(f"time_format is {quote(self.time_format)}, which has no year. {TIME_FORMAT_HELP}")
        if self.time_zone is not None:
            zones = {zone.lower(): zone for zone in time_zones()}
            if not (zone := zones.get(self.time_zone.strip().lower())):
                raise ValueRangeError(
                    f"time_zone is {quote(self.time_zone)}. Allowed: UTC, or a name such as Europe/Paris."
                    + did_you_mean(self.time_zone, zones)
                )
            object.__setattr__(self, "time_zone", zone)

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> Self:
        check_names(given, (own.name for own in fields(cls)), "setting for reading a file")
        return cls(**{name: value for name, value in given.items() if value is not None})

    def start(self, table: Table, kind: FileKind) -> "Import":
        """Answers win over the mapping that is saved for the table's layout."""
        head = table.cells.head(_PREVIEW_ROWS)
        step = Import(
            table.name, kind, {str(own): text_of(head[own]).str[:_PREVIEW_CHARS].tolist() for own in head}, self
        )
        self.imports.append(step)
        saved = step.saved_answers() if self.saved_mapping else None
        usual: dict[str, Any] = {name: getattr(self, name) or getattr(saved, name, None) for name in _OF_A_LAYOUT}
        chosen = step.own_columns(self.columns)
        # A column that is chosen now takes the place of one that was saved with the same meaning.
        earlier = step.own_columns(saved.columns).items() if saved else ()
        kept = {header: own for header, own in earlier if own in (IGNORE, TIME) or own not in chosen.values()}
        step.answers = replace(self, columns=kept | chosen, **usual)
        step.is_as_saved = saved is not None and step.mapping == replace(step, answers=saved).mapping
        step.taken |= step.answers.columns
        return step

    def check_all_used(self) -> None:
        """One answer serves several files, but a misspelt one would serve none."""
        for header, meaning in self.columns.items():
            having = [step for step in self.imports if matching_header(step.rows, header) is not None]
            if not having:
                raise no_such_column(header, list(dict.fromkeys(own for step in self.imports for own in step.rows)))
            if not any(step.kind.spelt(meaning) for step in having):
                raise not_a_meaning(meaning, having[0].kind)


def not_a_meaning(meaning: str, kind: FileKind) -> ValueRangeError:
    known = [*kind.meanings, IGNORE]
    return ValueRangeError(
        f"A column cannot be taken as {quote(meaning)}.{did_you_mean(meaning, known)} Allowed: {', '.join(known)}."
    )


@dataclass
class Import:
    """One table as it is being read. `rows` are its first cells by header, and `answers` those that apply to it.

    The reader fills in `format`, and `taken`: for each column that it uses, a meaning or else a few words.
    """

    file: str
    kind: FileKind
    rows: dict[str, list[str]]
    answers: Answers
    is_saved: bool = False
    is_as_saved: bool = False
    format: str = "table"
    taken: dict[str, str] = field(default_factory=dict)

    def own_columns(self, columns: Mapping[str, str]) -> dict[str, str]:
        found = ((matching_header(self.rows, header), self.kind.spelt(own)) for header, own in columns.items())
        return {header: meaning for header, meaning in found if header is not None and meaning}

    def take(self, headers: Iterable[str], meaning: str) -> None:
        self.taken |= {header: meaning for header in headers if header in self.rows}

    def label(self, header: str) -> str:
        return self.kind.label(self.taken.get(header, IGNORE))

    def chosen_times(self, table: Table) -> FoundTimes | None:
        """None unless the user has said where the time is, or how it is written."""
        answers = self.answers
        headers = [header for header in self.rows if answers.columns.get(header) == TIME]
        if not headers and answers.time_column:
            headers = [find_header_named(table, answers.time_column)]
        if not headers and answers.time_format:
            headers = [header for header in self.rows if self.taken.get(header) == TIME]
        self.take(headers, TIME)
        return named_times(table, headers, answers.date_order, answers.time_format) if headers else None

    @property
    def notes(self) -> list[Note]:
        """What a result must say about how its file was read."""
        dismissed = [header for header, meaning in self.answers.columns.items() if meaning == IGNORE]
        notes = [Note("column_dismissed", header=header.strip()) for header in dismissed]
        return [Note("saved_mapping"), *notes] if self.is_saved else notes

    @property
    def mapping(self) -> dict[str, Any]:
        """What would be saved."""
        return {name: value for name in ("columns", *_OF_A_LAYOUT) if (value := getattr(self.answers, name))}

    def save(self) -> None:
        with writing(self._path.parent):
            self._path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(self._path) as draft:
            stored = {"format_version": FORMAT_VERSION, "headers": list(self.rows), "answers": self.mapping}
            draft.write_text(json.dumps(stored, indent=1), encoding="utf-8")

    def forget(self) -> bool:
        """Whether there was a mapping."""
        with writing(self._path.parent), suppress(FileNotFoundError):
            self._path.unlink()
            return True
        return False

    def saved_answers(self) -> Answers | None:
        if not self._path.exists():
            return None
        self.is_saved = True
        try:
            stored = json.loads(self._path.read_bytes())
            if stored["format_version"] != FORMAT_VERSION:
                raise TableError("The mapping for its layout was saved by a newer version. Upgrade fsocore.")
            return Answers(**stored["answers"])
        except (OSError, ValueError, KeyError, TypeError, AttributeError, ValueRangeError) as error:
            raise TableError(
                f"The saved mapping for its layout is damaged. Delete {quote(self._path, 300)}."
            ) from error

    @property
    def layout(self) -> str:
        """The same for every table with these headers, in any order, case or punctuation."""
        return (
            f"{self.kind.name}-{hashlib.sha256(json.dumps(sorted(map(squash, self.rows))).encode()).hexdigest()[:16]}"
        )

    @property
    def _path(self) -> Path:
        return home() / "mappings" / f"{self.layout}.json"


def save_mappings(imports: Iterable[Import]) -> None:
    if not (answered := [step for step in imports if step.mapping]):
        raise TableError("No answer was given, so there is no mapping to save.")
    for step in answered:
        step.save()


def of_each_layout(imports: Iterable[Import]) -> list[Import]:
    """The last table stands for those with its layout, because reading stops at the one with a question."""
    return list({step.layout: step for step in imports}.values())
