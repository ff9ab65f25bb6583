"""What a format's reader finds in a file, before its rows are read as weather."""

from dataclasses import dataclass, field, replace
from datetime import timedelta
from functools import cache
from typing import Any, Self
from zoneinfo import available_timezones

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fsocore.core.notes import Note
from fsocore.errors import TableError, ValueRangeError, did_you_mean, quote
from fsocore.physics.arrays import Flags, Floats
from fsocore.physics.conditions import Causes
from fsocore.quantities import DATE_ORDER, DECIMAL, VISIBILITY_UNIT
from fsocore.tables.header import squash
from fsocore.tables.numbers import read_numbers
from fsocore.tables.read import Table
from fsocore.weather.columns import Column
from fsocore.weather.record import Kind
from fsocore.weather.units import UNITS

UTC = timedelta(0)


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
