"""A spreadsheet as a grid of cells, from the sheet whose header fits best."""

import io
import re
import zipfile
from typing import IO

import pyarrow as pa
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook

from fsocore.core.errors import NoTableError, TableError, quote
from fsocore.tables.formats import SEARCH_ROWS, Grid, KnowsHeader, find_header
from fsocore.tables.limits import MAX_COLUMNS, check_bytes, check_shape
from fsocore.tables.unpack import ZIP

# A sheet is loaded as a whole rectangle, so one far cell can fill the memory. Up to this many cells it cannot.
_ANY_SHEET_CELLS, _LEAST_FILLED = 5_000_000, 0.1
_EXTENT = re.compile(rb'<(?:\w+:)?dimension ref="(?:\w+:)?([A-Z]{1,3})(\d+)"')
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c r="([A-Z]{1,3})(\d+)"[^>/]*><[^/]')
_PIECE_BYTES = 1 << 22
_STRAY = "A sheet has a value {}, far from the rest of its table. Delete that row or column, and save it again."


def read_workbook(data: bytes, knows: KnowsHeader) -> Grid:
    sheets, headers = _sheets(data), {}
    for name, sheet in sheets.items():
        top = sheet.to_python(skip_empty_area=False, nrows=SEARCH_ROWS + 20)
        headers[name] = find_header([list(map(_text, row)) for row in top], knows)
    best = max(headers, key=lambda name: headers[name].fit)
    header = headers[best]
    if header.fit[0] and (twins := [n for n in headers if n != best and headers[n].names == header.names]):
        raise TableError(
            f"Sheets {quote(best)} and {quote(twins[0])} have the same columns. Save each as its own file."
        )
    rows = sheets[best].to_python(skip_empty_area=False)[header.end :]
    if not header.names or not rows:
        raise NoTableError("It has no rows of data.")
    columns = [pa.array(list(map(_text, column)), pa.large_string()) for column in zip(*rows, strict=True)]
    return Grid(pa.table(columns, names=header.names), header.end + 1, points_are_decimal=False)


def workbook_lines(data: bytes, count: int | None = None) -> list[str]:
    """The longest sheet's rows, with their cells joined by tabs."""
    sheet = max(_sheets(data).values(), key=lambda sheet: sheet.total_height)
    return ["\t".join(map(_text, row)) for row in sheet.to_python(skip_empty_area=False, nrows=count)]


def _sheets(data: bytes) -> dict[str, CalamineSheet]:
    if data.startswith(ZIP):
        archive = zipfile.ZipFile(io.BytesIO(data))
        check_bytes(sum(member.file_size for member in archive.infolist()))
        for member in archive.infolist():
            if re.fullmatch(r"xl/worksheets/[^/]+\.xml", member.filename):
                _refuse_stray_cell(archive.open(member), member.file_size)
    workbook, sheets = CalamineWorkbook.from_filelike(io.BytesIO(data)), {}
    for name in workbook.sheet_names:
        try:
            sheet = sheets[name] = workbook.get_sheet_by_name(name, load_merged_cells=False)
        except CalamineError as error:
            if "limit exceeded" in str(error):
                raise TableError(_STRAY.format(f"in {quote(name)}")) from error
            raise
        check_shape(sheet.total_height + 1, sheet.total_width + 1)
    return sheets


def _refuse_stray_cell(sheet: IO[bytes], size: int) -> None:
    """The extent that a sheet declares also covers cells that are only formatted, so a wide one is checked."""
    piece = sheet.read(_PIECE_BYTES)
    # Every cell with a value takes over ten bytes.
    if (extent := _EXTENT.search(piece, 0, 4000)) and not _is_sparse(extent[1], extent[2], size // 10):
        return
    count, rightmost, lowest = 0, (b"A", b"1"), (b"A", b"1")
    while piece:
        if cells := _FILLED_CELL.findall(piece):
            count, lowest = count + len(cells), cells[-1]
            rightmost = max(rightmost, *cells, key=lambda cell: (len(cell[0]), cell[0]))
        piece = piece[-100:] + more if (more := sheet.read(_PIECE_BYTES)) else b""
    if _is_sparse(rightmost[0], lowest[1], count):
        is_too_wide = _column_number(rightmost[0]) > min(MAX_COLUMNS, int(lowest[1]))
        raise TableError(_STRAY.format("in cell " + b"".join(rightmost if is_too_wide else lowest).decode()))


def _is_sparse(last_column: bytes, last_row: bytes, filled: int) -> bool:
    width = _column_number(last_column)
    area = width * int(last_row)
    return filled < _LEAST_FILLED * area and (area > _ANY_SHEET_CELLS or width > MAX_COLUMNS)


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("@")) * 26**place for place, letter in enumerate(reversed(letters)))


def _text(cell: object) -> str:
    if not isinstance(cell, float):
        return str(cell)
    text = repr(cell).removesuffix(".0")
    # A fourth decimal sets a true number apart from text such as 1.500, which may be grouped digits.
    return text + "0" if text[-4:-3] == "." and text[-3:].isdigit() else text
