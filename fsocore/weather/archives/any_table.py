"""Tables whose headers say what they hold, such as IEM's, Open-Meteo's and loggers', and lines of raw METARs."""

import re
from dataclasses import replace
from datetime import timedelta
from itertools import pairwise

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from fsocore.core.errors import QuestionError, TableError, quote
from fsocore.core.notes import Note
from fsocore.core.quantities import squash
from fsocore.tables.columns import is_missing
from fsocore.tables.read import Table, table_of
from fsocore.tables.times import FoundTimes, find_times, read_offsets, read_times
from fsocore.weather.archives.layout import (
    UTC,
    Answers,
    Layout,
    cells_named,
    chosen_header,
    device_labels,
    header_named,
    numbers_named,
)
from fsocore.weather.columns import UNIT_NAMES, UNITS, Column, precedence, recognise, unused_caveats
from fsocore.weather.metar import REPORT_START

# The surest first.
_STATION_HEADERS = (
    "climateid|icao(id|code)?|wmo(id)?|stid|fmisid|numposte?",
    "(station|stn|site|location|airport|sensor)s?(id|code|no|nr|number)",
    ".*station|stn|site|location|airport|origin",
    "(station|site|location|airport)?name|city|town|place",
)
_READ_APART = ("visibility_km", "time", "month", "season")
_OTHER_WORDS = re.compile(r"^(mor|meteorological optical range|visibilit[éeà]|visibilidade?|sichtweite)(?![a-z])", re.I)
_UNIT_AT_END = re.compile(r"[(\[_ ]([^(\[_ ]+)$")
_SAMPLE_ROWS, _PREAMBLE_LINES = 100, 10

UNDATED = (
    "Its METARs have no month or year before them, and those are never guessed. "
    "Put the date before each report, as in '202401311200 METAR EGLL 311200Z …'."
)
_SEPARATORS = r'[,;\t|"]'
_CLOCK = r'(?:[ T,;\t"]+\d\d?[:,;\t]?\d\d(?::\d\d)?Z?\b)?'
_DAY = r"\d{4}[-/.,;\t]\d\d?[-/.,;\t]\d\d?|\d\d?[-/.]\d\d?[-/.]\d\d(?:\d\d)?|\d\d?[- ][A-Za-z]{3}[- ]\d{4}|\d{8}"
_DATE = rf"\d{{12}}(?:\d\d)?Z?|(?:{_DAY}){_CLOCK}"
_LEAD = rf"^(?:\S{{0,8}}[\s,;\"]+)??(?P<time>{_DATE})(?:->|\b|$)"
# A date and what comes before it fit in this many characters.
_LEAD_CHARS = 36


def recognise_widely(header: str) -> Column | None:
    column = recognise(header) or recognise(_OTHER_WORDS.sub("visibility", header))
    return column and replace(column, header=header)


def read_any_table(table: Table, first_lines: list[str], answers: Answers) -> Layout:
    headers = list(map(str, table.cells.columns))
    recognised = sorted(filter(None, map(recognise_widely, headers)), key=precedence)
    columns: dict[str, Column] = {}
    for column in recognised:
        if column.quantity not in _READ_APART and (column.conversion or column.quantity not in UNITS):
            columns.setdefault(column.quantity, column)
    if "metar" not in columns and (header := _metar_header(table)):
        columns["metar"] = Column(header, "metar")
    visibility = _visibility(table, recognised, answers, "metar" in columns)
    times, time_headers = _times(table, recognised, answers, "metar" in columns)

    layout = Layout("table", table, times, columns=columns, visibility=visibility).locate()
    layout.stations, layout.names = _stations(table), cells_named(table, "stationname")
    layout.offsets = read_offsets(table.cells[time_headers[-1]])
    if layout.offsets is None and re.search("utc|gmt|unix|epoch", squash(time_headers[0])):
        layout.offsets = UTC
    if visibility and re.search(r"(?<![a-z])mor(?![a-z])", visibility[0].lower()):
        layout.notes.append(Note("header_says_mor"))
    if site := open_meteo_site(first_lines):
        _as_open_meteo(layout, site, time_headers[0], answers)
    elif header_named(table, "climateid") and header_named(table, "visibilityflag"):
        layout.format, layout.clock = "Environment Canada", "local standard time"
        layout.hourly_mm = numbers_named(table, answers, "precipamountmm")
    elif logger := [line for line in first_lines[:_PREAMBLE_LINES] if squash(line).startswith("toa5")]:
        _as_toa5(layout, logger[0])
    elif header_named(table, "valid", "validutc") and header_named(table, "station"):
        layout.format, layout.clock = "IEM", "UTC, which IEM gives unless asked otherwise"
    if layout.format == "table" and "metar" not in columns:
        known = {*time_headers, *(column.header for column in recognised), *(visibility or ())}
        layout.stations = _with_devices(layout, [header for header in headers if header not in known])
    if layout.hourly_mm is None:
        layout.notes += unused_caveats(headers, layout.columns)
    return layout


