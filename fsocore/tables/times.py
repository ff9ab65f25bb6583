"""When each row of a table was taken, from one column or several. Day and month are never swapped on a guess."""

import re
import time
import warnings
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from pandas.tseries.api import guess_datetime_format

from fsocore.core.errors import QuestionError, TableError, quote
from fsocore.core.quantities import DATE_ORDER, TIME_FORMAT_HELP, squash
from fsocore.tables.columns import is_missing
from fsocore.tables.read import Table, is_text, text_of

_DAY_S, _MOST_SLIPS = 86_400, 3
_ZONE_NAME = r"Z|UTC|GMT|(?:UTC|GMT)?[+-][01]\d(?::?[0-5]\d)?"
_ZONE = rf"(:\d\d(?:\.\d+)?)\s*({_ZONE_NAME})$"
_BLOCK_ROWS, _DATE_CHARS = 1 << 16, 11
_YEAR_LAST = r"^(\d{1,2})[./-](\d{1,2})[./-](\d{4}|\d\d)\b"
# Counts that stand for times: least and greatest value, unit and origin.
_COUNTS = ((1e4, 8e4, "D", "1899-12-30"), (1e8, 1.9e9, "s", "unix"), (2.2e11, 4e12, "ms", "unix"))
_BARE = r"(19|20)\d{10}"
# Digits with little or nothing between them, down to the hour, the minute, the second or the microsecond.
_PACKED = r"^((?:19|20)\d\d)(0[1-9]|1[0-2])([0-3]\d)[_ T-]?([0-2]\d)"
_PACKED_FORMS = ((r"([0-5]\d)([0-5]\d)(?:[_.]\d+)?", r"\5:\6"), (r"([0-5]\d)", r"\5:00"), ("", "00:00"))
_MAX_SPELLINGS = 6

_TIME_NAME = re.compile(
    r"(local|utc|unix)?(date|time|valid$|unix|epoch|elapsed|datum|zeit|fecha|messdatum|yyyymm|aaaamm|itdatetime|createdate)"
)
_CLOCK = r"(\d{1,2})(?::(\d\d)(:\d\d(?:\.\d+)?)?|\.(\d\d)\.(\d\d))(\s*[aApP][mM])?"
_NUMBER = r"[-+]?\d*[.,]?\d*([eE][-+]?\d+)?"
_PARTS = {"year": "yy yyyy yr", "month": "mm mo", "day": "dd dy", "hour": "hh hr", "minute": "mi", "second": "ss"}
_PART_OF_NAME = {name: part for part, others in _PARTS.items() for name in (part, *others.split())}
# These could mean something else, so they count only if their values keep rising or falling.
_COUNTING_NAMES = ("t", "ts", "tsec", "seconds", "secs", "minutes", "hours", "mjd", "jd", "doy", "julianday")
_LEAST_STEPS = 3
_SAMPLE_ROWS = 200
_LIKELY_YEARS = (1975, 2060)


def read_times(
    cells: "pd.Series[Any]", date_order: str | None = None, time_format: str | None = None
) -> "pd.Series[pd.Timestamp]":
    """Clock times as written, without their zones; NaT where a cell is not a date."""
    if cells.dtype.kind == "M":
        return pd.Series(cells.dt.tz_localize(None).dt.as_unit("us"))
    texts = text_of(cells)
    if not time_format and (times := _all_iso(texts)) is not None:
        return times
    if len(texts) > _SAMPLE_ROWS and not texts[:_SAMPLE_ROWS].is_unique:
        codes, distinct = pd.factorize(texts)
        if len(distinct) < len(texts) / 4:  # Dates or clocks alone
            return read_times(pd.Series(distinct), date_order, time_format).take(codes).set_axis(texts.index)
    date_order = date_order or (None if time_format else _order_shown(texts))
    parts = (_by_format(own, time_format) if time_format else _as_spelt(own, date_order) for own in _blocks(texts))
    return pd.concat(parts)


