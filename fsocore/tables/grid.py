"""What every file format is read into before it becomes a `Table`."""

from typing import NamedTuple

import pyarrow as pa
from numpy import bool_
from numpy.typing import NDArray


class Grid(NamedTuple):
    """Text cells, empty rows included. `separator` is None where the format stores numbers as numbers."""

    cells: pa.Table
    first_line: int
    has_extra_cells: NDArray[bool_] | None = None
    separator: str | None = None
