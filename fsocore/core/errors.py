"""Errors for bad input. Each message names the value and the mend."""

import shlex
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from typing import Any

_MOST_LISTED = 30


class FsoError(Exception):
    """The base of every error that a user can mend. Its message names the value and the mend."""


class ValueRangeError(FsoError):
    """A value is not a number, is out of range, or is not one of the choices."""


class LinkError(FsoError):
    """A link's settings or its file cannot be used."""


class CatalogueError(FsoError):
    """An equipment catalogue cannot be used, or lacks an entry."""


class MetarError(FsoError):
    """A METAR gives no usable visibility."""


class TableError(FsoError):
    """A table cannot be read or written."""


class NoTableError(TableError):
    """A file has no header, or no rows below it."""


class QuestionError(TableError):
    """A file reads in more than one way, and `setting` must be given as one of `options`."""

    def __init__(self, doubt: str, setting: str, options: Sequence[str] = ()) -> None:
        listed = [option if option.replace("-", "").isalnum() else quote(option) for option in options[:_MOST_LISTED]]
        choices = f" ({', '.join(listed)}{', …' if options[_MOST_LISTED:] else ''})" if options else ""
        super().__init__(f"{doubt}: pass --{setting.replace('_', '-')}{choices}.")
        self.doubt, self.setting, self.options = doubt, setting, tuple(options)

    def __reduce__(self) -> tuple[Any, ...]:
        return TableError, self.args


class ColumnQuestionError(QuestionError):
    """What the column `header` holds must be said. `options` are its likeliest meanings."""

    def __init__(self, doubt: str, header: str, options: Sequence[str]) -> None:
        super().__init__(doubt, "columns", options)
        others = f" Other answers: {', '.join(options[1:])}." if options[1:] else ""
        self.header = header
        self.args = (f"{doubt}: pass --column {shlex.quote(f'{header.strip()}={options[0]}')}.{others}",)


class SiteError(FsoError):
    """A named site cannot be found, kept or opened."""


class NoSuchSiteError(SiteError):
    """No site has that name."""


class DownloadError(FsoError):
    """An airport is not known, or its reports cannot be fetched."""


class NetworkError(FsoError):
    """A network's file cannot be used. `problems` has one sentence for each bad row.

    If it `can_skip` them, the other rows can still be judged.
    """

    def __init__(self, message: str, problems: Sequence[str] = (), can_skip: bool = False) -> None:
        lead = f"{message} Mend them, or pass --skip-bad-rows to judge the others." if can_skip else message
        super().__init__("\n  ".join([lead, *problems]))
        self.message, self.problems, self.can_skip = message, tuple(problems), can_skip


class NowcastError(FsoError):
    """A record is too short or too coarse to forecast from."""


class UnderwaterError(FsoError):
    """An underwater link cannot be simulated or predicted as asked."""


class AirError(FsoError):
    """An air-quality record cannot be forecast or separated."""


class ModelError(FsoError):
    """A stored model is missing, damaged or in a newer format."""


class RunError(FsoError):
    """A run cannot be made, found or opened."""


class MissingExtraError(FsoError):
    """A library of an optional extra is not installed."""


def quote(value: object, limit: int = 40) -> str:
    """A user's value for a message: quoted, on one line, and short."""
    text = str(value)
    return repr(text if len(text) <= limit else text[:limit] + "…")


def quote_first(values: Sequence[object], count: int) -> str:
    return ", ".join(map(quote, values[:count])) + (", …" if values[count:] else "")


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A suggestion to append to a message, or nothing if no known word is close."""
    close = get_close_matches(word.lower(), list(known), n=1)
    return f" Did you mean {close[0]}?" if close else ""