def _blocks(texts: "pd.Series[str]") -> "Iterator[pd.Series[str]]":
    """Every respelling makes a copy, which is small for a block."""
    return (texts.iloc[start : start + _BLOCK_ROWS].str.strip() for start in range(0, len(texts) or 1, _BLOCK_ROWS))


def _as_spelt(texts: "pd.Series[str]", date_order: str | None) -> "pd.Series[pd.Timestamp]":
    if zones := _zones(texts):
        width = len(zones[1][0])
        is_even = all(len(zone) == width for zone in zones[1])
        texts = texts.str[:-width].str.rstrip() if is_even else texts.str.replace(_ZONE, r"\1", regex=True)
    if (times := _all_iso(texts)) is not None:
        return times
    if texts[:_SAMPLE_ROWS].str.fullmatch(r"\d{8,}[.,]0+").any():  # A program took the digits for a number.
        texts = texts.str.replace(r"[.,]0+$", "", regex=True)
    if texts.str.match(_PACKED).any():
        for rest, clock in _PACKED_FORMS:
            texts = texts.str.replace(f"{_PACKED}{rest}Z?$", rf"\1-\2-\3 \4:{clock}", regex=True)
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
    if (times := _all_iso(texts)) is not None:
        return times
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


def _by_format(texts: "pd.Series[str]", time_format: str) -> "pd.Series[pd.Timestamp]":
    """A time with a zone becomes UTC."""

    def parsed(form: str) -> "pd.Series[pd.Timestamp]":
        return pd.to_datetime(texts, format=form, errors="coerce", utc=True).dt.tz_localize(None).dt.as_unit("us")

    try:
        times = parsed(time_format)
        if "%H" in time_format and times.isna().any():
            times = times.fillna(parsed(time_format.replace("%H", "24")) + pd.Timedelta(days=1))
    except (ValueError, re.error) as error:
        raise TableError(f"The time format {quote(time_format)} cannot be used. {TIME_FORMAT_HELP}") from error
    return times


def read_offsets(cells: "pd.Series[Any]") -> "pd.Series[pd.Timedelta] | None":
    """How far ahead of UTC each time says it is, NaT where it does not say; None if the column has no zones."""
    if not is_text(cells):
        is_zoned = isinstance(cells.dtype, pd.DatetimeTZDtype)
        return cells.dt.tz_localize(None) - cells.dt.tz_convert(None) if is_zoned else None
    if not (found := _zones(cells)):
        return None
    codes, zones = found
    offsets = [
        pd.Timestamp(f"2000-01-01T00:00{zone.lstrip('UTCGM') or 'Z'}").utcoffset() if zone else None for zone in zones
    ]
    return pd.Series(pd.to_timedelta(pd.Series(offsets, dtype=object)).to_numpy()[codes], cells.index, copy=False)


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


