"""The bytes of a file, out of a gzip or a zip. One that is past a limit is refused before it fills the memory."""

import gzip
import io
import zipfile
from collections.abc import Iterator
from itertools import chain
from pathlib import Path, PurePosixPath
from typing import IO

from fsocore.core.errors import TableError, quote
from fsocore.tables import limits

GZIP, PARQUET, ZIP = b"\x1f\x8b", b"PAR1", b"PK\x03\x04"
WORKBOOKS = ZIP, b"\xd0\xcf\x11\xe0"
SEPARATORS = ",;\t|"
# No map file is larger, so above this any text is a table.
LARGE_BYTES = 100_000_000

_PIECE_BYTES = 1 << 24
_OF_A_WORKBOOK = {"[Content_Types].xml", "mimetype", "xl/workbook.xml"}
_NOT_DATA = (".pdf", ".htm", ".html", ".png", ".jpg", ".jpeg", ".gif", ".doc", ".docx", ".md", ".ini", ".db")
_DEEPEST = 2


def unpacked(source: str | Path | bytes) -> bytes:
    if not isinstance(source, bytes):
        limits.check_bytes(Path(source).stat().st_size)
        with Path(source).open("rb") as file:
            source = _whole(file) if file.seekable() else file.read(limits.MAX_BYTES + 1)
    if source.startswith(GZIP):
        source = _whole(gzip.GzipFile(fileobj=io.BytesIO(source)))  # type: ignore[arg-type]
    limits.check_bytes(len(source))
    return source


def _whole(stream: IO[bytes]) -> bytes:
    """A large file is measured piece by piece before any of it is kept."""
    if len(data := stream.read(LARGE_BYTES + 1)) <= LARGE_BYTES:
        return data
    is_text, size, rows = not data.startswith((GZIP, PARQUET, *WORKBOOKS)), 0, 0
    # Past any title, the middle line of the first piece shows how wide the table is.
    sample = sorted(max(map(line.count, SEPARATORS.encode())) for line in data[: 1 << 20].splitlines())
    pieces = chain([data], iter(lambda: stream.read(_PIECE_BYTES), b""))
    del data
    for piece in pieces:
        limits.check_bytes(size := size + len(piece))
        if is_text:
            limits.check_line_lengths(piece, rows)
            limits.check_shape((rows := rows + limits.line_ends(piece)) - 1, sample[len(sample) // 2] + 1)
    stream.seek(0)
    return stream.read(size)


def is_zip(data: bytes) -> bool:
    """A zip of files, and not a workbook, which is a zip too."""
    return data.startswith(ZIP) and not _OF_A_WORKBOOK & set(zipfile.ZipFile(io.BytesIO(data)).namelist())


def members(name: str, data: bytes, depth: int = 0) -> Iterator[tuple[str, bytes]]:
    """Each file of a zip by name, unpacked, without documents and pictures. Any other file is its own only member."""
    if not is_zip(data):
        yield name, data
        return
    archive = zipfile.ZipFile(io.BytesIO(data))
    inside = sorted(filter(_is_data, archive.infolist()), key=lambda member: member.filename)
    if not 0 < len(inside) <= limits.MAX_FILES or depth == _DEEPEST:
        raise TableError(
            f"It is a zip of {len(inside):,} data files. Allowed: 1 to {limits.MAX_FILES:,}, in at most two zips."
        )
    limits.check_bytes(sum(member.file_size for member in inside))
    for member in inside:
        try:
            stream = archive.open(member)
        except RuntimeError as error:
            raise TableError(
                f"{quote(member.filename)} is locked by a password, or packed in an unusual way. Unzip it first."
            ) from error
        yield from members(member.filename, unpacked(_whole(stream)), depth + 1)


def _is_data(member: zipfile.ZipInfo) -> bool:
    path = PurePosixPath(member.filename)
    return not (member.is_dir() or path.name.startswith(".") or path.suffix.lower() in _NOT_DATA)
