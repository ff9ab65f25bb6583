"""Reading weather archives into one record."""

import hashlib
from collections.abc import Iterable, Mapping
from pathlib import Path

import pandas as pd

from fsocore.errors import TableError, quote
from fsocore.tables import limits
from fsocore.tables.read import Source, name_of, reading, unpacked
from fsocore.weather.archives.formats import read_layout
from fsocore.weather.archives.layout import Answers
from fsocore.weather.archives.merge import merge
from fsocore.weather.archives.one_file import read_reports
from fsocore.weather.record import Record, SourceFile

MAX_FILES = 2000
Sources = Source | Iterable[Source] | Mapping[str, bytes]


def read_record(sources: Sources, **answers: str | None) -> Record:
    """One station's record from paths, files' bytes, DataFrames, or a mapping of file names to bytes.

    Where a file reads in more than one way, a `QuestionError` names the field of `Answers` to pass.
    """
    given = Answers(**answers)
    listed = [sources] if isinstance(sources, str | Path | bytes | pd.DataFrame) else sources
    named: list[tuple[str, Source]] = (
        list(listed.items()) if isinstance(listed, Mapping) else [(name_of(source), source) for source in listed]
    )
    if not 1 <= len(named) <= MAX_FILES:
        raise TableError(f"There are {len(named):,} weather files. Allowed: 1 to {MAX_FILES:,}.")
    _check_total(sum(_size_on_disk(source) for _, source in named), 0, named[-1][0])
    readings, files, size, rows = [], [], 0, 0
    for name, source in named:
        with reading(name):
            content = source if isinstance(source, pd.DataFrame) else unpacked(source)
            digest = hashlib.sha256(content).hexdigest() if isinstance(content, bytes) else ""
            _check_total(size := size + (len(content) if digest else 0), rows, name)
            layout = read_layout(name, content, given)
            del content
            _check_total(size, rows := rows + len(layout.table), name)
            readings.append(read_reports(layout, given, is_only_file=len(named) == 1))
            files.append(SourceFile(name, layout.format, digest))
            del layout
    return merge(readings, files, given)


def _size_on_disk(source: Source) -> int:
    with reading(name_of(source)):
        return Path(source).stat().st_size if isinstance(source, str | Path) else 0


def _check_total(size: int, rows: int, name: str) -> None:
    if size > limits.MAX_BYTES or rows > limits.MAX_ROWS:
        raise TableError(
            f"With {quote(name)}, the record is past its limit of {limits.MAX_BYTES // 10**6:,} MB unpacked "
            f"and {limits.MAX_ROWS:,} rows. Use fewer years, or only the columns that matter."
        )