def _stations(table: Table) -> "pd.Series[str] | str":
    for form in _STATION_HEADERS:
        for header in (header for header in table.cells.columns if re.fullmatch(form, squash(header))):
            if not is_missing(table.cells[header][:: 1 + len(table) // _SAMPLE_ROWS]).all():
                return table.cells[header]
    return ""


def _with_devices(layout: Layout, headers: list[str]) -> "pd.Series[str] | str":
    """Two devices at one named station are told apart too."""
    if not isinstance(layout.stations, str) and layout.stations.nunique() > 1:
        return layout.stations
    labels = device_labels(layout.table.cells[headers], layout.times)
    return layout.stations if labels is None else labels


def open_meteo_site(first_lines: list[str]) -> dict[str, str] | None:
    """The two lines about the site that stand above an Open-Meteo table."""
    for names, values in pairwise(first_lines[:_PREAMBLE_LINES]):
        if "utcoffsetseconds" in squash(names):
            return dict(zip(map(squash, _preamble(names)), _preamble(values), strict=False))
    return None


def _metar_header(table: Table) -> str | None:
    sample = table.cells[:: 1 + len(table) // _SAMPLE_ROWS]
    for header, cells in sample.items():
        texts = [text for text in cells.tolist() if len(text) > 4]
        if sum(bool(re.search(REPORT_START, text.upper())) for text in texts) > len(texts) / 2:
            return str(header)
    return None


def _visibility(
    table: Table, recognised: list[Column], answers: Answers, has_metars: bool
) -> tuple[str, str | None] | None:
    headers = [column.header for column in recognised if column.quantity == "visibility_km"]
    # One answer serves several files, of which only some may need it.
    if answers.visibility_column and (len(headers) != 1 or header_named(table, answers.visibility_column)):
        headers = [chosen_header(table, answers.visibility_column)]
    if len(headers) > 1:
        headers = [header for header in headers if not is_missing(table.cells[header]).all()] or headers[:1]
    if len(headers) > 1:
        raise QuestionError("Several columns hold visibility", "visibility_column", headers)
    if headers:
        return headers[0], _stated_unit(headers[0])
    if has_metars:
        return None
    known = {column.header for column in recognised}
    others = [str(header) for header in table.cells.columns if header not in known]
    if not others:
        raise TableError("It has no visibility column. Availability needs visibility, or METARs.")
    raise QuestionError("It has no visibility column. If it has one under another name", "visibility_column", others)


def _stated_unit(header: str) -> str | None:
    column, ending = recognise_widely(header), _UNIT_AT_END.search(header.strip())
    conversion = column.conversion if column and column.quantity == "visibility_km" else None
    conversion = conversion or UNITS["visibility_km"].get(squash(ending[1]) if ending else "")
    return next((unit for unit in UNIT_NAMES if UNITS["visibility_km"][unit] == conversion), None)


def _times(table: Table, recognised: list[Column], answers: Answers, has_metars: bool) -> FoundTimes:
    if answers.time_column:
        header = chosen_header(table, answers.time_column)
        if (times := read_times(table.cells[header], answers.date_order)).isna().all():
            raise TableError(f"Column {quote(header)} does not hold dates.")
        return FoundTimes(times, [header])
    named = [column.header for column in recognised if column.quantity == "time"]
    # Looking through every column of a wide archive takes longer than reading it.
    if len(named) == 1 and table.cells[named[0]][:_SAMPLE_ROWS].str.contains(r"\d{4}.*\d:\d\d").any():
        times = read_times(table.cells[named[0]], answers.date_order)
        if times[:: 1 + len(times) // 10_007].dt.hour.nunique() > 1:
            return FoundTimes(times, named)
    numbers = {column.header for column in recognised if column.quantity in (*UNITS, "metar")}
    others = [str(header) for header in table.cells.columns if header not in numbers]
    if found := find_times(replace(table, cells=table.cells[others]), answers.date_order):
        return found
    if has_metars:
        raise TableError(UNDATED)
    if not others:
        raise TableError("It has no time column. Availability needs the date and time of each row.")
    raise QuestionError("It has no column of dates and times that can be read. To name one", "time_column", others)


def _preamble(line: str) -> list[str]:
    separator = next((mark for mark in "\t;|" if mark in line), ",")
    return [cell.strip(' "') for cell in line.split(separator)]


def _as_open_meteo(layout: Layout, site: dict[str, str], time_header: str, answers: Answers) -> None:
    table = layout.table
    layout.format, layout.kind, layout.shows_dust = "Open-Meteo", "model output", False
    if "locationid" not in site:
        layout.latitudes, layout.longitudes = site.get("latitude", ""), site.get("longitude", "")
        if layout.offsets is None and re.fullmatch(r"-?\d{1,5}", offset_s := site.get("utcoffsetseconds", "")):
            layout.offsets = timedelta(seconds=int(offset_s))
    # Daily figures may follow, under a header of their own.
    starts_block = table.cells[time_header] == time_header
    if layout.visibility and starts_block.any():
        header = layout.visibility[0]
        is_other = (table.cells[header] != header).astype(float).where(starts_block).ffill() == 1
        layout.not_reports[Note("another_table")] = is_other.to_numpy()
    if not layout.times.dt.minute.dropna().diff().any():
        total, rain, showers = (
            np.fmax(numbers_named(table, answers, f"{name} mm"), 25.4 * numbers_named(table, answers, f"{name} inch"))
            for name in ("precipitation", "rain", "showers")
        )
        layout.hourly_mm = np.fmax(total, np.nan_to_num(rain) + np.nan_to_num(showers))


def _as_toa5(layout: Layout, first_line: str) -> None:
    layout.format, layout.clock = "TOA5", "the logger's clock"
    layout.stations = "".join(_preamble(first_line)[1:2])
    # A logger's codes come from an instrument, whatever the column is called.
    for name in ("wmo_ww", "cause"):
        column = layout.columns.get(name)
        if column and pd.to_numeric(layout.table.cells[column.header][:1000], errors="coerce").notna().mean() > 0.5:
            layout.use("wmo_wawa", layout.columns.pop(name).header)


def holds_metar_lines(first_lines: list[str]) -> bool:
    """Reports with no header above them that names a column."""
    for line in first_lines:
        if re.search(REPORT_START, line.upper()):
            return True
        cells = re.split(_SEPARATORS, line)
        if not line.startswith("#") and sum(map(bool, cells)) > 1 and any(map(recognise, cells)):
            break
    return False


def read_metar_lines(name: str, lines: "pd.Series[str]", answers: Answers) -> Layout:
    cells = _split_dates(lines)
    if (cells["time"] == "").all():
        raise TableError(UNDATED)
    table = table_of(name, _join_wrapped(cells))
    dates = table.cells["time"]
    if dates.str.contains(_SEPARATORS).any():
        dates = dates.str.replace(r"^(\d{4})\D(\d+)\D(\d+)\D+(\d+)\D(\d+)", r"\1-\2-\3 \4:\5", regex=True)
        dates = dates.str.replace(f"{_SEPARATORS}+", " ", regex=True)
    layout = Layout("METAR lines", table, read_times(dates, answers.date_order), clock="UTC")
    return layout.use("metar", "metar")


def _split_dates(lines: "pd.Series[str]") -> pd.DataFrame:
    texts = pa.array(lines)
    # Nearly every archive starts each line with the same twelve digits, which need no search.
    if pc.all(pc.match_substring_regex(texts, r"^\d{12} [^,;\t|\"]*$")).as_py():
        times, reports = pc.utf8_slice_codeunits(texts, 0, 12), pc.utf8_slice_codeunits(texts, 13)
    else:
        found = pc.extract_regex(pc.utf8_slice_codeunits(texts, 0, _LEAD_CHARS), _LEAD)
        times = pc.fill_null(pc.struct_field(found, "time"), "")
        reports = pc.replace_substring_regex(texts, _LEAD, " ", max_replacements=1)
        reports = pc.replace_substring_regex(reports, _SEPARATORS, " ")
    return pd.DataFrame({"time": times.to_pandas(), "metar": reports.to_pandas()}).set_index(lines.index)


def _join_wrapped(cells: pd.DataFrame) -> pd.DataFrame:
    """A line with no date continues the one above if that is only a date, or if it is code and no new report."""
    is_undated, reports = cells["time"] == "", cells["metar"]
    if not is_undated.any():
        return cells
    follows_date = (~is_undated & (reports.str.strip() == "")).shift(fill_value=False)
    continues = is_undated & (follows_date | ~reports.str.contains(f"{REPORT_START}|[a-z#]"))
    continues.iloc[0] = False
    starts = (~continues).to_numpy().nonzero()[0]
    pieces = pa.LargeListArray.from_arrays([*starts, len(cells)], pa.chunked_array(reports).combine_chunks())
    joined = pc.binary_join(pieces, pa.scalar(" ", pa.large_string()))
    return cells.iloc[starts].assign(metar=joined.to_pandas().array)
