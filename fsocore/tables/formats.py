"""Delimited text as a grid of cells, with the header found below any title."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from numpy import bool_
from numpy.typing import NDArray

from fsocore.core.errors import NoTableError, TableError
from fsocore.core.quantities import squash
from fsocore.tables.files import decode
from fsocore.tables.limits import check_columns, check_line_lengths, check_shape, line_ends
from fsocore.tables.unpack import SEPARATORS

SEARCH_ROWS = 150
KnowsHeader = Callable[[str], bool]
_NUMBER_START = re.compile(r"\s*[-+−]?[.,]?\d")

_HEAD_CHARS = 120_000  # under the csv module's limit for one cell
# A row runs on only through a short quoted cell, so that a stray quote in a title cannot swallow the header.
_HEAD_ROW = re.compile(r"""(?:(?<![^\r\n,;\t|])"[^"]{0,120}"|[^\r\n])*+(?:\r\n?|\n|$)""")
_MOST_LACKING = 10_000_000
_FILLED = re.compile(rb"\S")
_BLOCK_BYTES = 1 << 22


class Grid(NamedTuple):
    """The cells, empty rows included. `points_are_decimal` where 1.500 cannot mean 1500."""

    cells: pa.Table
    first_line: int
    has_extra_cells: NDArray[bool_] | None = None
    points_are_decimal: bool = True


class Header(NamedTuple):
    """`fit` ranks candidates; the data start at row `end`."""

    fit: tuple[int, ...]
    names: list[str]
    end: int


def find_header(rows: Sequence[Sequence[str]], knows: KnowsHeader) -> Header:
    """The row with the most known names, joined to a row of units beneath it if there is one."""
    best = Header((0, 0, 0, 0), [], 0)
    check_columns(max(map(len, rows), default=0))
    for index, row in enumerate(rows[:SEARCH_ROWS]):
        # Once a header is in hand, a data row that happens to say "rain" must not displace it.
        if best.fit[0] and any(map(_NUMBER_START.match, row)):
            continue
        names = [" ".join(cell.split()) for cell in row]
        below = [cells for cells in rows[index + 1 : index + 20] if any(cell.strip() for cell in cells)]
        fit = (
            sum(map(knows, filter(None, names))),
            sum(bool(name) and not _NUMBER_START.match(name) for name in names),
            all(len(cells) <= len(row) for cells in below),
            not any(map(_NUMBER_START.match, names)),
        )
        if fit[:2] > best.fit[:2] and any(names):
            best = Header(fit, names, index + 1)
    if best.names and best.end < len(rows) and _holds_units(best.names, rows[best.end], knows):
        units = [*rows[best.end], *[""] * len(best.names)]
        names = [_with_unit(name, unit, knows) for name, unit in zip(best.names, units, strict=False)]
        best = Header(best.fit, names, best.end + 1)
    return best._replace(names=unique_names(best.names))


def _holds_units(names: list[str], row: Sequence[str], knows: KnowsHeader) -> bool:
    if any(map(_NUMBER_START.match, row)):
        return False
    # A capital M alone marks a missing value, not metres.
    units = (unit if unit.strip() != "M" else "" for unit in row)
    return any(squash(unit) and knows(name + unit) for name, unit in zip(names, units, strict=False))


def _with_unit(name: str, unit: str, knows: KnowsHeader) -> str:
    unit = unit.strip(" ()[]")
    is_new = squash(unit) and not (squash(name).endswith(squash(unit)) and knows(name))
    return f"{name} ({unit})" if is_new else name


def unique_names(names: list[str]) -> list[str]:
    seen: Counter[str] = Counter()
    unique = []
    for name in names:
        seen[name] += 1
        # Trailing spaces keep a repeated name distinct, yet still recognised as the same quantity.
        unique.append(name + " " * (seen[name] - 1))
    return unique


def read_delimited(data: bytes, knows: KnowsHeader) -> Grid:
    check_line_lengths(data)
    text = decode(data)
    head = [row[0] for row in islice(_HEAD_ROW.finditer(text, 0, _HEAD_CHARS), SEARCH_ROWS + 20)]
    headers = {sep: find_header([split_row(line, sep) for line in head], knows) for sep in SEPARATORS}
    separator = max(headers, key=lambda sep: headers[sep].fit)
    header = headers[separator]
    encoded, start = text.encode(), len("".join(head[: header.end]).encode())
    del text
    width, line_count = len(header.names), line_ends(encoded) - line_ends(encoded, start)
    check_shape(line_count, width)
    if not _FILLED.search(encoded, start):
        raise NoTableError("It has no rows of data.")
    if not width:
        raise NoTableError("It has no header. Put a row of column names above the data.")

    width = _usual_width([split_row(line, separator) for line in head[header.end : -1]], header.names)
    cells, uneven = _even_rows(pa.py_buffer(encoded)[start:], separator, width)
    has_extra_cells = np.zeros(len(cells) + len(uneven), bool)
    if uneven:
        cells = _put_back(cells, uneven, separator, has_extra_cells)
    if line_count + (not encoded.endswith((b"\n", b"\r"))) > len(cells):
        _refuse_open_quote(cells, separator, header.end + 1)
    kept = header.names[:width]
    for surplus in cells.columns[len(kept) :]:
        has_extra_cells |= ~is_blank(surplus)
    return Grid(cells.select(range(len(kept))).rename_columns(kept), header.end + 1, has_extra_cells, separator == ",")


def _even_rows(body: pa.Buffer, separator: str, width: int) -> tuple[pa.Table, dict[int, str]]:
    """The rows that have this many cells, and each of the others by its place."""
    names, uneven, lacking = list(map(str, range(width))), dict[int, str](), 0

    def set_aside(row: pa.csv.InvalidRow) -> str:
        nonlocal lacking
        uneven[row.number - 1] = row.text
        lacking += max(width - row.actual_columns, 0)
        return "skip" if lacking <= _MOST_LACKING else "error"

    def parsed(on_uneven: Callable[[pa.csv.InvalidRow], str] | None) -> pa.Table:
        return pa.csv.read_csv(
            pa.BufferReader(body),
            # Only on one thread does Arrow number the rows that it sets aside.
            pa.csv.ReadOptions(column_names=names, use_threads=not on_uneven, block_size=_BLOCK_BYTES),
            pa.csv.ParseOptions(
                delimiter=separator, newlines_in_values=True, ignore_empty_lines=False, invalid_row_handler=on_uneven
            ),
            pa.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
        )

    with suppress(pa.ArrowInvalid):
        return parsed(None), {}
    try:
        return parsed(set_aside), uneven
    except pa.ArrowInvalid as error:
        if lacking > _MOST_LACKING:
            raise TableError(
                f"Its header has {width:,} columns, and its rows lack over {_MOST_LACKING:,} of those cells. "
                "Remove the columns that are not used."
            ) from error
        # Every line is short, so only a quoted cell can have outgrown a block.
        raise TableError('One of its lines opens a quote (") that it does not close. Remove it.') from error


def _usual_width(rows: list[list[str]], names: list[str]) -> int:
    """The header's, unless either it or every row ends in spare separators."""
    widths = {len(row) for row in rows if row}
    if len(widths) != 1 or any(cell.strip() for row in rows for cell in row[len(names) :]):
        return len(names)
    [width] = widths
    return len(names) if any(name.strip() for name in names[width:]) else width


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


def is_blank(column: pa.ChunkedArray) -> NDArray[np.bool_]:
    if column.type != pa.large_string():
        return np.asarray(pc.is_null(column), bool)
    return np.asarray(pc.or_(pc.equal(column, ""), pc.utf8_is_space(column)), bool)
