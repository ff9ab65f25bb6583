"""Lines of raw METARs, each with its date, and the five-minute reports of US automatic stations."""

import re
from dataclasses import replace

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from fsocore.core.errors import TableError
from fsocore.tables.importing import TIME, Answers
from fsocore.tables.read import Table, table_of
from fsocore.tables.times import read_times
from fsocore.weather.archives.layout import (
    Layout,
)
from fsocore.weather.columns import recognise
from fsocore.weather.metar import REPORT_START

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
# NOAA's set 6401: three codes for the station, the local time, the line's length, the time again, and the report.
_FIVE_MINUTE = r'"?\d{5}\w{4} +\w{3}(?P<time>\d{12})\d{3}.*?5-MIN (?P<metar>.*)'


def holds_metar_lines(first_lines: list[str]) -> bool:
    """Reports with no header above them that names a column."""
    for line in first_lines:
        if re.search(REPORT_START, line.upper()):
            return True
        cells = re.split(_SEPARATORS, line)
        if not line.startswith("#") and sum(map(bool, cells)) > 1 and any(map(recognise, cells)):
            break
    return False


def metar_table(name: str, lines: "pd.Series[str]") -> Table:
    cells = _split_dates(lines)
    if (cells["time"] == "").all():
        raise TableError(UNDATED)
    return table_of(name, _join_wrapped(cells))


def holds_five_minute_lines(first_lines: list[str]) -> bool:
    return any(map(re.compile(_FIVE_MINUTE).match, first_lines))


def five_minute_table(name: str, lines: "pd.Series[str]") -> Table:
    found = pc.extract_regex(pa.chunked_array(lines), _FIVE_MINUTE)
    cells = {part: pc.fill_null(pc.struct_field(found, part), "").to_pandas() for part in ("time", "metar")}
    return table_of(name, pd.DataFrame(cells).set_index(lines.index))


def read_five_minute_lines(table: Table, first_lines: list[str], answers: Answers) -> Layout:
    layout = read_metar_lines(table, first_lines, answers)
    return replace(layout, format="ASOS five-minute", clock="local standard time")


def read_metar_lines(table: Table, first_lines: list[str], answers: Answers) -> Layout:
    dates = table.cells["time"]
    if dates.str.contains(_SEPARATORS).any():
        dates = dates.str.replace(r"^(\d{4})\D(\d+)\D(\d+)\D+(\d+)\D(\d+)", r"\1-\2-\3 \4:\5", regex=True)
        dates = dates.str.replace(f"{_SEPARATORS}+", " ", regex=True)
    layout = Layout("METAR lines", table, read_times(dates, answers.date_order), clock="UTC", also_read={"time": TIME})
    return layout.use("metar", "metar")


def _split_dates(lines: "pd.Series[str]") -> pd.DataFrame:
    texts = pa.chunked_array(lines).combine_chunks()
    # Nearly every archive starts each line with the same twelve digits, which need no search.
    raw = texts.buffers()[2].to_pybytes()
    if not any(mark in raw for mark in b',;\t|"') and pc.all(pc.match_substring_regex(texts, r"^\d{12} ")).as_py():
        parts = pc.binary_slice(texts.view(pa.large_binary()), 0, 12), pc.binary_replace_slice(texts, 0, 13, "")
        times, reports = (part.view(pa.large_string()) for part in parts)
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
