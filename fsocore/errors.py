"""Errors for bad input. Each message names the value and the mend."""

from collections.abc import Iterable
from difflib import get_close_matches


class FsoError(Exception):
    """Base of every error that a user can mend."""


class ValueRangeError(FsoError):
    """A value is not a number, is out of range, or is not one of the choices."""


class LinkError(FsoError):
    """A link's settings or its file cannot be used."""


class MetarError(FsoError):
    """A METAR gives no usable visibility."""


class TableError(FsoError):
    """A table cannot be read or written."""


class ModelError(FsoError):
    """A stored model is missing, damaged or in a newer format."""


class RunError(FsoError):
    """A run cannot be made, found or opened."""


def quote(value: object, limit: int = 40) -> str:
    """A user's value for a message: quoted, on one line, and short."""
    text = str(value)
    return repr(text if len(text) <= limit else text[:limit] + "…")


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A suggestion to append to a message, or nothing if no known word is close."""
    close = get_close_matches(word.lower(), list(known), n=1)
    return f" Did you mean {close[0]}?" if close else ""
