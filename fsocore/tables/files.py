"""Files as text, and writing them whole or not at all, with users' text kept as text in a spreadsheet."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fsocore.core.errors import TableError, quote

if TYPE_CHECKING:
    import pandas as pd

_FORMULA_START = r"^\s*[=@+\-]|^[\t\r]"
_HARMLESS = r"^\s*[-+]([\d.,]+([eE][-+]?\d+)?)?\s*$"


def decode(data: bytes) -> str:
    from bs4.dammit import UnicodeDammit

    return (data and UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup) or ""


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft to write to, which takes the place of `path` only if the block succeeds."""
    target = path.resolve()
    draft = target.with_name(f".{target.name[:100]}.{os.getpid()}.part")
    if path.exists() and not path.is_file():
        raise TableError(f"Cannot write {quote(path, 200)}: it is not an ordinary file. Give a file name.")
    try:
        yield draft
        draft.replace(target)
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno else error
        raise TableError(f"Cannot write {quote(path, 200)}: {reason}.") from error
    finally:
        if draft.exists():
            draft.unlink()


def check_spares(path: Path, sources: Iterable[Path]) -> None:
    if path.exists() and any(source.exists() and path.samefile(source) for source in sources):
        raise TableError(f"That would overwrite the input {quote(path.name)}. Choose another name.")


def check_table_path(path: Path, *sources: Path) -> None:
    check_spares(path, sources)
    if path.suffix.lower() in (".xlsx", ".xls", ".ods", ".json"):
        raise TableError(f"Cannot write {quote(path.name)}. End its name with .csv, .csv.gz, .tsv or .parquet.")


def write_table(frame: "pd.DataFrame", path: str | Path) -> None:
    """Write a table, whole or not at all. No cell becomes a formula in a spreadsheet.

    Args:
        frame: The table.
        path: The file. It is Parquet or tab-separated if its name says so, otherwise CSV, and gzipped if it ends in
            `.gz`.
    """
    import pyarrow as pa

    path = Path(path)
    check_table_path(path)
    suffixes = [suffix.lower() for suffix in path.suffixes[-2:]]
    with replacing(path) as draft:
        if suffixes[-1:] == [".parquet"]:
            frame.to_parquet(draft, index=False)
        else:
            with pa.output_stream(draft, compression="gzip" if suffixes[-1:] == [".gz"] else None) as stream:
                _write_delimited(frame, stream, "\t" if ".tsv" in suffixes else ",")


def csv_bytes(frame: "pd.DataFrame") -> bytes:
    import pyarrow as pa

    stream = pa.BufferOutputStream()
    _write_delimited(frame, stream, ",")
    return bytes(stream.getvalue())


def _write_delimited(frame: "pd.DataFrame", stream: Any, separator: str) -> None:
    import pyarrow as pa
    import pyarrow.csv

    table = pa.Table.from_pandas(frame, preserve_index=False)
    columns = [_as_text(column) if column.type in (pa.string(), pa.large_string()) else column for column in table]
    names = _as_text(pa.array(table.column_names)).to_pylist()
    pa.csv.write_csv(pa.table(columns, names=names), stream, pa.csv.WriteOptions(delimiter=separator))


def _as_text(column: Any) -> Any:
    """Put an apostrophe before any cell that a spreadsheet would run as a formula."""
    import pyarrow.compute as pc

    starts = pc.unique(pc.utf8_slice_codeunits(column, 0, 1)).to_pylist()
    if not any(start and (start in "=@+-" or start.isspace()) for start in starts):
        return column
    distinct = pc.unique(column)
    risky = pc.and_not(
        pc.match_substring_regex(distinct, _FORMULA_START), pc.match_substring_regex(distinct, _HARMLESS)
    )
    if not pc.any(risky).as_py():
        return column
    return pc.if_else(pc.is_in(column, distinct.filter(risky)), pc.utf8_replace_slice(column, 0, 0, "'"), column)
