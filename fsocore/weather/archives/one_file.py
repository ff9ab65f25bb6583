"""One archive file, told by its content, as usable reports parted by station."""

import re
import time
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fsocore.core.arrays import Flags, Floats
from fsocore.core.errors import QuestionError, TableError, quote
from fsocore.core.notes import Note
from fsocore.core.quantities import squash
from fsocore.physics.conditions import Cause, Conditions
from fsocore.tables.columns import is_missing, read_numbers
from fsocore.tables.importing import TIME, Answers, Import
from fsocore.tables.read import Table, first_lines, read_lines, read_table, text_of
from fsocore.weather.archives import metar_lines, noaa, providers
from fsocore.weather.archives.any_table import open_meteo_site, read_any_table
from fsocore.weather.archives.epw import epw_table, holds_epw, read_epw
from fsocore.weather.archives.layout import Layout, Reader, Station, in_utc
from fsocore.weather.archives.stations import stations_in
from fsocore.weather.codes import believe_fog_code, denies_own_fog
from fsocore.weather.columns import recognise
from fsocore.weather.mapping import (
    VISIBILITY,
    WEATHER_FILE,
    chosen_columns,
    passed_over,
    read_visibility,
    require_visibility,
    show_taken,
    with_unit,
)
from fsocore.weather.metar import Metar
from fsocore.weather.record import DAY_S, Kind, Seconds, Skipped
from fsocore.weather.rows import WeatherRows, add_totals, weather_rows

# Formats with no header: what tells each, what cuts its lines into columns, and what reads those.
_OF_LINES = (
    (holds_epw, epw_table, read_epw),
    (noaa.holds_isd_lines, noaa.isd_table, noaa.read_isd_lines),
    (metar_lines.holds_five_minute_lines, metar_lines.five_minute_table, metar_lines.read_five_minute_lines),
    (metar_lines.holds_metar_lines, metar_lines.metar_table, metar_lines.read_metar_lines),
)
_NAMES_VISIBILITY = r"\s*((hourly)?vis(ib(ility)?)?|vsby|mor)([_ (\[]+[a-z]+[)\]]?)?\s*"

_YEARS = ("1900", "2100")
_LINES_KEPT = 5
_WIND_DIRECTION = re.compile("drct|(hourly)?winddir(ection)?(10m|10s)?(deg|degrees)?")
_BEARS_ON_LOSS = ("rain_mm_h", "snow_mm_h", "precipitation_mm_h", "dust_mg_m3")
_FROM_LOGGERS = ("table", "TOA5")
# The columns that say where a row is from, with the part of a layout that each fills.
_WHERE = {"station": "stations", "latitude": "latitudes", "longitude": "longitudes"}
_LEAST_FOG_ROWS, _MOST_GENERATED_SHARE = 3, 0.05


def read_layout(name: str, content: bytes | pd.DataFrame, answers: Answers) -> tuple[Layout, Import]:
    opening = first_lines(content) if isinstance(content, bytes) else []
    table, reader = _table(name, content, opening, answers)
    step = answers.start(table, WEATHER_FILE)
    opening = [line for line in opening if squash(line)]
    if reader:
        layout = _with_choices(table, reader, opening, step)
    else:
        layout = (providers.provider_of(table) or read_any_table)(table, opening, step)
    step.format = layout.format
    for meaning, part in _WHERE.items():
        if column := layout.columns.pop(meaning, None):
            setattr(layout, part, text_of(table.cells[column.header]))
        if not isinstance(cells := getattr(layout, part), str):
            if step.answers.columns.get(cells.name, meaning) == meaning:
                step.take([cells.name], meaning)
            else:
                setattr(layout, part, "")
    show_taken(step, layout.columns)
    step.taken |= {header: own for header, own in layout.also_read.items() if header in step.rows}
    step.taken |= step.answers.columns
    _refuse_other_header(table, layout.times.isna().to_numpy())
    return layout, step


