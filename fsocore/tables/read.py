"""The one table reader: CSV, TSV, xlsx, Parquet or a gzip of one, told apart by content."""

import gzip
import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet
from numpy.typing import NDArray
from python_calamine import CalamineError

from fsocore.core.errors import TableError, quote
from fsocore.tables import limits
from fsocore.tables.files import decode
from fsocore.tables.formats import Grid, KnowsHeader, read_delimited, read_workbook, unique_names, workbook_lines

Source: TypeAlias = str | Path | bytes | pd.DataFrame

_GZIP, _PARQUET, _WORKBOOKS = b"\x1f\x8b", b"PAR1", (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_FIRST_BYTES, _FIRST_LINES = 1 << 16, 200


@dataclass(frozen=True)
class Table:
    """Every cell as the text that was written, without empty rows. `lines` places each row in the file."""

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
        return _tidy(name, _file_grid(unpacked(source), knows_header))


def name_of(source: Source) -> str:
    return Path(source).name if isinstance(source, str | Path) else "table"


def unpacked(source: str | Path | bytes) -> bytes:
    if not isinstance(source, bytes):
        limits.check_bytes(Path(source).stat().st_size)
        source = Path(source).read_bytes()
    if source.startswith(_GZIP):
        source = gzip.GzipFile(fileobj=io.BytesIO(source)).read(limits.MAX_BYTES + 1)
    limits.check_bytes(len(source))
    return source


def first_lines(data: bytes) -> list[str]:
    """Enough of an unpacked file to tell its format. A spreadsheet's cells are joined by tabs."""
    if data.startswith(_PARQUET):
        return []
    if data.startswith(_WORKBOOKS):
        return workbook_lines(data, _FIRST_LINES)
    return decode(data[:_FIRST_BYTES]).splitlines()[:_FIRST_LINES]


def read_lines(data: bytes) -> "pd.Series[str]":
    """Every line of an unpacked file that has no header, indexed by its number. Empty lines are left out."""
    text = "\n".join(workbook_lines(data)) if data.startswith(_WORKBOOKS) else decode(data)
    ending = "\n" if "\n" in text else "\r"
    limits.check_shape(text.count(ending), 1)
    split = pc.split_pattern(pa.array([text], pa.large_string()), ending).flatten()
    lines = pd.Series(pc.utf8_rtrim(split, '\r\t ,;"'), index=pd.RangeIndex(1, len(split) + 1), dtype="str")
    return lines[lines != ""]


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
        raise TableError(
            f"{quote(name)} is damaged or is not a table ({quote(error, 120)}). Save or download it again."
        ) from error
    except OSError as error:
        raise TableError(f"Cannot read {quote(name)}: {error.strerror or error}.") from error


def _file_grid(data: bytes, knows_header: KnowsHeader) -> Grid:
    if data.startswith(_WORKBOOKS):
        return read_workbook(data, knows_header)
    if not data.startswith(_PARQUET):
        return read_delimited(data, knows_header)
    file = pa.parquet.ParquetFile(pa.BufferReader(data))
    limits.check_shape(file.metadata.num_rows, file.metadata.num_columns)
    limits.check_bytes(sum(file.metadata.row_group(i).total_byte_size for i in range(file.num_row_groups)))
    return _frame_grid(file.read().to_pandas())


def _frame_grid(frame: pd.DataFrame) -> Grid:
    if any(frame.index.names) or isinstance(frame.index, pd.DatetimeIndex):
        frame = frame.reset_index(names=[name or "time" for name in frame.index.names], allow_duplicates=True)
    columns = [pc.fill_null(_as_text(column), "") for _, column in frame.items()]
    return Grid(pa.table(columns, names=unique_names([str(name).strip() for name in frame.columns])), 1)


def _as_text(column: "pd.Series[str]") -> pa.Array:
    # Arrow writes numbers several times faster than pandas does.
    is_number = pd.api.types.is_numeric_dtype(column)
    return pa.array(column if is_number else column.astype("str"), from_pandas=True).cast(pa.large_string())


def _tidy(name: str, grid: Grid) -> Table:
    """Drop empty rows, and columns with neither a name nor a value."""
    empty = np.arange(len(grid.cells))
    for column in grid.cells.columns:
        empty = empty[_is_blank(column if len(empty) == len(column) else column.take(empty))]
    rows = np.delete(np.arange(len(grid.cells)), empty)
    if not len(rows):
        raise TableError("It has no rows of data.")
    kept = [
        index
        for index, header in enumerate(grid.cells.column_names)
        if header.strip() or not _is_blank(grid.cells[index]).all()
    ]
    cells = grid.cells.select(kept)
    cells = cells if len(rows) == len(cells) else cells.take(rows)
    has_extra_cells = np.zeros(len(rows), bool) if grid.has_extra_cells is None else grid.has_extra_cells[rows]
    return Table(name, cells.to_pandas(), rows + grid.first_line, has_extra_cells, grid.points_are_decimal)


def _is_blank(column: pa.ChunkedArray) -> NDArray[np.bool_]:
    return np.asarray(pc.equal(pc.utf8_trim_whitespace(column), ""), bool)
