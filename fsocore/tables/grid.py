"""What every file format is read into before it becomes a `Table`."""

from typing import NamedTuple

import pyarrow as pa
from numpy import bool_
from numpy.typing import NDArray


class Grid(NamedTuple):
    """Text cells, empty rows included. `points_are_decimal` where 1.500 cannot mean 1500."""

    cells: pa.Table
    first_line: int
    has_extra_cells: NDArray[bool_] | None = None
    points_are_decimal: bool = True
