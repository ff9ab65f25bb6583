"""Spreadsheets: the sheet whose header fits best."""

import io
import zipfile

import pyarrow as pa
from python_calamine import CalamineSheet, CalamineWorkbook

from fsocore.errors import TableError, quote
from fsocore.tables.grid import Grid
from fsocore.tables.header import SEARCH_ROWS, KnowsHeader, find_header
from fsocore.tables.limits import check_bytes, check_shape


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
        raise TableError("It has no rows of data.")
    columns = [pa.array(list(map(_text, column)), pa.large_string()) for column in zip(*rows, strict=True)]
    return Grid(pa.table(columns, names=header.names), header.end + 1, points_are_decimal=False)


def workbook_lines(data: bytes, count: int | None = None) -> list[str]:
    """The longest sheet's rows, with their cells joined by tabs."""
    sheet = max(_sheets(data).values(), key=lambda sheet: sheet.total_height)
    return ["\t".join(map(_text, row)) for row in sheet.to_python(skip_empty_area=False, nrows=count)]


def _sheets(data: bytes) -> dict[str, CalamineSheet]:
    if zipfile.is_zipfile(io.BytesIO(data)):
        archive = zipfile.ZipFile(io.BytesIO(data))
        if not {"[Content_Types].xml", "mimetype", "xl/workbook.xml"} & set(archive.namelist()):
            raise TableError("It is a zip archive. Unzip it, and give the files inside.")
        check_bytes(sum(member.file_size for member in archive.infolist()))
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
    sheets = {name: workbook.get_sheet_by_name(name, load_merged_cells=False) for name in workbook.sheet_names}
    for sheet in sheets.values():
        check_shape(sheet.total_height + 1, sheet.total_width + 1)
    return sheets


def _text(cell: object) -> str:
    if not isinstance(cell, float):
        return str(cell)
    text = repr(cell).removesuffix(".0")
    # A fourth decimal sets a true number apart from text such as 1.500, which may be grouped digits.
    return text + "0" if text[-4:-3] == "." and text[-3:].isdigit() else text
