"""What a format's reader finds in a file before its rows are read as weather: columns, clock and devices."""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import timedelta, timezone
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fsocore.core.arrays import Flags, Floats
from fsocore.core.notes import Note
from fsocore.core.quantities import squash
from fsocore.physics.conditions import Causes
from fsocore.tables.columns import read_numbers
from fsocore.tables.importing import Answers
from fsocore.tables.read import Table, is_text, text_of
from fsocore.weather.airports import distance_km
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


# Stations are moved about their airfields, and archives round their positions.
_SAME_SITE_KM = 5.0


@dataclass(frozen=True)
class Station:
    """`code` is as the file writes it, and `icao` as its METARs do. Any part may be unknown."""

    code: str = ""
    icao: str = ""
    name: str = ""
    place: tuple[float, float] | None = None
    elevation_m: float | None = None

    @classmethod
    def of(cls, code: str, icao: str, name: str, latitude: str, longitude: str, elevation: str) -> Self:
        """From cells as they were written. What is not a likely number stays unknown."""
        place, elevation_m = None, None
        with suppress(ValueError):
            north, east = (float(degrees.replace(",", ".")) for degrees in (latitude, longitude))
            place = (north, east) if abs(north) <= 90 and abs(east) <= 180 and (north or east) else None
        with suppress(ValueError):
            metres = float(elevation.replace(",", "."))
            elevation_m = metres if -500 < metres < 9000 else None
        return cls(code.strip(), icao, name.strip(), place, elevation_m)

    @property
    def label(self) -> str:
        return self.code or self.icao or (f"{self.place[0]:g} {self.place[1]:g}" if self.place else "")

    @property
    def aliases(self) -> set[str]:
        return aliases_of(self.code) | aliases_of(self.icao)

    def differs_from(self, other: "Station") -> bool:
        if self.aliases and other.aliases and not self.aliases & other.aliases:
            return True
        if not self.place or not other.place or self.place == other.place:
            return False
        return bool(distance_km(*self.place, *other.place) > _SAME_SITE_KM)


def aliases_of(code: str) -> set[str]:
    """The forms in which archives write one station's code, also after a spreadsheet drops its leading zeros."""
    code = code.strip().upper()
    if re.fullmatch(r"[A\d]?\d{9,10}", code):
        air_force, navy = code.zfill(11)[:6], code[-5:]
        return {air_force.lstrip("0"), f"WBAN {navy}"} - {"999999", "WBAN 99999"}
    if re.fullmatch(r"[A-Z]{2}W\d{8}", code):
        return {f"WBAN {code[-5:]}"}
    code = re.sub(r"^[A-Z]{2}I0000(?=[A-Z]{4}$)", "", code)
    return {code[1:] if re.fullmatch(r"K[A-Z0-9]{3}", code) else code.lstrip("0") or code} - {""}


