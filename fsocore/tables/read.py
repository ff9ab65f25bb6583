"""The one table reader: CSV, TSV, xlsx or Parquet, also in a gzip or a zip, told apart by content."""

import gzip
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet
from numpy.typing import NDArray
from python_calamine import CalamineError

from fsocore.core.errors import NoTableError, TableError, quote
from fsocore.jobs.machine import MANY_ROWS, give_memory_back
from fsocore.tables import limits
from fsocore.tables.files import decode
from fsocore.tables.formats import Grid, KnowsHeader, is_blank, read_delimited, unique_names
from fsocore.tables.unpack import PARQUET, WORKBOOKS, members, unpacked
from fsocore.tables.workbooks import read_workbook, workbook_lines

Source: TypeAlias = str | Path | bytes | pd.DataFrame
_FIRST_BYTES, _FIRST_LINES = 1 << 16, 200


@dataclass(frozen=True)
class Table:
    """The cells as they were written, without empty rows. `lines` places each row in the file.

    A column is text, unless it came from Parquet or a DataFrame as numbers or times.
    """

    name: str
    cells: pd.DataFrame
    lines: NDArray[np.intp]
    has_extra_cells: NDArray[np.bool_]
    points_are_decimal: bool

    def __len__(self) -> int:
        return len(self.cells)


def read_table(source: Source, knows_header: KnowsHeader = lambda _: False, name: str = "") -> Table:
    """Read a path, a file's bytes or a DataFrame. `knows_header` helps find the header below a title."""
    name = name or name_of(source)
    with reading(name):
        if isinstance(source, pd.DataFrame):
            return _tidy(name, _frame_grid(source))
        parts = members(name, unpacked(source))
        return _stacked(name, [_tidy(own, _file_grid(data, knows_header)) for own, data in parts])


def _stacked(name: str, parts: list[Table]) -> Table:
    """The files of a zip, one below the other."""
    first = parts[0]
    if len(parts) == 1:
        return replace(first, name=name)
    for part in parts:
        if not part.cells.dtypes.equals(first.cells.dtypes):
            raise TableError(
                f"{quote(first.name)} and {quote(part.name)} have different columns. Unzip it, and give one."
            )
    limits.check_shape(sum(map(len, parts)), first.cells.shape[1])
    lines, has_extra_cells = (
        np.concatenate([getattr(part, own) for part in parts]) for own in ("lines", "has_extra_cells")
    )
    cells = pd.concat([part.cells for part in parts], ignore_index=True)
    return Table(name, cells, lines, has_extra_cells, first.points_are_decimal)


def is_text(cells: "pd.Series[Any]") -> bool:
    return cells.dtype.kind not in "fiuM"


def text_of(cells: "pd.Series[Any]") -> "pd.Series[str]":
    """For a column that is read as words or labels, whatever type its file gave it."""
    if is_text(cells):
        return cells
    # Arrow writes numbers several times faster than pandas does, and 3.0 as 3.
    column = pa.array(cells.astype("str") if cells.dtype.kind == "M" else cells, from_pandas=True)
    return pd.Series(pc.fill_null(column.cast(pa.large_string()), ""), cells.index, "str", cells.name)


def name_of(source: Source) -> str:
    return Path(source).name if isinstance(source, str | Path) else "table"


def first_lines(data: bytes) -> list[str]:
    """Enough of an unpacked file to tell its format. A spreadsheet's cells are joined by tabs."""
    if data.startswith(PARQUET):
        return []
    if data.startswith(WORKBOOKS):
        return workbook_lines(data, _FIRST_LINES)
    return decode(data[:_FIRST_BYTES]).splitlines()[:_FIRST_LINES]


def first_lines_of(source: str | Path | bytes) -> list[str]:
    """Of a file that may be packed. A zip gives those of its first file."""
    return first_lines(next(members("", unpacked(source)))[1])


def read_lines(data: bytes) -> "pd.Series[str]":
    """Every line of an unpacked file that has no header, indexed by its number. Empty lines are left out."""
    if not data.startswith(WORKBOOKS):
        limits.check_line_lengths(data)
        limits.check_shape(limits.line_ends(data), 1)
    text = ("\n".join(workbook_lines(data)) if data.startswith(WORKBOOKS) else decode(data)).encode()
    # Each line keeps its end until it is trimmed, so that the lines are a view of the text and no copy.
    ends = np.flatnonzero(np.frombuffer(text, np.uint8) == ord("\n" if b"\n" in text else "\r")) + 1
    split = pa.LargeStringArray.from_buffers(len(ends) + 1, pa.py_buffer(np.r_[0, ends, len(text)]), pa.py_buffer(text))
    lines = pd.Series(pc.ascii_rtrim(split, '\r\n\t ,;"'), index=pd.RangeIndex(1, len(split) + 1), dtype="str")
    filled = np.flatnonzero(lines != "")
    return lines.iloc[: len(filled)] if len(filled) and filled[-1] < len(filled) else lines.iloc[filled]


