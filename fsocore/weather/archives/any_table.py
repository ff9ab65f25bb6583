"""Tables whose headers say what they hold, such as IEM's, Open-Meteo's and loggers'."""

import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from datetime import timedelta
from itertools import pairwise

import numpy as np
import pandas as pd

from fsocore.core.errors import QuestionError, TableError
from fsocore.core.notes import Note
from fsocore.core.quantities import squash
from fsocore.tables.columns import is_missing
from fsocore.tables.formats import split_row
from fsocore.tables.importing import TIME, Answers, Import
from fsocore.tables.read import Table, is_text, text_of
from fsocore.tables.times import FoundTimes, find_times, named_times, read_offsets, read_times
from fsocore.weather.archives.layout import UTC, Layout, device_labels, header_named, labels_named, numbers_named
from fsocore.weather.archives.metar_lines import UNDATED
from fsocore.weather.columns import TOTAL, UNITS, Column, recognise
from fsocore.weather.mapping import VISIBILITY, could_add_loss, find_columns, require_visibility
from fsocore.weather.metar import REPORT_START

# The surest first.
_STATION_HEADERS = (
    "climateid|icao(id|code)?|wmo(id)?|stid|fmisid|numposte?|dscode",
    "(station|stn|site|location|airport|sensor)s?(id|code|no|nr|number)",
    ".*station|stn|site|location|airport|origin",
    "(station|site|location|airport)?name|city|town|place",
)
_SAMPLE_ROWS, _PREAMBLE_LINES = 100, 10


def read_any_table(table: Table, first_lines: list[str], step: Import) -> Layout:
    layout, answers = mapped_layout("table", table, step), step.answers
    if site := open_meteo_site(first_lines):
        _as_open_meteo(layout, site, step)
    elif header_named(table, "climateid") and header_named(table, "visibilityflag"):
        layout.format, layout.clock, layout.says_thick_fog = "Environment Canada", "local standard time", False
        if (header := header_named(table, "precipamountmm")) not in answers.columns and TOTAL not in layout.columns:
            layout.use(TOTAL, header, "hourmm")
    elif logger := [line for line in first_lines[:_PREAMBLE_LINES] if squash(line).startswith("toa5")]:
        _as_toa5(layout, logger[0], answers)
    elif header_named(table, "valid", "validutc") and header_named(table, "station"):
        layout.format, layout.clock = "IEM", "UTC, which IEM gives unless asked otherwise"
        layout.also_read |= {own: "Cloud layer" for own in step.rows if re.fullmatch(r"sky[cl]\d", own.lower())}
    layout.asks_by_name = layout.format in ("table", "TOA5")
    if layout.format == "table" and "metar" not in layout.columns:
        tell_devices_apart(layout, step)
    return layout


def mapped_layout(
    format: str,
    table: Table,
    step: Import,
    usual: Mapping[str, str] = {},
    usual_times: Callable[[], FoundTimes] | None = None,
    by_name: bool = True,
) -> Layout:
    """`usual` has the meanings that the format gives. Its other columns may be known `by_name`."""
    step.format = format
    columns = find_columns(table, step, usual, by_name)
    if "metar" not in columns and not usual and (header := _metar_header(table, step)):
        columns["metar"] = Column(header, "metar")
        step.take([header], "metar")
    require_visibility(table, step, columns)
    found = step.chosen_times(table) or (usual_times() if usual_times else _times(table, step, columns))
    for name in (TIME, "month", "season"):
        if column := columns.pop(name, None):
            del step.taken[column.header]
    step.take(found.headers, TIME)

    layout = Layout(format, table, found.times, columns=columns).locate()
    layout.stations, layout.names = _stations(table, step) if by_name else "", labels_named(table, "stationname")
    is_utc = re.search("utc|gmt|unix|epoch", squash(found.headers[0])) or "%z" in (step.answers.time_format or "")
    layout.offsets = None if step.answers.time_format else read_offsets(table.cells[found.headers[-1]])
    if layout.offsets is None and is_utc:
        layout.offsets = UTC
    if VISIBILITY in columns and re.search(r"(?<![a-z])mor(?![a-z])", columns[VISIBILITY].header.lower()):
        layout.notes.append(Note("header_says_mor"))
    return layout


