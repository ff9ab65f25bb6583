"""One archive file, told by its content, as usable reports parted by station."""

import re
import time
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fsocore.core.arrays import Flags, Floats
from fsocore.core.errors import QuestionError, TableError, quote
from fsocore.core.notes import Note
from fsocore.core.quantities import squash
from fsocore.physics.conditions import ANY_RAIN, Cause, Conditions
from fsocore.physics.visibility import resolve
from fsocore.tables.columns import is_missing, read_numbers
from fsocore.tables.read import Table, first_lines, read_lines, read_table
from fsocore.weather.archives import noaa
from fsocore.weather.archives.any_table import (
    holds_metar_lines,
    open_meteo_site,
    read_any_table,
    read_metar_lines,
    recognise_widely,
)
from fsocore.weather.archives.epw import holds_epw, read_epw
from fsocore.weather.archives.layout import Answers, Layout, in_utc
from fsocore.weather.archives.stations import Station, stations_in
from fsocore.weather.checks import CLEAR_DAY_KM
from fsocore.weather.columns import UNITS, Column, settle_unit
from fsocore.weather.metar import Metar
from fsocore.weather.record import DAY_S, Kind, Seconds, Skipped
from fsocore.weather.rows import SNOW_UP_TO_C, WeatherRows, read_column, weather_rows

# Formats with no header: what tells each, and what reads it.
_OF_LINES = (
    (holds_epw, read_epw),
    (noaa.holds_isd_lines, noaa.read_isd_lines),
    (holds_metar_lines, read_metar_lines),
)
_NAMES_VISIBILITY = r"\s*((hourly)?vis(ib(ility)?)?|vsby|mor)([_ (\[]+[a-z]+[)\]]?)?\s*"

_YEARS = ("1900", "2100")
_LINES_KEPT = 5
_WIND_DIRECTION = re.compile("drct|(hourly)?winddir(ection)?(10m|10s)?(deg|degrees)?")
_BEARS_ON_LOSS = ("rain_mm_h", "snow_mm_h", "precipitation_mm_h", "dust_mg_m3")
_FROM_LOGGERS = ("table", "TOA5")
_LEAST_FOG_ROWS, _MOST_GENERATED_SHARE = 3, 0.05


def read_layout(name: str, content: bytes | pd.DataFrame, answers: Answers) -> Layout:
    opening = first_lines(content) if isinstance(content, bytes) else []
    for holds, read in _OF_LINES:
        if isinstance(content, bytes) and holds(opening):
            return read(name, read_lines(content), answers)
    opening = [line for line in opening if squash(line)]
    named = {*noaa.HEADERS, *map(squash, filter(None, (answers.time_column, answers.visibility_column)))}
    if open_meteo_site(opening):
        # Of its several tables, the one with visibility.
        table = read_table(content, lambda header: squash(header).startswith("visibility"), name)
        return read_any_table(table, opening, answers)
    table = read_table(content, lambda header: squash(header) in named or bool(recognise_widely(header)), name)
    layout = noaa.read_noaa_table(table, answers) or read_any_table(table, opening, answers)
    _refuse_other_header(table, layout.times.isna().to_numpy())
    return layout


def _refuse_other_header(table: Table, is_undated: Flags) -> None:
    """Files joined end to end repeat their headers. Under one that differs, the columns would be misread."""
    undated = table.cells[is_undated]
    is_header = np.zeros(len(undated), bool)
    for _, cells in undated.items() if len(undated) else ():
        is_header |= cells.str.fullmatch(_NAMES_VISIBILITY, case=False).to_numpy()
    for row, names in undated[is_header].drop_duplicates().iterrows():
        if any(
            not squash(header).startswith(squash(name.split(",")[0]))
            for header, name in zip(table.cells.columns, names, strict=True)
        ):
            line = table.lines[table.cells.index.get_loc(row)]
            raise TableError(
                f"Line {line} is a second header, with other columns. Give each part as a file of its own."
            )


@dataclass(frozen=True, eq=False)
class Reports:
    """Rows of one file and one station, in the file's order."""

    file: str
    station: Station
    times_s: Seconds
    conditions: Conditions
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
    notes: list[Note]


def read_reports(layout: Layout, answers: Answers, is_only_file: bool) -> FileReading:
    table = layout.table
    _settle_visibility(layout, answers, is_only_file)
    rows = weather_rows(table, layout.columns, answers.decimal, None, ["visibility_km"], layout.format in _FROM_LOGGERS)
    times, is_utc = in_utc(layout, rows.metars, answers.time_zone)
    stamps = times.to_numpy()
    times_s = stamps.astype("datetime64[s]").astype(np.int64)
    is_dated = (stamps >= np.datetime64(_YEARS[0])) & (stamps < np.datetime64(_YEARS[1]))
    reasons = layout.not_reports | {Note("undated"): ~is_dated}
    # A file's own clock can be a day ahead. A file that is mostly in the future is a forecast or a scenario.
    is_future = is_dated & (times_s > time.time() + DAY_S)
    if layout.kind == "observed" and is_future.mean() < 0.5:
        reasons[Note("dated_in_future")] = is_future
    conditions = _completed(layout, rows)
    reasons[Note("fog_without_visibility")] = _settle_fog_codes(layout, rows, ~np.any(list(reasons.values()), axis=0))
    usable, skipped = np.ones(len(table), bool), []
    for reason, places in (
        {why: np.flatnonzero(flags) for why, flags in reasons.items()} | rows.skipped.rows()
    ).items():
        if len(places := places[usable[places]]):
            skipped.append(Skipped(table.name, reason, len(places), _first_lines(layout, places)))
            usable[places] = False

    is_correction = rows.metars.is_correction if rows.metars else np.zeros(len(table), bool)
    reports, extras = [], _extras(layout, rows.metars, answers)
    for station, places in stations_in(layout, rows.metars, is_dated):
        places = places[usable[places]]
        own: Any = slice(None) if len(places) == len(table) else places
        parts = times_s[own], conditions.take(own), is_correction[own]
        reports.append(
            Reports(
                table.name, station, *parts, {name: extras[name][own] for name in extras}, _first_lines(layout, places)
            )
        )
    notes = [*layout.notes, *(note for note in rows.caveats if note.code == "generated_reports")]
    for note, count in rows.notes.counts().items():
        if note.values.get("quantity") in _BEARS_ON_LOSS:
            notes.append(Note("in_some_rows", count=count, fault=note))
    facts = layout.format, layout.kind, is_utc, layout.clock, layout.zone, _shows_dust(layout, rows.metars)
    return FileReading(table.name, *facts, reports, skipped, notes)


