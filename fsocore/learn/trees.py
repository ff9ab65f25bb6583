"""Regression trees as plain arrays, and the one kernel that evaluates them."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple, Self

import numba
import numpy as np
from numpy.typing import NDArray

from fsocore.errors import ModelError
from fsocore.physics.arrays import Floats

LEAF = -1
_BLOCK_ROWS = 512
# One tree stays in the processor's cache for a whole chunk of rows.
_CHUNK_ROWS = 16_384


class TreeArrays(NamedTuple):
    """All trees, each breadth first, so that the children's positions need no storing.

    A split sends a row right when its `feature` exceeds `value`. A leaf has feature `LEAF`, and
    `value` is its prediction. `roots` holds where each tree starts.
    """

    feature: NDArray[np.signedinteger[Any]]
    value: NDArray[np.float32]
    roots: NDArray[np.int64]

    @classmethod
    def from_sklearn(cls, estimators: Iterable[Any]) -> Self:
        features, values = [], []
        for estimator in estimators:
            tree = estimator.tree_
            order = _breadth_first(tree.children_left, tree.children_right)
            is_leaf = tree.children_left[order] < 0
            features.append(np.where(is_leaf, LEAF, tree.feature[order]).astype(np.min_scalar_type(-tree.n_features)))
            values.append(np.where(is_leaf, tree.value[order, 0, 0], _floor32(tree.threshold[order])))
        roots = np.cumsum([0, *map(len, features[:-1])])
        return cls(np.concatenate(features), np.concatenate(values).astype(np.float32), roots)


class Trees:
    """An ensemble ready to evaluate."""

    def __init__(self, arrays: TreeArrays, feature_count: int) -> None:
        self._feature_count = feature_count
        self._feature_bits = feature_count.bit_length()
        self._roots = arrays.roots.astype(np.uint32)
        self._nodes = _link_nodes(arrays, self._feature_bits)

    def mean_and_spread(self, rows: NDArray[np.float32], threads: int | None = None) -> tuple[Floats, Floats]:
        """The mean and the standard deviation of the trees' predictions for each row."""
        rows = np.ascontiguousarray(rows, np.float32)
        if rows.ndim != 2 or rows.shape[1] != self._feature_count:
            raise ModelError(f"The model takes {self._feature_count} columns, not shape {rows.shape}.")
        mean, spread = np.zeros(len(rows)), np.zeros(len(rows))

        def evaluate(start: int) -> None:
            chunk = slice(start, start + _CHUNK_ROWS)
            _evaluate(
                self._nodes.view(np.float32),
                self._nodes,
                self._roots,
                self._feature_bits,
                rows[chunk].ravel(),
                mean[chunk],
                spread[chunk],
            )

        if len(rows) > _CHUNK_ROWS:
            # Threads around a serial kernel: Numba's own parallel mode aborts under concurrent callers.
            with ThreadPoolExecutor(threads or os.cpu_count()) as pool:
                list(pool.map(evaluate, range(0, len(rows), _CHUNK_ROWS)))
        elif len(rows):
            evaluate(0)
        return mean, spread


def _breadth_first(left: NDArray[np.intp], right: NDArray[np.intp]) -> NDArray[np.intp]:
    levels = [np.zeros(1, np.intp)]
    while len(splits := levels[-1][left[levels[-1]] >= 0]):
        levels.append(np.column_stack([left[splits], right[splits]]).ravel())
    return np.concatenate(levels)


def _floor32(thresholds: Floats) -> NDArray[np.float32]:
    """Rounded down, a threshold parts 32-bit inputs exactly as scikit-learn's 64-bit one does."""
    nearest = thresholds.astype(np.float32)
    return np.where(nearest > thresholds, np.nextafter(nearest, np.float32(-np.inf)), nearest)


def _link_nodes(arrays: TreeArrays, feature_bits: int) -> NDArray[np.uint32]:
    """Two words a node: its value, then its left child and feature packed together (0 at a leaf)."""
    if len(arrays.value) >= 2 ** (32 - feature_bits):
        raise ModelError(f"{len(arrays.value):,} nodes are more than the tree kernel can address.")
    nodes = np.empty((len(arrays.value), 2), np.uint32)
    nodes[:, 0] = arrays.value.view(np.uint32)
    for start, end in zip(arrays.roots, [*arrays.roots[1:], len(nodes)], strict=True):
        feature = arrays.feature[start:end]
        is_split = feature != LEAF
        left = 2 * np.cumsum(is_split, dtype=np.uint32) + np.uint32(start) - 1
        nodes[start:end, 1] = (left << feature_bits | feature.astype(np.uint32)) * is_split
    return nodes.ravel()


def _compile(kernel: Callable[..., None]) -> Any:
    try:
        return numba.njit(nogil=True, cache=True)(kernel)
    except RuntimeError:  # Numba found no writable folder for its cache.
        return numba.njit(nogil=True)(kernel)


@_compile
def _evaluate(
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
