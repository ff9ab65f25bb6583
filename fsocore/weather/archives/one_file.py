"""One archive file as usable reports, parted by station."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fsocore.errors import QuestionError, TableError, quote
from fsocore.physics.arrays import Flags, Floats
from fsocore.physics.conditions import ANY_RAIN, Cause, Conditions
from fsocore.tables.header import squash
from fsocore.tables.numbers import is_missing, read_numbers
from fsocore.weather.archives.clock import in_utc
from fsocore.weather.archives.layout import Answers, Layout
from fsocore.weather.archives.stations import Station, stations_in
from fsocore.weather.archives.visibility_unit import settle_unit
from fsocore.weather.columns import Column
from fsocore.weather.metar import Metar
from fsocore.weather.record import Kind, Seconds, Skipped
from fsocore.weather.rows import SNOW_UP_TO_C, read_column, weather_rows
from fsocore.weather.units import UNITS

_YEARS = ("1900", "2100")
_LINES_KEPT = 5
_WIND_DIRECTION = re.compile("drct|(hourly)?winddir(ection)?(10m|10s)?(deg|degrees)?")
_HEAVY_RAIN_MM_H = 7.6


@dataclass(frozen=True, eq=False)
class Reports:
    """Rows of one file and one station, in the file's order."""

    file: str
    station: Station
    times_s: Seconds
    conditions: Conditions
    is_upper_bound: Flags
    is_correction: Flags
    extras: dict[str, Floats]
    lines: tuple[int, ...]


@dataclass(frozen=True)
class FileReading:
    name: str
    format: str
    kind: Kind
    is_utc: bool
    clock: str
    zone: str
    shows_dust: bool
    reports: list[Reports]
    skipped: list[Skipped]
    notes: list[str]


def read_reports(layout: Layout, answers: Answers, is_only_file: bool) -> FileReading:
    table = layout.table
    _settle_visibility(layout, answers, is_only_file)
    rows = weather_rows(table, layout.columns, answers.decimal, needed=["visibility_km"])
    times, is_utc = in_utc(layout, rows.metars, answers.time_zone)
    stamps = times.to_numpy()
    is_dated = (stamps >= np.datetime64(_YEARS[0])) & (stamps < np.datetime64(_YEARS[1]))
    reasons = layout.not_reports | {"the time is missing or is not a date": ~is_dated}
    usable, skipped = np.ones(len(table), bool), []
    for reason, places in (
        {why: np.flatnonzero(flags) for why, flags in reasons.items()} | rows.skipped.rows()
    ).items():
        if len(places := places[usable[places]]):
            skipped.append(Skipped(table.name, reason, len(places), _first_lines(layout, places)))
            usable[places] = False

    conditions = rows.conditions
    if layout.causes is not None:
        conditions.causes[:] |= layout.causes
    if layout.hourly_mm is not None:
        _add_hourly_totals(conditions, layout.hourly_mm)
    is_bound = rows.is_upper_bound | (conditions.visibility_km == 0)
    is_correction = rows.metars.is_correction if rows.metars else np.zeros(len(table), bool)
    times_s = stamps.astype("datetime64[s]").astype(np.int64)
    reports, extras = [], _extras(layout, rows.metars, answers)
    for station, places in stations_in(layout, rows.metars, is_dated):
        places = places[usable[places]]
        own: Any = slice(None) if len(places) == len(table) else places
        parts = times_s[own], conditions.take(own), is_bound[own], is_correction[own]
        reports.append(
            Reports(
                table.name, station, *parts, {name: extras[name][own] for name in extras}, _first_lines(layout, places)
            )
        )
    left_out = [(text, count) for text, count in rows.notes.counts().items() if text.startswith(_bearing(layout))]
    notes = [*layout.notes, *(f"In {count:,} of the rows, {text}." for text, count in left_out)]
    facts = layout.format, layout.kind, is_utc, layout.clock, layout.zone, _shows_dust(layout)
    return FileReading(table.name, *facts, reports, skipped, notes)


def _settle_visibility(layout: Layout, answers: Answers, is_only_file: bool) -> None:
    if layout.visibility is None:
        return
    (header, stated), has_metars = layout.visibility, "metar" in layout.columns
    conversion = UNITS["visibility_km"].get(stated or answers.visibility_unit or "")
    written, _ = read_column(layout.table, Column(header, "visibility_km", conversion), answers.decimal)
    if not has_metars and np.isnan(written).all() and is_only_file:
        state = "is empty" if is_missing(layout.table.cells[header]).all() else "holds no numbers"
        raise TableError(f"It has no visibility: column {quote(header)} {state}. Use a station that reports it.")
    try:
        unit, note = settle_unit(header, written, stated, answers.visibility_unit, is_only_file)
    except QuestionError:
        if has_metars and is_missing(layout.table.cells[layout.columns["metar"].header]).mean() < 0.1:
            return
        raise
    layout.use("visibility_km", header, unit)
    layout.notes += [note] * bool(note)


def _extras(layout: Layout, metars: Metar | None, answers: Answers) -> dict[str, Floats]:
    found = {name: getattr(metars, name) for name in ("wind_direction_deg", "trend_visibility_km") if metars}
    for header in layout.table.cells.columns if not metars else ():
        if _WIND_DIRECTION.fullmatch(squash(header)):
            degrees = read_numbers(layout.table, header, answers.decimal or "point")[0] * (10 if "10s" in header else 1)
            found.setdefault("wind_direction_deg", np.where((degrees >= 0) & (degrees <= 360), degrees, np.nan))
    return {name: values for name, values in found.items() if not np.isnan(values).all()}


def _bearing(layout: Layout) -> tuple[str, ...]:
    """Headers of the columns whose unreadable cells could hide a loss."""
    bearing = ("rain_mm_h", "snow_mm_h", "precipitation_mm_h", "dust_mg_m3")
    return tuple(column.header for name, column in layout.columns.items() if name in bearing)


def _first_lines(layout: Layout, places: NDArray[np.intp]) -> tuple[int, ...]:
    return tuple(layout.table.lines[places[:_LINES_KEPT]].tolist())


def _add_hourly_totals(conditions: Conditions, total_mm: Floats) -> None:
    """An hour's total is its mean rate, so a reported intensity is the better guide until the total is heavy too.

    Snow is only named: its visibility says more about its loss than a gauge does.
    """
    is_named = conditions.has(ANY_RAIN | Cause.SNOW)
    is_snow = np.where(is_named, conditions.has(Cause.SNOW), conditions.temperature_c <= SNOW_UP_TO_C)
    is_rain = ~is_snow & (total_mm > np.where(is_named, _HEAVY_RAIN_MM_H, 0))
    conditions.causes[is_snow & (total_mm > 0)] |= int(Cause.SNOW)
    conditions.causes[is_rain] |= int(Cause.RAIN)
    conditions.rain_mm_h[is_rain] = total_mm[is_rain]


def _shows_dust(layout: Layout) -> bool:
    if layout.shows_dust is not None:
        return layout.shows_dust
    telling = [
        layout.columns[name].header for name in ("metar", "cause", "wmo_ww", "dust_mg_m3") if name in layout.columns
    ]
    return any(
        not is_missing(layout.table.cells[header][:: 1 + len(layout.table) // 50_000]).all() for header in telling
    )
