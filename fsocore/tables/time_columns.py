"""Finding when each row of a table was taken: in one column, a date and a clock, or a column for each part."""

import re
from typing import NamedTuple

import pandas as pd

from fsocore.tables.header import squash
from fsocore.tables.numbers import is_missing
from fsocore.tables.read import Table
from fsocore.tables.times import read_times

_TIME_NAME = re.compile(
    r"(local|utc|unix)?(date|time|valid$|unix|epoch|elapsed|datum|zeit|fecha|messdatum|yyyymm|aaaamm)"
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


class FoundTimes(NamedTuple):
    times: "pd.Series[pd.Timestamp]"
    headers: list[str]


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
    spread = cells[:: 1 + len(cells) // _SAMPLE_ROWS]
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
            clock = table.cells[header].str.strip().str.replace(r"^(\d+)\.(\d\d)\.", r"\1:\2:", regex=True)
            for half in (name for name, own in samples.items() if len(own) and own.str.fullmatch("(?i)[ap]m").all()):
                clock = clock + " " + table.cells[half].str.strip()
            return FoundTimes(dates + (read_times("2000-01-01 " + clock) - pd.Timestamp("2000")), [*used, header])
    for header in (header for header in samples if header not in used and _bare(header) in ("time", "hhmm", "hrmn")):
        hours, minutes = divmod(pd.to_numeric(table.cells[header].str.rstrip("Zz"), errors="coerce"), 100)
        if 1 <= hours.max() <= 24 and minutes.max() < 60:
            return FoundTimes(dates + pd.to_timedelta(60 * hours + minutes, "min"), [*used, header])
    if header := part_headers.get("hour", ""):
        hours = pd.to_numeric(table.cells[header], errors="coerce")
        return FoundTimes(dates + pd.to_timedelta(hours.where(hours.between(0, 24)), "h"), [*used, header])
    return FoundTimes(dates, used)