def _zones(texts: "pd.Series[str]") -> tuple[NDArray[np.intp], list[str]] | None:
    """Each row's place in a list of the zones as written, of which one may be empty. None if no time names one."""
    matches = map(re.compile(_ZONE).search, texts[:: 1 + len(texts) // 100].str.strip())
    if not (example := next((match[2] for match in matches if match), "")):
        return None
    # Most often every row ends in a zone of the same length. A date alone can end as one, in -05.
    codes, zones = pd.factorize(texts.str[-len(example) :])
    if re.fullmatch(r".\d\d", example) or not zones.str.fullmatch(f"(?:{_ZONE_NAME})").all():
        codes, zones = pd.factorize(texts.str.strip().str.replace(f"^.*?{_ZONE}|^.*$", r"\2", regex=True))
    return codes, zones.tolist()


def _first_spelling(texts: "pd.Series[str]") -> str | None:
    with warnings.catch_warnings(action="ignore"):
        spellings = (guess_datetime_format(text) for text in texts.head(50))
        # A day before its month here could only be a wrong date, read backwards to make it fit.
        return next((s for s in spellings if s and "%d" in s and "%m" not in s.partition("%d")[2]), None)


def _order_shown(texts: "pd.Series[str]") -> str | None:
    """Of dates such as 31/01/2024, as the whole column shows it. None if it has none."""
    starts = pd.Series(pd.concat(pd.Series(own.str[:_DATE_CHARS].unique()) for own in _blocks(texts)).unique())
    if (year_last := starts[starts.str.match(_YEAR_LAST)]).empty:
        return None
    first, second, last = (own.astype(int) for _, own in year_last.str.extract(_YEAR_LAST).items())
    if last.max() <= 31 and last.nunique() > max(first.nunique(), second.nunique(), 2):
        example = year_last.iloc[0].split()[0]
        doubt = f"Dates such as {quote(example)} seem to start with the year. Write it in full, or if not"
        raise QuestionError(doubt, DATE_ORDER.name, DATE_ORDER.options)
    day_first = bool((first > 12).any())
    if day_first == (second > 12).any() and (first != second).any():
        doubt = (
            f"Dates such as {quote(year_last[first != second].iloc[0].split()[0])} could be day first or month first"
        )
        raise QuestionError(doubt, DATE_ORDER.name, DATE_ORDER.options)
    return "day-first" if day_first else "month-first"


def _year_first(texts: "pd.Series[str]", date_order: str | None) -> "pd.Series[str]":
    if not date_order or not texts.str.match(_YEAR_LAST).any():
        return texts
    # Two-digit years turn over at 1969, as in POSIX.
    if texts.str.match(r"\d{1,2}[./-]\d{1,2}[./-]\d\d\b").any():
        texts = texts.str.replace(r"^(\d{1,2}[./-]\d{1,2}[./-])(69|[7-9]\d)\b", r"\1_19\2", regex=True)
        texts = texts.str.replace(r"^(\d{1,2}[./-]\d{1,2}[./-])(\d\d)\b", r"\1_20\2", regex=True).str.replace("_", "")
    day_first = DATE_ORDER.check(date_order) == "day-first"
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


class FoundTimes(NamedTuple):
    times: "pd.Series[pd.Timestamp]"
    headers: list[str]


def named_times(
    table: Table, headers: list[str], date_order: str | None = None, time_format: str | None = None
) -> FoundTimes:
    """From the columns that the user has named: one, or such as a date and a clock."""
    first, *others = (table.cells[header] for header in headers)
    found = find_times(replace(table, cells=table.cells[headers]), date_order) if others and not time_format else None
    if found is None or len(found.headers) < len(headers):
        for cells in others:
            first = text_of(first).str.strip() + " " + text_of(cells).str.strip()
        found = FoundTimes(read_times(first, date_order, time_format), headers)
    if found.times.isna().all():
        example, reading = "".join(_sample(first)[:1]), f" with the format {quote(time_format)}" if time_format else ""
        doubt = f"{quote(example)} in {quote(headers[0])} cannot be read as a date and time{reading}"
        raise QuestionError(f"{doubt}. {TIME_FORMAT_HELP[:-1]}", "time_format")
    return found


def find_times(table: Table, date_order: str | None = None) -> FoundTimes | None:
    samples = {str(header): _sample(cells) for header, cells in table.cells.items()}
    part_headers = {_PART_OF_NAME[_bare(header)]: header for header in samples if _bare(header) in _PART_OF_NAME}
    if dated := [header for header, sample in samples.items() if _holds_dates(sample, header)]:
        # Beside the time of each row there may be a date that seldom changes, such as a calibration's.
        header = max(dated, key=lambda header: (samples[header].nunique(), _is_time_name(header)))
        times = read_times(table.cells[header], date_order)
        if (times.dropna() == times.dropna().dt.normalize()).all():
            return _with_clock(table, times, [header], samples, part_headers)
        return FoundTimes(times, [header])
    if part_headers.keys() >= {"year", "month", "day"}:
        parts = {part: pd.to_numeric(table.cells[header], errors="coerce") for part, header in part_headers.items()}
        parts["year"] = parts["year"].mask(parts["year"] < 69, parts["year"] + 2000)
        times = pd.to_datetime(pd.DataFrame(parts), errors="coerce")
        if times.isna().all():
            return None
        used = list(part_headers.values())
        return FoundTimes(times, used) if "hour" in parts else _with_clock(table, times, used, samples, {})
    return None


def find_counter(table: Table) -> tuple[str, bool] | None:
    """A column that tells the rows' order but not their dates, and whether it runs backwards."""
    for header, cells in table.cells.items():
        if _is_time_name(str(header)) or squash(str(header)) in _COUNTING_NAMES:
            sample = _sample(cells)
            steps = _as_numbers(sample).diff().dropna()
            steps = steps[steps != 0]
            if len(steps) > _LEAST_STEPS and max((steps > 0).mean(), (steps < 0).mean()) > 0.95:
                return str(header), bool(steps.median() < 0)
            if len(sample) and sample.str.fullmatch(_CLOCK).mean() > 0.5:
                return str(header), False
    return None


def _bare(header: str) -> str:
    return re.sub("(utc|gmt|lst|local)$", "", squash(header))


def _as_numbers(cells: "pd.Series[str]") -> "pd.Series[float]":
    return pd.to_numeric(cells.str.replace(",", "."), errors="coerce")


def _is_time_name(header: str) -> bool:
    return bool(_TIME_NAME.match(squash(header)))


def _sample(cells: "pd.Series[str]") -> "pd.Series[str]":
    spread = text_of(cells[:: 1 + len(cells) // _SAMPLE_ROWS])
    return spread[~is_missing(spread)].str.strip()


def _holds_dates(sample: "pd.Series[str]", header: str) -> bool:
    if sample.empty:
        return False
    if sample.str.fullmatch(_NUMBER).mean() > 0.5:
        # Seconds since a logger's start pass through the range of spreadsheet dates, but do not stay in it.
        numbers = _as_numbers(sample)
        is_stamp = numbers.min() > 1e8 and (numbers.is_monotonic_increasing or numbers.is_monotonic_decreasing)
        return (_is_time_name(header) or is_stamp) and bool(
            read_times(sample).dt.year.between(*_LIKELY_YEARS).mean() > 0.95
        )
    return any(read_times(sample, order).notna().mean() > 0.5 for order in ("day-first", "month-first"))


def _with_clock(
    table: Table,
    dates: "pd.Series[pd.Timestamp]",
    used: list[str],
    samples: dict[str, "pd.Series[str]"],
    part_headers: dict[str, str],
) -> FoundTimes:
    for header, sample in samples.items():
        if header not in used and len(sample) and sample.str.fullmatch(_CLOCK).mean() > 0.5:
            clock = table.cells[header]
            for half in (name for name, own in samples.items() if len(own) and own.str.fullmatch("(?i)[ap]m").all()):
                clock = clock.str.strip() + " " + table.cells[half].str.strip()
            codes, clocks = pd.factorize(clock)
            distinct = pd.Series(clocks).str.strip().str.replace(r"^(\d+)\.(\d\d)\.", r"\1:\2:", regex=True)
            since_midnight = read_times("2000-01-01 " + distinct) - pd.Timestamp("2000")
            return FoundTimes(dates + since_midnight.to_numpy()[codes], [*used, header])
    for header in (header for header in samples if header not in used and _bare(header) in ("time", "hhmm", "hrmn")):
        hours, minutes = divmod(pd.to_numeric(text_of(table.cells[header]).str.rstrip("Zz"), errors="coerce"), 100)
        if 1 <= hours.max() <= 24 and minutes.max() < 60:
            return FoundTimes(dates + pd.to_timedelta(60 * hours + minutes, "min"), [*used, header])
    if header := part_headers.get("hour", ""):
        hours = pd.to_numeric(table.cells[header], errors="coerce")
        return FoundTimes(dates + pd.to_timedelta(hours.where(hours.between(0, 24)), "h"), [*used, header])
    return FoundTimes(dates, used)
