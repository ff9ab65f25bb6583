"""A column of text as times. Day and month are never swapped on a guess."""

import re
import time
import warnings
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from pandas.tseries.api import guess_datetime_format

from fsocore.errors import QuestionError, quote
from fsocore.quantities import DATE_ORDER

_DAY_S, _MOST_SLIPS = 86_400, 3
_ZONE = r"(:\d\d(?:\.\d+)?)\s*(Z|UTC|GMT|(?:UTC|GMT)?[+-][01]\d(?::?[0-5]\d)?)$"
_YEAR_LAST = r"^(\d{1,2})[./-](\d{1,2})[./-](\d{4}|\d\d)\b"
# Counts that stand for times: least and greatest value, unit and origin.
_COUNTS = ((1e4, 8e4, "D", "1899-12-30"), (1e8, 1.9e9, "s", "unix"), (2.2e11, 4e12, "ms", "unix"))
_BARE = r"(19|20)\d{10}"
_MAX_SPELLINGS = 6


def read_times(cells: "pd.Series[str]", date_order: str | None = None) -> "pd.Series[pd.Timestamp]":
    """Clock times as written, without their zones; NaT where a cell is not a date."""
    texts = cells.str.strip()
    if _has_zones(texts):
        texts = texts.str.replace(_ZONE, r"\1", regex=True)
    if (times := _all_iso(texts)) is not None:
        return times
    texts = texts.str.replace(r"^((?:19|20)\d\d)(0[1-9]|1[0-2])([0-3]\d)([0-2]\d)$", r"\1-\2-\3 \4:00", regex=True)
    if texts.str.contains("[A-SU-Za-z]").any():
        # A zone's abbreviation can mean several zones, so the clock is kept as written.
        texts = (
            texts.str.replace(r" [A-Z]{2,3}T$", "", regex=True)
            .str.title()
            .str.replace("Am", "AM")
            .str.replace("Pm", "PM")
        )
    if texts.str.fullmatch(r"\d+([.,]\d+)?").mean() > 0.5:
        counts = pd.to_numeric(texts.str.replace(",", "."), errors="coerce")
        for least, greatest, unit, origin in _COUNTS:
            if least <= counts.median() <= greatest:
                plausible = counts.where(counts.between(least, greatest))
                return pd.to_datetime(plausible, unit=unit, origin=origin).dt.round("s")  # type: ignore[call-overload,no-any-return]
    texts = _year_first(texts, date_order)
    ends_day = texts.str.contains(r"[ T]24:00")
    if ends_day.any():
        texts = texts.str.replace(r"([ T])24:00", r"\g<1>00:00", regex=True)

    times = pd.Series(pd.NaT, index=texts.index, dtype="datetime64[us]")
    pending = texts[texts.str.contains(r"\d{4}")]
    for _ in range(_MAX_SPELLINGS):
        if not (spelling := _first_spelling(pending)):
            break
        parsed = pd.to_datetime(pending, format=spelling, errors="coerce", utc=True).dt.tz_localize(None)
        times = times.fillna(parsed)
        pending = pending[parsed.isna()]
    return times.mask(ends_day, times + pd.Timedelta(days=1))


def read_offsets(cells: "pd.Series[str]") -> "pd.Series[pd.Timedelta] | None":
    """How far ahead of UTC each time says it is, NaT where it does not say; None if the column has no zones."""
    if not _has_zones(texts := cells.str.strip()):
        return None
    codes, zones = pd.factorize(texts.str.replace(f"^.*?{_ZONE}|^.*$", r"\2", regex=True))
    offsets = [
        pd.Timestamp(f"2000-01-01T00:00{zone.lstrip('UTCGM') or 'Z'}").utcoffset() if zone else None for zone in zones
    ]
    return pd.Series(pd.to_timedelta(pd.Series(offsets, dtype=object)).to_numpy()[codes], index=cells.index)


def _all_iso(texts: "pd.Series[str]") -> "pd.Series[pd.Timestamp] | None":
    """Arrow reads a column of nothing but ISO times, with or without their punctuation, ten times as fast."""
    column = pa.chunked_array(texts)
    if texts[:1].str.fullmatch(_BARE).any() and texts.str.fullmatch(_BARE).all():
        for place, mark in ((10, ":"), (8, " "), (6, "-"), (4, "-")):
            column = pc.binary_replace_slice(column, place, place, mark)
    with suppress(pa.ArrowInvalid):
        column[:100].cast(pa.timestamp("us"))
        return pd.Series(column.cast(pa.timestamp("us")).to_numpy(), index=texts.index)
    return None


def _has_zones(texts: "pd.Series[str]") -> bool:
    return any(map(re.compile(_ZONE).search, texts[:: 1 + len(texts) // 100]))


def _first_spelling(texts: "pd.Series[str]") -> str | None:
    with warnings.catch_warnings(action="ignore"):
        spellings = (guess_datetime_format(text) for text in texts.head(50))
        # A day before its month here could only be a wrong date, read backwards to make it fit.
        return next((s for s in spellings if s and "%d" in s and "%m" not in s.partition("%d")[2]), None)


def _year_first(texts: "pd.Series[str]", date_order: str | None) -> "pd.Series[str]":
    """Respell dates such as 31/01/2024, in the order that the whole column shows."""
    year_last = texts[texts.str.match(_YEAR_LAST)]
    if year_last.empty:
        return texts
    if date_order:
        day_first = DATE_ORDER.check(date_order) == "day-first"
    else:
        first, second, last = (
            year_last.str.replace(_YEAR_LAST + ".*", part, regex=True).astype(int) for part in (r"\1", r"\2", r"\3")
        )
        if last.max() <= 31 and last.nunique() > max(first.nunique(), second.nunique(), 2):
            doubt = f"Dates such as {quote(year_last.iloc[0])} seem to start with the year. Write it in full, or if not"
            raise QuestionError(doubt, DATE_ORDER.name, DATE_ORDER.options)
        day_first = bool((first > 12).any())
        if day_first == (second > 12).any() and (first != second).any():
            example = year_last[first != second].iloc[0]
            raise QuestionError(
                f"Dates such as {quote(example)} could be day first or month first", DATE_ORDER.name, DATE_ORDER.options
            )
    # Two-digit years turn over at 1969, as in POSIX.
    texts = texts.str.replace(r"^(\d{1,2}[./-]\d{1,2}[./-])(69|[7-9]\d)\b", r"\1_19\2", regex=True)
    texts = texts.str.replace(r"^(\d{1,2}[./-]\d{1,2}[./-])(\d\d)\b", r"\1_20\2", regex=True).str.replace("_", "")
    return texts.str.replace(_YEAR_LAST, r"\3-\2-\1" if day_first else r"\3-\1-\2", regex=True)


def misdated_at_end(times_s: NDArray[np.int64]) -> int:
    """How many of these rising times are slips at the end: in the future, or a few that lie a month past the rest.

    One from the last day is no slip, however long the silence before it.
    """
    now_s = time.time()
    end = int(times_s.searchsorted(now_s + _DAY_S))
    end = end if end > len(times_s) / 2 else len(times_s)
    leaps = np.flatnonzero(np.diff(times_s[:end]) > 30 * _DAY_S) + 1
    leaps = leaps[(leaps >= end - _MOST_SLIPS) & (leaps > end / 2)]
    is_live = abs(now_s - times_s[end - 1]) <= _DAY_S
    return len(times_s) - (end if is_live or not len(leaps) else int(leaps[0]))