def _completed(layout: Layout, rows: WeatherRows) -> Conditions:
    """With what the format knows beside the table's columns."""
    conditions = rows.conditions
    conditions.is_upper_bound[conditions.visibility_km == 0] = True
    conditions.convention[:] = np.where(conditions.convention, conditions.convention, layout.conventions)
    if layout.causes is not None:
        conditions.causes[:] |= layout.causes
    if layout.ceiling_m is not None:
        np.copyto(conditions.ceiling_m, layout.ceiling_m, where=np.isnan(conditions.ceiling_m))
    if layout.hourly_mm is not None:
        _add_hourly_totals(conditions, layout.hourly_mm)
    # A model's code comes apart from its visibility, and Canada's "Fog" includes mist.
    if layout.kind == "model output" or layout.format == "Environment Canada":
        conditions.causes[:] &= ~np.uint16(Cause.UNDER_1_KM)
    return conditions


def _settle_fog_codes(layout: Layout, rows: WeatherRows, is_report: Flags) -> Flags:
    """Where most rows that say fog have no visibility or a clear day's, the code is believed.

    A few such rows are slips. Those of them that have no visibility are returned.
    """
    conditions = rows.conditions
    says_fog = conditions.has(Cause.UNDER_1_KM) & is_report & ~layout.table.has_extra_cells
    is_lost = says_fog & ~(conditions.visibility_km < CLEAR_DAY_KM)
    if (count := int(is_lost.sum())) < max(_LEAST_FOG_ROWS, says_fog.sum() / 2):
        return np.asarray(says_fog & np.isnan(conditions.visibility_km))
    conditions.visibility_km[is_lost], conditions.is_upper_bound[is_lost] = 1.0, True
    rows.skipped.withdraw(is_lost)
    line = int(layout.table.lines[is_lost.argmax()])
    layout.notes.append(Note("fog_by_code", count=count, line=line, file=layout.table.name))
    return np.zeros_like(is_lost)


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
    layout.notes += [note] if note else []


def _extras(layout: Layout, metars: Metar | None, answers: Answers) -> dict[str, Floats]:
    names = "wind_direction_deg", "trend_visibility_km", "runway_range_km", "is_automatic"
    found = {name: getattr(metars, name).astype(float) for name in names if metars}
    for header in layout.table.cells.columns if not metars else ():
        if _WIND_DIRECTION.fullmatch(squash(header)):
            degrees = read_numbers(layout.table, header, answers.decimal or "point")[0] * (10 if "10s" in header else 1)
            found.setdefault("wind_direction_deg", np.where((degrees >= 0) & (degrees <= 360), degrees, np.nan))
    return {name: values for name, values in found.items() if not np.isnan(values).all()}


def _first_lines(layout: Layout, places: NDArray[np.intp]) -> tuple[int, ...]:
    return tuple(layout.table.lines[places[:_LINES_KEPT]].tolist())


def _add_hourly_totals(conditions: Conditions, total_mm: Floats) -> None:
    """An hour's total is its mean rate, so it counts only where it is more than a reported intensity gives.

    Snow is only named: its visibility says more about its loss than a gauge does.
    """
    is_named = conditions.has(ANY_RAIN | Cause.SNOW)
    is_snow = np.where(is_named, conditions.has(Cause.SNOW), conditions.temperature_c <= SNOW_UP_TO_C)
    is_rain = ~is_snow & (total_mm > 0)
    is_rain[is_rain] = total_mm[is_rain] > resolve(conditions.take(is_rain), 1550.0).rain_mm_h
    conditions.causes[is_snow & (total_mm > 0)] |= int(Cause.SNOW)
    conditions.causes[is_rain] |= int(Cause.RAIN)
    conditions.rain_mm_h[is_rain] = total_mm[is_rain]


def _shows_dust(layout: Layout, metars: Metar | None) -> bool:
    if metars and metars.is_generated.mean() > _MOST_GENERATED_SHARE:
        return False
    if layout.shows_dust is not None:
        return layout.shows_dust
    telling = [
        layout.columns[name].header for name in ("metar", "cause", "wmo_ww", "dust_mg_m3") if name in layout.columns
    ]
    return any(
        not is_missing(layout.table.cells[header][:: 1 + len(layout.table) // 50_000]).all() for header in telling
    )
