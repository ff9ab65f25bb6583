"""How large a table may be."""

from fsocore.core.errors import TableError

MAX_BYTES = 1_000_000_000
MAX_ROWS = 10_000_000
MAX_COLUMNS = 2_000
MAX_CELLS = 200_000_000
MAX_LINE_BYTES = 1_000_000
MAX_FILES = 2_000


def check_bytes(size: int) -> None:
    if size > MAX_BYTES:
        raise TableError(f"It holds more than {MAX_BYTES // 10**6:,} MB when unpacked. Split it into parts.")


def check_columns(count: int) -> None:
    if count > MAX_COLUMNS:
        raise TableError(f"It has {count:,} columns, and the limit is {MAX_COLUMNS:,}. Remove those that are not used.")


def check_shape(rows: int, columns: int) -> None:
    check_columns(columns)
    if rows > MAX_ROWS or rows * columns > MAX_CELLS:
        raise TableError(
            f"It has at least {rows:,} rows of {columns:,} columns. The limits are {MAX_ROWS:,} rows and "
            f"{MAX_CELLS:,} cells. Split it into parts."
        )


def check_line_lengths(text: bytes, lines_before: int = 0) -> None:
    start = 0
    while len(text) - start > MAX_LINE_BYTES:
        end = start + MAX_LINE_BYTES + 1
        if (last := max(text.rfind(b"\n", start, end), text.rfind(b"\r", start, end))) < 0:
            raise TableError(
                f"Line {lines_before + line_ends(text, start) + 1:,} is longer than the limit of "
                f"{MAX_LINE_BYTES // 10**6} MB. Each row of a table needs a line of its own."
            )
        start = last + 1


def line_ends(text: bytes, end: int | None = None) -> int:
    return max(text.count(b"\n", 0, end), text.count(b"\r", 0, end) if b"\r" in text else 0)
