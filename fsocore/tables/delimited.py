"""CSV and its kin: any common separator, title rows, and rows of uneven length."""

import csv
import io
import re
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from fsocore.errors import TableError
from fsocore.tables.grid import Grid
from fsocore.tables.header import SEARCH_ROWS, KnowsHeader, find_header
from fsocore.tables.limits import check_shape
from fsocore.tables.text import decode

_SEPARATORS = ",;\t|"
_HEAD_CHARS = 120_000  # under the csv module's limit for one cell
# A row runs on only through a short quoted cell, so that a stray quote in a title cannot swallow the header.
_HEAD_ROW = re.compile(r"""(?:(?<![^\r\n,;\t|])"[^"]{0,120}"|[^\r\n])*+(?:\r\n?|\n|$)""")
_BLOCK_BYTES = 1 << 24


def read_delimited(data: bytes, knows: KnowsHeader) -> Grid:
    text = decode(data)
    head = [row[0] for row in islice(_HEAD_ROW.finditer(text, 0, _HEAD_CHARS), SEARCH_ROWS + 20)]
    headers = {sep: find_header([split_row(line, sep) for line in head], knows) for sep in _SEPARATORS}
    separator = max(headers, key=lambda sep: headers[sep].fit)
    header = headers[separator]
    text = text[sum(map(len, head[: header.end])) :]
    body = text.encode()
    del text
    width = len(header.names)
    line_ends = max(body.count(b"\n"), body.count(b"\r"))
    check_shape(line_ends, width)
    if not body or body.isspace():
        raise TableError("It has no rows of data.")
    if not width:
        raise TableError("It has no header. Put a row of column names above the data.")

    uneven: dict[int, str] = {}

    def set_aside(row: pa.csv.InvalidRow) -> str:
        uneven[row.number - 1] = row.text
        return "skip"

    names = list(map(str, range(width)))
    cells = pa.csv.read_csv(
        pa.BufferReader(body),
        # One thread, because only then does Arrow number the rows that it sets aside.
        pa.csv.ReadOptions(column_names=names, use_threads=False, block_size=_BLOCK_BYTES),
        pa.csv.ParseOptions(
            delimiter=separator, newlines_in_values=True, ignore_empty_lines=False, invalid_row_handler=set_aside
        ),
        pa.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
    )
    has_extra_cells = np.zeros(len(cells) + len(uneven), bool)
    if uneven:
        cells = _put_back(cells, uneven, separator, has_extra_cells)
    if line_ends + (not body.endswith((b"\n", b"\r"))) > len(cells):
        _refuse_open_quote(cells, separator, header.end + 1)
    return Grid(cells.rename_columns(header.names), header.end + 1, has_extra_cells, separator == ",")


def split_row(row: str, separator: str) -> list[str]:
    lines = io.StringIO(row.rstrip("\r\n"), newline="")
    return next(csv.reader(lines, delimiter=separator, skipinitialspace=True), [])


def _put_back(even: pa.Table, uneven: dict[int, str], separator: str, has_extra_cells: np.ndarray) -> pa.Table:
    """Pad short rows, fold a long row's surplus into its last cell, and restore the file's order."""
    width = even.num_columns
    rows = []
    for position, text in uneven.items():
        cells = split_row(text[:_HEAD_CHARS], separator)
        if any(cell.strip() for cell in cells[width:]):
            has_extra_cells[position] = True
            cells[width - 1 :] = [separator.join(cells[width - 1 :])]
        rows.append((cells + [""] * width)[:width])
    mended = pa.table(list(zip(*rows, strict=True)), schema=even.schema)
    was_uneven = np.zeros(len(has_extra_cells), bool)
    was_uneven[list(uneven)] = True
    positions = np.argsort(was_uneven, kind="stable")
    return pa.concat_tables([even, mended]).take(np.argsort(positions))


def _refuse_open_quote(cells: pa.Table, separator: str, first_line: int) -> None:
    """A quote that is never closed hides the rows after it inside one cell."""
    whole_row = rf"[\r\n]([^\r\n]*[{separator}]){{{min(cells.num_columns - 1, 20)}}}"
    for column in cells.columns:
        if (row := pc.index(pc.match_substring_regex(column, whole_row), True).as_py()) >= 0:
            raise TableError(f'Line {first_line + row} opens a quote (") that it does not close. Remove it.')