@dataclass
class Layout:
    """`times` are clock times, `offsets` ahead of UTC where the format says so.

    `not_reports` marks rows to skip, under each reason. `also_read` says what other columns were taken as.
    `conventions` and `ceiling_m` are given where the format tells them without a METAR. Unless a format
    `says_thick_fog`, its word for fog includes mist, or comes apart from its visibility. In a table that
    is no provider's own, the reader `asks_by_name` about columns of rain. `listed` are stations that the file
    describes.
    """

    format: str
    table: Table
    times: "pd.Series[pd.Timestamp]"
    offsets: "pd.Series[pd.Timedelta] | timedelta | None" = None
    clock: str = "the file's own clock"
    zone: str = ""
    kind: Kind = "observed"
    columns: dict[str, Column] = field(default_factory=dict)
    causes: Causes | None = None
    shows_dust: bool | None = None
    conventions: NDArray[np.intp] | int = 0
    ceiling_m: Floats | None = None
    stations: "pd.Series[str] | str" = ""
    names: "pd.Series[str] | str" = ""
    latitudes: "pd.Series[str] | str" = ""
    longitudes: "pd.Series[str] | str" = ""
    elevations: "pd.Series[str] | str" = ""
    not_reports: dict[Note, Flags] = field(default_factory=dict)
    notes: list[Note] = field(default_factory=list)
    also_read: dict[str, str] = field(default_factory=dict)
    says_thick_fog: bool = True
    asks_by_name: bool = False
    listed: list[Station] = field(default_factory=list)

    def use(self, quantity: str, header: str | None, unit: str = "") -> Self:
        if header is not None:
            self.columns[quantity] = Column(header, quantity, UNITS[quantity][unit] if unit else None)
        return self

    def add(self, quantity: str, cells: Any, unit: str = "", source: str | None = None) -> Self:
        """A column that the reader has made, in place of the `source` that was written."""
        self.table = replace(self.table, cells=self.table.cells.assign(**{quantity: cells}))
        self.use(quantity, quantity, unit)
        self.columns[quantity] = replace(self.columns[quantity], source=source or getattr(cells, "name", None) or "")
        return self

    def respell(self, quantity: str, meanings: Mapping[float, float]) -> None:
        """A provider's codes, such as one for no reading, which means NaN."""
        header = self.columns[quantity].header
        cells = self.table.cells[header]
        for code, value in meanings.items():
            if is_text(cells):
                cells = cells.mask(
                    cells.str.fullmatch(rf" *{code}([.,]0*)? *"), "" if np.isnan(value) else f"{value:g}"
                )
            else:
                cells = cells.mask(cells == code, value)
        self.table.cells[header] = cells

    def locate(self) -> Self:
        self.latitudes = labels_named(self.table, "latitude", "lat", "latitudey")
        self.longitudes = labels_named(self.table, "longitude", "lon", "long", "longitudex")
        self.elevations = labels_named(self.table, "elevation", "elevationm")
        return self

    def on_standard_time(self, hours_ahead: str) -> None:
        if re.fullmatch(r"[-+]?1?\d([.,]\d+)?", hours_ahead.strip()):
            self.offsets = timedelta(minutes=round(60 * float(hours_ahead.replace(",", "."))))
            self.zone = str(timezone(self.offsets))


# What makes a layout of a table, given the lines at the top of its file.
Reader = Callable[[Table, list[str], Answers], Layout]


def header_named(table: Table, *names: str) -> str | None:
    """The header for the first of these names that the table has, in any case or punctuation."""
    headers = {squash(str(header)): str(header) for header in reversed(table.cells.columns)}
    return next((headers[squash(name)] for name in names if squash(name) in headers), None)


def cells_named(table: Table, *names: str) -> "pd.Series[str]":
    """Empty cells if the table has none of these columns."""
    header = header_named(table, *names)
    return pd.Series("", index=table.cells.index, dtype="str") if header is None else text_of(table.cells[header])


def labels_named(table: Table, *names: str) -> "pd.Series[str] | str":
    return cells_named(table, *names) if header_named(table, *names) is not None else ""


def numbers_named(table: Table, answers: Answers, *names: str) -> Floats:
    header = header_named(table, *names)
    return np.full(len(table), np.nan) if header is None else read_numbers(table, header, answers.decimal)[0]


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
    if candidates.empty or not len(dated := np.flatnonzero(times.notna())):
        return None
    sample = np.random.default_rng(0).choice(dated, _SAMPLE_ROWS)
    with_few_values = [
        cells
        for header, cells in candidates.items()
        if 1 < cells.iloc[sample].nunique() <= _MOST_DEVICES and not _PART_OF_CLOCK.fullmatch(squash(str(header)))
    ]
    if not with_few_values:
        return None
    seconds = times.to_numpy().astype("datetime64[s]").view(np.int64)
    order = dated[np.argsort(seconds[dated], kind="stable")]
    for cells in with_few_values:
        if _take_turns(pd.factorize(cells, use_na_sentinel=False)[0][order], seconds[order]):
            return text_of(cells)
    return None


def _take_turns(labels: np.ndarray, seconds: np.ndarray) -> bool:
    counts = np.bincount(labels)
    main = [label for label in np.argsort(-counts)[:_MOST_DEVICES] if counts[label] >= _LEAST_ROWS]
    if len(main) < 2:
        return False
    for label in main:
        rows = np.flatnonzero(labels == label)
        steps = np.diff(seconds[rows])
        usual = np.median(steps)
        is_steady = np.abs(steps - usual) <= _STEP_WITHIN * usual
        # A value that comes once a day, such as a flag, leaves a hole in the others' rows. A second device does not.
        across_others = is_steady[np.diff(rows) > 1]
        if not usual or not len(across_others) or min(is_steady.mean(), across_others.mean()) < _ON_ITS_STEP:
            return False
    is_last = labels == main[-1]
    return bool(np.mean(~is_last[1:][is_last[:-1]]) > 0.5)
