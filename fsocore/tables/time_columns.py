"""Finding when each row of a table was taken: in one column, a date and a clock, or a column for each part."""

import re
from typing import NamedTuple

import pandas as pd

from fsocore.tables.header import squash
from fsocore.tables.numbers import is_missing
from fsocore.tables.read import Table
from fsocore.tables.times import read_times

_TIME_NAME = re.compile(r"(local|utc|unix)?(date|time|valid$|epoch|elapsed|datum|zeit|fecha)")
_CLOCK = r"(\d{1,2})(?::(\d\d)(:\d\d(?:\.\d+)?)?|\.(\d\d)\.(\d\d))(\s*[aApP][mM])?"
_NUMBER = r"[-+]?\d*[.,]?\d*([eE][-+]?\d+)?"
_PARTS = ("year", "month", "day", "hour", "minute", "second")
_SAMPLE_ROWS = 200
_LIKELY_YEARS = (1975, 2060)


class FoundTimes(NamedTuple):
    times: "pd.Series[pd.Timestamp]"
    headers: list[str]


def find_times(table: Table, date_order: str | None = None) -> FoundTimes | None:
    samples = {str(header): _sample(cells) for header, cells in table.cells.items()}
    part_headers = {squash(header): header for header in samples if squash(header) in _PARTS}
    for header in sorted(samples, key=lambda header: not is_time_name(header)):
        if _holds_dates(samples[header], is_time_name(header)):
            times, used = read_times(table.cells[header], date_order), [header]
            if (times.dropna() == times.dropna().dt.normalize()).all():
                return _with_clock(table, times, used, samples, part_headers)
            return FoundTimes(times, used)
    if part_headers.keys() >= set(_PARTS[:3]):
        parts = {part: pd.to_numeric(table.cells[header], errors="coerce") for part, header in part_headers.items()}
        times = pd.to_datetime(pd.DataFrame(parts), errors="coerce")
        return FoundTimes(times, list(part_headers.values())) if times.notna().any() else None
    return None


def is_time_name(header: str) -> bool:
    return bool(_TIME_NAME.match(squash(header)))


def _sample(cells: "pd.Series[str]") -> "pd.Series[str]":
    spread = cells[:: 1 + len(cells) // _SAMPLE_ROWS]
    return spread[~is_missing(spread)].str.strip()


def _holds_dates(sample: "pd.Series[str]", is_named_so: bool) -> bool:
    if sample.empty:
        return False
    if sample.str.fullmatch(_NUMBER).mean() > 0.5:
        # Seconds since a logger's start pass through the range of spreadsheet dates, but do not stay in it.
        return is_named_so and bool(read_times(sample).dt.year.between(*_LIKELY_YEARS).mean() > 0.95)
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
            clock = table.cells[header].str.strip().str.replace(r"^(\d+)\.(\d\d)\.", r"\1:\2:", regex=True)
            return FoundTimes(dates + (read_times("2000-01-01 " + clock) - pd.Timestamp("2000")), [*used, header])
    if header := part_headers.get("hour", ""):
        hours = pd.to_numeric(table.cells[header], errors="coerce")
        return FoundTimes(dates + pd.to_timedelta(hours.where(hours.between(0, 24)), "h"), [*used, header])
    return FoundTimes(dates, used)