def table_of(name: str, cells: pd.DataFrame) -> Table:
    """Text taken from `read_lines`, whose index it keeps as the line numbers."""
    return Table(name, cells.reset_index(drop=True), cells.index.to_numpy(), np.zeros(len(cells), bool), True)


@contextmanager
def reading(name: str) -> Iterator[None]:
    """Any failure in the block becomes a `TableError` that names the file, once."""
    try:
        yield
    except TableError as error:
        if quote(name) not in str(error):
            error.args = (f"{quote(name)}: {error}",)
        raise
    except (
        gzip.BadGzipFile,
        EOFError,
        zlib.error,
        zipfile.BadZipFile,
        CalamineError,
        pa.ArrowException,
    ) as error:
        raise TableError(f"{quote(name)} is damaged or is not a table. Save or download it again.") from error
    except OSError as error:
        raise TableError(f"Cannot read {quote(name)}: {error.strerror or error}.") from error


def _file_grid(data: bytes, knows_header: KnowsHeader) -> Grid:
    if data.startswith(WORKBOOKS):
        return read_workbook(data, knows_header)
    if not data.startswith(PARQUET):
        return read_delimited(data, knows_header)
    file = pa.parquet.ParquetFile(pa.BufferReader(data))
    limits.check_shape(file.metadata.num_rows, file.metadata.num_columns)
    limits.check_bytes(sum(file.metadata.row_group(i).total_byte_size for i in range(file.num_row_groups)))
    return _frame_grid(file.read().to_pandas())


def _frame_grid(frame: pd.DataFrame) -> Grid:
    if any(frame.index.names) or isinstance(frame.index, pd.DatetimeIndex):
        frame = frame.reset_index(names=[name or "time" for name in frame.index.names], allow_duplicates=True)
    limits.check_shape(*frame.shape)
    columns = [_typed(column) for _, column in frame.items()]
    return Grid(pa.table(columns, names=unique_names([str(name).strip() for name in frame.columns])), 1)


def _typed(column: "pd.Series[Any]") -> pa.Array:
    """Numbers and times stay so. Anything else becomes text."""
    if is_text(column):
        text = pa.array(column if column.dtype.kind == "b" else column.astype("str"), from_pandas=True)
        return pc.fill_null(text.cast(pa.large_string()), "")
    values = pa.array(column, from_pandas=True)
    with suppress(pa.ArrowInvalid):  # Whole seconds are written out without a tail of zeros.
        return values.cast(pa.timestamp("s", values.type.tz)) if column.dtype.kind == "M" else values
    return values


def _tidy(name: str, grid: Grid) -> Table:
    """Drop empty rows, and columns with neither a name nor a value."""
    give_memory_back(len(grid.cells))
    empty = np.flatnonzero(is_blank(grid.cells[0])) if grid.cells.num_columns else np.arange(len(grid.cells))
    for column in grid.cells.columns[1:]:
        if len(empty):
            empty = empty[is_blank(column)[empty]]
    rows = np.delete(np.arange(len(grid.cells)), empty)
    if not len(rows):
        raise NoTableError("It has no rows of data.")
    has_extra_cells = np.zeros(len(rows), bool) if grid.has_extra_cells is None else grid.has_extra_cells[rows]
    named = zip(grid.cells.column_names, grid.cells.columns, strict=True)
    columns = {header: column for header, column in named if header.strip() or not is_blank(column).all()}
    first_line, points_are_decimal = grid.first_line, grid.points_are_decimal
    del grid, named
    # A long column goes in one piece, or every sample of it would join its pieces again. One at a time spares memory.
    for header in columns if len(empty) or len(rows) >= MANY_ROWS else ():
        columns[header] = columns[header].take(rows) if len(empty) else columns[header].combine_chunks()
        give_memory_back(len(rows))
    rows += first_line
    return Table(name, pa.table(columns).to_pandas(), rows, has_extra_cells, points_are_decimal)
