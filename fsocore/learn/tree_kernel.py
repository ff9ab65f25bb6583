"""The loop that walks rows down trees, and its compilation by Numba."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fsocore.physics.arrays import Floats

_BLOCK_ROWS = 512
# Loading Numba takes most of a second: longer than NumPy needs for this many walks.
_walks_before_compiling = 400_000


def kernel_for(walks: int) -> Callable[..., None]:
    """NumPy for a process's first few thousand rows, and the compiled loop from then on."""
    global _walks_before_compiling
    _walks_before_compiling -= walks
    return walk_together if _walks_before_compiling > 0 else compiled()


@cache
def compiled() -> Callable[..., None]:
    from numba.extending import register_jitable

    from fsocore.runs.kernels import kernel

    register_jitable(inline="always")(_child)
    return kernel(walk)


def _child(values: Any, links: Any, cells: Any, node: Any, first_cell: Any, shift: Any) -> Any:
    """One step down a tree, for one row or an array of them."""
    at = np.uint64(2) * node
    link = np.uint64(links[at + np.uint64(1)])
    cell = cells[first_cell + (link & ((np.uint64(1) << shift) - np.uint64(1)))]
    return (link >> shift) + np.uint64(cell > values[at])


def walk_together(
    values: NDArray[np.float32],
    links: NDArray[np.uint32],
    roots: NDArray[np.uint32],
    feature_bits: int,
    cells: NDArray[np.float32],
    sums: Floats,
    squares: Floats,
) -> None:
    """Every row down every tree at once."""
    nodes = np.repeat(roots.astype(np.uint64), len(sums))
    first_cells = np.tile(np.arange(0, len(cells), len(cells) // len(sums), dtype=np.uint64), len(roots))
    walking = np.arange(len(nodes))
    while len(walking := walking[links[2 * nodes[walking] + 1] != 0]):
        nodes[walking] = _child(values, links, cells, nodes[walking], first_cells[walking], np.uint64(feature_bits))
    leaves = values[2 * nodes].astype(float).reshape(len(roots), -1)
    # Added tree by tree, as `walk` does, so that both give the very same numbers.
    sums[:], squares[:] = leaves.cumsum(axis=0)[-1], np.square(leaves).cumsum(axis=0)[-1]


def walk(
    values: NDArray[np.float32],
    links: NDArray[np.uint32],
    roots: NDArray[np.uint32],
    feature_bits: int,
    cells: NDArray[np.float32],
    sums: Floats,
    squares: Floats,
) -> None:
    """Walk a block of rows down each tree in step, without branches, so that their memory reads overlap.

    Indices are unsigned, which spares Numba's test for negative ones.
    """
    one, two, shift = np.uint64(1), np.uint64(2), np.uint64(feature_bits)
    row_count = len(sums)
    width = np.uint64(len(cells) // row_count)
    node_of = np.empty(_BLOCK_ROWS, np.uint32)
    walking = np.empty(_BLOCK_ROWS, np.uint32)
    for root in roots:
        for start in range(0, row_count, _BLOCK_ROWS):
            size = min(_BLOCK_ROWS, row_count - start)
            for lane in range(size):
                node_of[lane] = root
                walking[lane] = lane
            active = np.uint64(size if links[two * root + one] else 0)
            while active:
                kept = np.uint64(0)
                for position in range(active):
                    row = walking[position]
                    child = _child(values, links, cells, node_of[row], (np.uint64(start) + row) * width, shift)
                    node_of[row] = child
                    walking[kept] = row
                    kept += np.uint64(links[two * child + one] != 0)
                active = kept
            for lane in range(size):
                leaf = np.float64(values[two * node_of[lane]])
                sums[start + lane] += leaf
                squares[start + lane] += leaf * leaf
