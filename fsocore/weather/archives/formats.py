"""Telling an archive's format by its content."""

import pandas as pd

from fsocore.tables.header import squash
from fsocore.tables.read import first_lines, read_lines, read_table
from fsocore.weather.archives import noaa
from fsocore.weather.archives.any_table import read_any_table, recognise_widely
from fsocore.weather.archives.epw import holds_epw, read_epw
from fsocore.weather.archives.layout import Answers, Layout
from fsocore.weather.archives.metar_lines import holds_metar_lines, read_metar_lines

# Formats with no header: what tells each, and what reads it.
_OF_LINES = (
    (holds_epw, read_epw),
    (noaa.holds_isd_lines, noaa.read_isd_lines),
    (holds_metar_lines, read_metar_lines),
)


def read_layout(name: str, content: bytes | pd.DataFrame, answers: Answers) -> Layout:
    opening = first_lines(content) if isinstance(content, bytes) else []
    for holds, read in _OF_LINES:
        if isinstance(content, bytes) and holds(opening):
            return read(name, read_lines(content), answers)
    named = {*noaa.HEADERS, *map(squash, filter(None, (answers.time_column, answers.visibility_column)))}
    table = read_table(content, lambda header: squash(header) in named or bool(recognise_widely(header)), name)
    opening = [line for line in opening if squash(line)]
    return noaa.read_noaa_table(table, answers) or read_any_table(table, opening, answers)
