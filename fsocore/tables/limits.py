"""How large a table may be."""

from fsocore.core.errors import TableError

MAX_BYTES = 1_000_000_000
MAX_ROWS = 10_000_000
MAX_COLUMNS = 2_000
MAX_CELLS = 200_000_000


def check_bytes(size: int) -> None:
    if size > MAX_BYTES:
        raise TableError(f"It holds more than {MAX_BYTES // 10**6:,} MB when unpacked. Split it into parts.")


def check_shape(rows: int, columns: int) -> None:
    if rows > MAX_ROWS or columns > MAX_COLUMNS or rows * columns > MAX_CELLS:
        raise TableError(
            f"It has {rows:,} rows of {columns:,} columns. The limits are {MAX_ROWS:,} rows, "
            f"{MAX_COLUMNS:,} columns and {MAX_CELLS:,} cells. Split it into parts."
        )
