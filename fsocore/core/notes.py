"""A note: a code, a severity and values. Its words are made only for display, and no code reads them."""

import tomllib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from enum import IntEnum
from functools import cache, lru_cache
from pathlib import Path
from string import Formatter
from typing import Any, Self

from fsocore.core import numbers
from fsocore.core.errors import quote
from fsocore.core.quantities import counted, significant


class Severity(IntEnum):
    """A doubt keeps a link from being approved outright. A blocking note means that the evidence is lacking."""

    INFO = 0
    DOUBT = 1
    BLOCKING = 2
    FAILING = 3


@cache
def messages() -> dict[str, tuple[Severity, str]]:
    """Each code's severity and wording."""
    sections = tomllib.loads(Path(__file__).with_name("messages.toml").read_text(encoding="utf-8"))
    return {code: (Severity[name.upper()], text) for name, own in sections.items() for code, text in own.items()}


@dataclass(frozen=True, init=False)
class Note:
    """A value is a number, a text or another note. Codes and the names of values are stored in sites."""

    code: str
    items: tuple[tuple[str, Any], ...]

    def __init__(self, code: str, /, **values: Any) -> None:
        object.__setattr__(self, "code", code)
        object.__setattr__(self, "items", tuple(sorted(values.items())))

    @property
    def values(self) -> dict[str, Any]:
        return dict(self.items)

    @property
    def severity(self) -> Severity:
        return messages()[self.code][0]

    def __str__(self) -> str:
        return _words(self) if self.items else messages()[self.code][1]

    def stored(self) -> dict[str, Any]:
        values = {name: value.stored() if isinstance(value, Note) else value for name, value in self.items}
        return {"code": self.code, "values": values}

    @classmethod
    def from_stored(cls, stored: Mapping[str, Any]) -> Self:
        values = {
            name: cls.from_stored(own) if isinstance(own, dict) else own for name, own in stored["values"].items()
        }
        note = cls(stored["code"], **values)
        str(note)  # A damaged one must fail while its file is being opened.
        return note

    def as_dict(self) -> dict[str, Any]:
        return self.stored() | {"severity": self.severity.name.lower(), "text": str(self)}


@lru_cache(maxsize=256)
def _words(note: Note) -> str:
    """The links of a network share most of their notes."""
    return _Wording().vformat(messages()[note.code][1], (), note.values)


def texts(notes: Iterable[Note]) -> list[str]:
    return list(map(str, dict.fromkeys(notes)))


_FORMS: dict[str, Callable[[Any], str]] = {
    "db": numbers.loss,
    "duration": numbers.duration,
    "hazard": numbers.hazard,
    "hours": numbers.hours,
    "percent": numbers.percent,
    "quoted": quote,
    "rate": numbers.rate,
    "short": significant,
    "target": numbers.target,
    "visibility": numbers.visibility,
}


class _Wording(Formatter):
    """Python's own forms, those above, and `{count:#row}` for "1 row" or "2 rows"."""

    def format_field(self, value: Any, format_spec: str) -> str:
        if format_spec.startswith("#"):
            return counted(value, format_spec[1:])
        return _FORMS[format_spec](value) if format_spec in _FORMS else format(value, format_spec)
