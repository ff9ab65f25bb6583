"""Telling an archive's format by its content."""

import numpy as np
import pandas as pd

from fsocore.errors import TableError
from fsocore.physics.arrays import Flags
from fsocore.tables.header import squash
from fsocore.tables.read import Table, first_lines, read_lines, read_table
from fsocore.weather.archives import noaa
from fsocore.weather.archives.any_table import open_meteo_site, read_any_table, recognise_widely
from fsocore.weather.archives.epw import holds_epw, read_epw
from fsocore.weather.archives.layout import Answers, Layout
from fsocore.weather.archives.metar_lines import holds_metar_lines, read_metar_lines

# Formats with no header: what tells each, and what reads it.
_OF_LINES = (
    (holds_epw, read_epw),
    (noaa.holds_isd_lines, noaa.read_isd_lines),
    (holds_metar_lines, read_metar_lines),
)
_NAMES_VISIBILITY = r"\s*((hourly)?vis(ib(ility)?)?|vsby|mor)([_ (\[]+[a-z]+[)\]]?)?\s*"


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
