"""What a format's reader finds in a file before its rows are read as weather: columns, clock and devices."""

import re
from dataclasses import dataclass, field, replace
from datetime import timedelta
from functools import cache
from typing import Any, Self
from zoneinfo import available_timezones

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fsocore.core.arrays import Flags, Floats
from fsocore.core.errors import TableError, ValueRangeError, did_you_mean, quote
from fsocore.core.notes import Note
from fsocore.core.quantities import DATE_ORDER, DECIMAL, VISIBILITY_UNIT, squash
from fsocore.physics.conditions import Causes
from fsocore.tables.columns import read_numbers
from fsocore.tables.read import Table
from fsocore.weather.columns import UNITS, Column
from fsocore.weather.metar import Metar, minute_of_month
from fsocore.weather.record import Kind

UTC = timedelta(0)

_ZONES_SPAN_MIN = 14 * 60
_ZONE_STEP_MIN = 15
_LEAST_SHARE = 0.05

_MOST_DEVICES, _SAMPLE_ROWS, _LEAST_ROWS = 12, 1000, 10
_ON_ITS_STEP, _STEP_WITHIN = 0.7, 0.1
# These take turns in a regular way too.
_PART_OF_CLOCK = re.compile(r"(h|hh|hr|hour|m|mi|mm|mn|min|minute|sec|second|time|day|weekday)s?(ofday|utc|local)?")


@cache
def time_zones() -> list[str]:
    return sorted(available_timezones())


@dataclass(frozen=True)
class Answers:
    """What the user settles where a file reads in more than one way."""

    visibility_unit: str | None = None
    visibility_column: str | None = None
    time_column: str | None = None
    station: str | None = None
    time_zone: str | None = None
    date_order: str | None = None
    decimal: str | None = None

    def __post_init__(self) -> None:
        for choice in (VISIBILITY_UNIT, DATE_ORDER, DECIMAL):
            if (value := getattr(self, choice.name)) is not None:
                object.__setattr__(self, choice.name, choice.check(value))
        if self.time_zone is not None:
            zones = {zone.lower(): zone for zone in time_zones()}
            if not (zone := zones.get(self.time_zone.strip().lower())):
                raise ValueRangeError(
                    f"time_zone is {quote(self.time_zone)}. Allowed: UTC, or a name such as Europe/Paris."
                    + did_you_mean(self.time_zone, zones)
                )
            object.__setattr__(self, "time_zone", zone)


@dataclass
class Layout:
    """`times` are clock times, `offsets` ahead of UTC where the format says so.

    `visibility` holds the column as written and the unit that the file states for it, if any.
    `not_reports` marks rows to skip, under each reason. `hourly_mm` is precipitation over an hour.
    `conventions` and `ceiling_m` are given where the format tells them without a METAR.
    """

    format: str
    table: Table
    times: "pd.Series[pd.Timestamp]"
    offsets: "pd.Series[pd.Timedelta] | timedelta | None" = None
    clock: str = "the file's own clock"
    zone: str = ""
    kind: Kind = "observed"
    columns: dict[str, Column] = field(default_factory=dict)
    visibility: tuple[str, str | None] | None = None
    causes: Causes | None = None
    shows_dust: bool | None = None
    hourly_mm: Floats | None = None
    conventions: NDArray[np.intp] | int = 0
    ceiling_m: Floats | None = None
    stations: "pd.Series[str] | str" = ""
    names: "pd.Series[str] | str" = ""
    latitudes: "pd.Series[str] | str" = ""
    longitudes: "pd.Series[str] | str" = ""
    elevations: "pd.Series[str] | str" = ""
    not_reports: dict[Note, Flags] = field(default_factory=dict)
    notes: list[Note] = field(default_factory=list)

    def use(self, quantity: str, header: str | None, unit: str = "") -> Self:
        if header is not None:
            self.columns[quantity] = Column(header, quantity, UNITS[quantity][unit] if unit else None)
        return self

    def add(self, quantity: str, cells: Any, unit: str = "") -> Self:
        """A column that the reader has made, in place of one that was written."""
        self.table = replace(self.table, cells=self.table.cells.assign(**{quantity: cells}))
        return self.use(quantity, quantity, unit)

    def locate(self) -> Self:
        self.latitudes = cells_named(self.table, "latitude", "lat", "latitudey")
        self.longitudes = cells_named(self.table, "longitude", "lon", "long", "longitudex")
        self.elevations = cells_named(self.table, "elevation", "elevationm")
        return self


def header_named(table: Table, *names: str) -> str | None:
    """The header for the first of these names that the table has, in any case or punctuation."""
    headers = {squash(str(header)): str(header) for header in reversed(table.cells.columns)}
    return next((headers[squash(name)] for name in names if squash(name) in headers), None)