def _stations(table: Table, step: Import) -> "pd.Series[str] | str":
    for form in _STATION_HEADERS:
        for header in (
            header for header in step.rows if header not in step.taken and re.fullmatch(form, squash(header))
        ):
            if not is_missing(table.cells[header][:: 1 + len(table) // _SAMPLE_ROWS]).all():
                return text_of(table.cells[header])
    return ""


def tell_devices_apart(layout: Layout, step: Import) -> None:
    """Also two at one named station."""
    if isinstance(layout.stations, str) or layout.stations.nunique() == 1:
        free = (header for header in step.rows if header not in step.taken)
        headers = [header for header in free if not (recognise(header) or could_add_loss(header))]
        labels = device_labels(layout.table.cells[headers], layout.times)
        layout.stations = layout.stations if labels is None else labels


def open_meteo_site(first_lines: list[str]) -> dict[str, str] | None:
    """The two lines about the site that stand above an Open-Meteo table."""
    for names, values in pairwise(first_lines[:_PREAMBLE_LINES]):
        if "utcoffsetseconds" in squash(names):
            return dict(zip(map(squash, preamble_cells(names)), preamble_cells(values), strict=False))
    return None


def preamble_cells(line: str) -> list[str]:
    return [cell.strip() for cell in split_row(line, next((mark for mark in "\t;|" if mark in line), ","))]


def _metar_header(table: Table, step: Import) -> str | None:
    for header, cells in table.cells[:: 1 + len(table) // _SAMPLE_ROWS].items():
        texts = [text for text in cells.tolist() if len(text) > 4] if is_text(cells) else []
        is_metar = sum(bool(re.search(REPORT_START, text.upper())) for text in texts) > len(texts) / 2
        if is_metar and header not in step.answers.columns:
            return str(header)
    return None


def _times(table: Table, step: Import, columns: Mapping[str, Column]) -> FoundTimes:
    recognised = {header: recognise(header) for header in step.rows if header not in step.answers.columns}
    quantities = {header: column and column.quantity for header, column in recognised.items()}
    named, date_order = [header for header in quantities if quantities[header] == TIME], step.answers.date_order
    # Looking through every column of a wide archive takes longer than reading it.
    if len(named) == 1 and text_of(table.cells[named[0]][:_SAMPLE_ROWS]).str.contains(r"\d{4}.*\d:\d\d").any():
        times = read_times(table.cells[named[0]], date_order)
        if times[:: 1 + len(times) // 10_007].dt.hour.nunique() > 1:
            return FoundTimes(times, named)
    measured = {column.header for quantity, column in columns.items() if quantity in (*UNITS, "metar")}
    others = [header for header in quantities if quantities[header] not in UNITS and header not in measured]
    if not step.answers.time_format and (found := find_times(replace(table, cells=table.cells[others]), date_order)):
        return found
    if "metar" in columns:
        raise TableError(UNDATED)
    if not others:
        raise TableError("It has no time column. Availability needs the date and time of each row.")
    if len(named) == 1:
        return named_times(table, named, date_order)
    raise QuestionError("It has no column of dates and times that can be read. To name one", "time_column", others)


def _as_open_meteo(layout: Layout, site: dict[str, str], step: Import) -> None:
    table, answers = layout.table, step.answers
    layout.format, layout.kind, layout.shows_dust, layout.says_thick_fog = "Open-Meteo", "model output", False, False
    if "locationid" not in site:
        layout.latitudes, layout.longitudes = site.get("latitude", ""), site.get("longitude", "")
        if layout.offsets is None and re.fullmatch(r"-?\d{1,5}", offset_s := site.get("utcoffsetseconds", "")):
            layout.offsets = timedelta(seconds=int(offset_s))
    # Daily figures may follow, under a header of their own.
    time_header = next(header for header, meaning in step.taken.items() if meaning == TIME)
    starts_block = table.cells[time_header] == time_header
    if VISIBILITY in layout.columns and starts_block.any():
        header = layout.columns[VISIBILITY].header
        is_other = (table.cells[header] != header).astype(float).where(starts_block).ffill() == 1
        layout.not_reports[Note("another_table")] = is_other.to_numpy()
    own = replace(table, cells=table.cells.drop(columns=list(answers.columns)))
    names = ("precipitation", "rain", "showers")
    headers = [found for name in names if (found := header_named(own, f"{name} mm", f"{name} inch"))]
    if headers and TOTAL not in layout.columns:
        total, rain, showers = (
            np.fmax(numbers_named(own, answers, f"{name} mm"), 25.4 * numbers_named(own, answers, f"{name} inch"))
            for name in names
        )
        is_hourly = not layout.times.dt.minute.dropna().diff().any()
        layout.add(
            TOTAL, np.fmax(total, np.nan_to_num(rain) + np.nan_to_num(showers)), "hourmm" if is_hourly else "stepmm"
        )
        layout.also_read |= dict.fromkeys(headers, "Total of rain or snow, in the header's unit")


def _as_toa5(layout: Layout, first_line: str, answers: Answers) -> None:
    layout.format, layout.clock = "TOA5", "the logger's clock"
    layout.stations = "".join(preamble_cells(first_line)[1:2])
    # A logger's codes come from an instrument, whatever the column is called.
    for name in ("wmo_ww", "cause"):
        if not (column := layout.columns.get(name)) or column.header in answers.columns:
            continue
        if pd.to_numeric(layout.table.cells[column.header][:1000], errors="coerce").notna().mean() > 0.5:
            layout.use("wmo_wawa", layout.columns.pop(name).header)