def _table(
    name: str, content: bytes | pd.DataFrame, opening: list[str], answers: Answers
) -> tuple[Table, Reader | None]:
    """With its reader, if it is in a format whose columns must be decoded."""
    for holds, cut, reader in _OF_LINES:
        if isinstance(content, bytes) and holds(opening):
            return cut(name, read_lines(content)), reader
    if open_meteo_site([line for line in opening if squash(line)]):
        # Of its several tables, the one with visibility.
        return read_table(content, lambda header: squash(header).startswith("visibility"), name), None
    chosen = filter(None, (*answers.columns, answers.time_column, answers.visibility_column))
    named = {*noaa.HEADERS, *providers.HEADERS, *map(squash, chosen)}
    table = read_table(content, lambda header: squash(header) in named or bool(recognise(header)), name)
    return table, noaa.reader_of(table)


def _with_choices(table: Table, reader: Reader, opening: list[str], step: Import) -> Layout:
    """The reader sees the columns that the user has chosen as empty, and they then take their own meaning."""
    chosen = {header: table.cells[header] for header, meaning in step.answers.columns.items() if meaning != TIME}
    blank = pd.Series("", table.cells.index[: len(table) if chosen else 0], "str")
    layout = reader(replace(table, cells=table.cells.assign(**dict.fromkeys(chosen, blank))), opening, step.answers)
    layout.table = replace(layout.table, cells=layout.table.cells.assign(**chosen))
    kept = {name: own for name, own in layout.columns.items() if (own.source or own.header) not in chosen}
    layout.columns = kept | chosen_columns(step)
    if found := step.chosen_times(table):
        layout.times = found.times
    require_visibility(table, step, layout.columns)
    return layout