def cells_named(table: Table, *names: str) -> "pd.Series[str]":
    """Empty cells if the table has none of these columns."""
    header = header_named(table, *names)
    return pd.Series("", index=table.cells.index, dtype="str") if header is None else table.cells[header]


def numbers_named(table: Table, answers: Answers, *names: str) -> Floats:
    header = header_named(table, *names)
    return np.full(len(table), np.nan) if header is None else read_numbers(table, header, answers.decimal)[0]


def chosen_header(table: Table, name: str) -> str:
    if (header := name if name in table.cells.columns else header_named(table, name)) is None:
        raise TableError(f"It has no column {quote(name)}. It has {', '.join(map(quote, table.cells.columns[:30]))}.")
    return header


def in_utc(layout: Layout, metars: Metar | None, zone: str | None) -> "tuple[pd.Series[pd.Timestamp], bool]":
    """The times, and whether they are UTC. If not, they are as written."""
    times, offsets = layout.times, layout.offsets
    if metars and (times.dropna() == times.dropna().dt.normalize()).all():
        # Only dates were given, so each report's own time group has the rest.
        is_that_day = metars.minute_of_month // 1440 == times.dt.day - 1
        return times + pd.to_timedelta(np.where(is_that_day, metars.minute_of_month % 1440, np.nan), "min"), True
    if isinstance(offsets, timedelta):
        return times - offsets, True
    if offsets is not None:
        return times - offsets.fillna(offsets.mode().min()), True
    if metars and (minutes := _ahead_of_reports(times, metars)) is not None:
        return times - minutes.astype("timedelta64[m]"), True
    if zone and layout.clock != "UTC":
        return _from_zone(times, zone, layout.clock == "local standard time"), True
    return times, layout.clock.startswith("UTC")


def _ahead_of_reports(times: "pd.Series[pd.Timestamp]", metars: Metar) -> Floats | None:
    """A METAR's own time group is UTC. Daylight saving gives a clock two common differences from it."""
    ahead = minute_of_month(times) - metars.minute_of_month
    is_zone = (np.abs(ahead) <= _ZONES_SPAN_MIN) & (ahead % _ZONE_STEP_MIN == 0)
    values, counts = np.unique(ahead[is_zone], return_counts=True)
    if counts.sum() <= np.isfinite(ahead).sum() / 2:
        return None
    common = values[counts >= _LEAST_SHARE * counts.sum()]
    if len(common) < 2:
        return np.full(len(times), values[counts.argmax()])
    known = pd.Series(np.where(np.isin(ahead, common), ahead, np.nan)).iloc[np.argsort(times.to_numpy(), kind="stable")]
    return np.asarray(known.ffill().bfill().sort_index())


def _from_zone(times: "pd.Series[pd.Timestamp]", zone: str, is_standard: bool) -> "pd.Series[pd.Timestamp]":
    if is_standard:
        year = int(times.dt.year.max()) if times.notna().any() else 2000
        offsets = (pd.Timestamp(year, month, 1, 12, tz=zone).utcoffset() or timedelta(0) for month in (1, 7))
        return times - min(offsets)
    placed = times.dt.tz_localize(zone, ambiguous=np.zeros(len(times), bool), nonexistent=timedelta(hours=1))
    return placed.dt.tz_convert(None)


def device_labels(candidates: pd.DataFrame, times: "pd.Series[pd.Timestamp]") -> "pd.Series[str] | None":
    """Each device reports at a steady step of its own, in between the reports of the others."""
    dated = np.flatnonzero(times.notna())
    if not len(dated) or candidates.empty:
        return None
    seconds = times.to_numpy().astype("datetime64[s]").astype(np.int64)
    order = dated[np.argsort(seconds[dated], kind="stable")]
    sample = np.random.default_rng(0).choice(dated, _SAMPLE_ROWS)
    for header, cells in candidates.items():
        is_few = 1 < cells.iloc[sample].nunique() <= _MOST_DEVICES and not _PART_OF_CLOCK.fullmatch(squash(str(header)))
        if is_few and _take_turns(pd.factorize(cells)[0][order], seconds[order]):
            return cells
    return None


def _take_turns(labels: np.ndarray, seconds: np.ndarray) -> bool:
    counts = np.bincount(labels)
    main = [label for label in np.argsort(-counts)[:_MOST_DEVICES] if counts[label] >= _LEAST_ROWS]
    if len(main) < 2:
        return False
    for label in main:
        steps = np.diff(seconds[labels == label])
        usual = np.median(steps)
        if not usual or np.mean(np.abs(steps - usual) <= _STEP_WITHIN * usual) < _ON_ITS_STEP:
            return False
    is_last = labels == main[-1]
    return bool(np.mean(~is_last[1:][is_last[:-1]]) > 0.5)
