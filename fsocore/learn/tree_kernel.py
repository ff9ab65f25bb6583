"""The loop that walks rows down trees, and its compilation by Numba."""

from collections.abc import Callable
from functools import cache

import numpy as np
from numpy.typing import NDArray

from fsocore.physics.arrays import Floats

_BLOCK_ROWS = 512
# Loading Numba takes over a second: longer than plain Python needs for this many walks.
_walks_before_compiling = 2000


def kernel_for(walks: int) -> Callable[..., None]:
    """`walk`, interpreted for a process's first few rows and compiled from then on."""
    global _walks_before_compiling
    _walks_before_compiling -= walks
    return walk if _walks_before_compiling > 0 else compiled()


@cache
def compiled() -> Callable[..., None]:
    import numba

    try:
        kernel: Callable[..., None] = numba.njit(nogil=True, cache=True)(walk)
    except RuntimeError:  # Numba found no writable folder for its cache.
        kernel = numba.njit(nogil=True)(walk)
    return kernel


def walk(
    values: NDArray[np.float32],
    links: NDArray[np.uint32],
    roots: NDArray[np.uint32],
    feature_bits: int,
    cells: NDArray[np.float32],
    mean: Floats,
    spread: Floats,
) -> None:
    """Walk a block of rows down each tree in step, without branches, so that their memory reads overlap.

    Indices are unsigned, which spares Numba's test for negative ones.
    """
    one, two, shift = np.uint64(1), np.uint64(2), np.uint64(feature_bits)
    feature_mask = (one << shift) - one
    row_count = len(mean)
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
                    at = two * node_of[row]
                    link = np.uint64(links[at + one])
                    cell = cells[(np.uint64(start) + row) * width + (link & feature_mask)]
                    child = (link >> shift) + np.uint64(cell > values[at])
                    node_of[row] = child
                    walking[kept] = row
                    kept += np.uint64(links[two * child + one] != 0)
                active = kept
            for lane in range(size):
                leaf = np.float64(values[two * node_of[lane]])
                mean[start + lane] += leaf
                spread[start + lane] += leaf * leaf
    for index in range(row_count):
        mean[index] /= len(roots)
        spread[index] = np.sqrt(max(0.0, spread[index] / len(roots) - mean[index] * mean[index]))