def _refuse_other_header(table: Table, is_undated: Flags) -> None:
    """Files joined end to end repeat their headers. Under one that differs, the columns would be misread."""
    if not is_undated.any():
        return
    undated: pd.DataFrame = table.cells[is_undated].select_dtypes("str")
    is_header = np.zeros(len(undated), bool)
    for _, cells in undated.items():
        is_header |= cells.str.fullmatch(_NAMES_VISIBILITY, case=False).to_numpy()
    for row, names in undated[is_header].drop_duplicates().iterrows():
        if any(
            not squash(header).startswith(squash(name.split(",")[0]))
            for header, name in zip(undated.columns, names, strict=True)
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


def layout_rows(layout: Layout, step: Import, is_only_file: bool) -> WeatherRows:
    _settle_visibility(layout, step, is_only_file)
    table, is_from_logger = layout.table, layout.format in _FROM_LOGGERS
    layout.notes += [*step.notes, *passed_over(table, step, layout.columns, layout.asks_by_name)]
    rows = weather_rows(table, layout.columns, step.answers.decimal, None, [VISIBILITY], is_from_logger)
    return replace(rows, conditions=_completed(layout, rows))


def read_reports(layout: Layout, step: Import, is_only_file: bool) -> FileReading:
    table, answers, rows = layout.table, step.answers, layout_rows(layout, step, is_only_file)
    times, is_utc = in_utc(layout, rows.metars, answers.time_zone or layout.zone)
    stamps = times.to_numpy()
    times_s = stamps.astype("datetime64[s]").view(np.int64)
    is_dated = (stamps >= np.datetime64(_YEARS[0])) & (stamps < np.datetime64(_YEARS[1]))
    reasons = layout.not_reports | {Note("undated"): ~is_dated}
    # A file's own clock can be a day ahead. A file that is mostly in the future is a forecast or a scenario.
    is_future = is_dated & (times_s > time.time() + DAY_S)
    if layout.kind == "observed" and is_future.mean() < 0.5:
        reasons[Note("dated_in_future")] = is_future
    reasons[Note("fog_without_visibility")] = _settle_fog_codes(layout, rows, ~np.any(list(reasons.values()), axis=0))
    usable, skipped = np.ones(len(table), bool), []
    for reason, places in (
        {why: np.flatnonzero(flags) for why, flags in reasons.items()} | rows.skipped.rows()
    ).items():
        if len(places := places[usable[places]]):
            skipped.append(Skipped(table.name, reason, len(places), _first_lines(layout, places)))
            usable[places] = False

    is_correction = rows.metars.is_correction if rows.metars else np.zeros(len(table), bool)
    reports, extras = [], _extras(layout, rows.metars, step)
    for station, places in stations_in(layout, rows.metars, is_dated):
        places = places[usable[places]]
        own: Any = slice(None) if len(places) == len(table) else places
        parts = times_s[own], rows.conditions.take(own), is_correction[own]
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
        conditions = replace(
            conditions, ceiling_m=np.where(np.isnan(conditions.ceiling_m), layout.ceiling_m, conditions.ceiling_m)
        )
    add_totals(rows, layout.times)
    if not layout.says_thick_fog:
        conditions.causes[:] &= ~np.uint16(Cause.UNDER_1_KM)
    return conditions


def _settle_fog_codes(layout: Layout, rows: WeatherRows, is_report: Flags) -> Flags:
    """Where most rows that say fog have no visibility or a clear day's, the code is believed.

    A few such rows are slips. Those of them that have no visibility are returned.
    """
    conditions = rows.conditions
    says_fog = conditions.has(Cause.UNDER_1_KM) & is_report & ~layout.table.has_extra_cells
    is_lost = says_fog & (np.isnan(conditions.visibility_km) | denies_own_fog(conditions))
    if (count := int(is_lost.sum())) < max(_LEAST_FOG_ROWS, says_fog.sum() / 2):
        return np.asarray(says_fog & np.isnan(conditions.visibility_km))
    believe_fog_code(conditions, is_lost)
    rows.skipped.withdraw(is_lost)
    line = int(layout.table.lines[is_lost.argmax()])
    layout.notes.append(Note("fog_by_code", count=count, line=line, file=layout.table.name))
    return np.zeros_like(is_lost)


def _settle_visibility(layout: Layout, step: Import, is_only_file: bool) -> None:
    if VISIBILITY not in layout.columns:
        return
    table, metars = layout.table, layout.columns.get("metar")
    column = read_visibility(table, step, layout.columns.pop(VISIBILITY), layout.asks_by_name and not metars)
    if not metars and is_only_file and column.written and np.isnan(column.written[0]).all():
        state = "is empty" if is_missing(table.cells[column.header]).all() else "holds no numbers"
        raise TableError(f"It has no visibility: column {quote(column.header)} {state}. Use a station that reports it.")
    try:
        layout.columns[VISIBILITY], note = with_unit(table, step, column, is_only_file)
    except QuestionError:
        if metars and is_missing(table.cells[metars.header]).mean() < 0.1:
            del step.taken[column.source or column.header]
            return
        raise
    show_taken(step, {VISIBILITY: layout.columns[VISIBILITY]})
    layout.notes += [note] if note else []


def _extras(layout: Layout, metars: Metar | None, step: Import) -> dict[str, Floats]:
    names = "wind_direction_deg", "trend_visibility_km", "runway_range_km", "is_automatic"
    found = {name: getattr(metars, name).astype(float) for name in names if metars}
    for header in step.rows if not metars else ():
        if header not in step.taken and _WIND_DIRECTION.fullmatch(squash(header)):
            step.take([header], "Wind direction")
            degrees = read_numbers(layout.table, header, step.answers.decimal or "point")[0] * (
                10 if "10s" in header else 1
            )
            found.setdefault("wind_direction_deg", np.where((degrees >= 0) & (degrees <= 360), degrees, np.nan))
    return {name: values for name, values in found.items() if not np.isnan(values).all()}


def _first_lines(layout: Layout, places: NDArray[np.intp]) -> tuple[int, ...]:
    return tuple(layout.table.lines[places[:_LINES_KEPT]].tolist())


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
