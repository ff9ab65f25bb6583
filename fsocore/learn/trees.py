"""Regression trees as plain arrays."""

import os
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from fsocore.errors import ModelError
from fsocore.learn.tree_kernel import kernel_for
from fsocore.physics.arrays import Floats

LEAF = -1
# One tree stays in the processor's cache for a whole chunk of rows.
_CHUNK_ROWS = 16_384


class Nodes(NamedTuple):
    """One tree, rooted at node 0. A leaf has `left` below 0; a row goes left up to and including `threshold`."""

    left: NDArray[np.intp]
    right: NDArray[np.intp]
    feature: NDArray[np.signedinteger[Any]]
    threshold: NDArray[np.floating[Any]]
    value: NDArray[np.floating[Any]]


class TreeArrays(NamedTuple):
    """All trees, each breadth first, so that the children's positions need no storing.

    A split sends a row right when its `feature` exceeds `value`. A leaf has feature `LEAF`, and
    `value` is its prediction. `roots` holds where each tree starts.
    """

    feature: NDArray[np.signedinteger[Any]]
    value: NDArray[np.float32]
    roots: NDArray[np.int64]

    @classmethod
    def from_nodes(cls, trees: Iterable[Nodes]) -> Self:
        features, values = [], []
        for tree in trees:
            order = np.concatenate(levels(tree.left, tree.right))
            is_leaf = tree.left[order] < 0
            smallest_type = np.min_scalar_type(-1 - max(0, tree.feature.max()))
            features.append(np.where(is_leaf, LEAF, tree.feature[order]).astype(smallest_type))
            values.append(np.where(is_leaf, tree.value[order], _floor32(tree.threshold[order])))
        roots = np.cumsum([0, *map(len, features[:-1])])
        return cls(np.concatenate(features), np.concatenate(values).astype(np.float32), roots)

    @classmethod
    def from_sklearn(cls, estimators: Iterable[Any]) -> Self:
        return cls.from_nodes(
            Nodes(tree.children_left, tree.children_right, tree.feature, tree.threshold, tree.value[:, 0, 0])
            for tree in (estimator.tree_ for estimator in estimators)
        )

    def nodes(self) -> Iterator[Nodes]:
        for feature, value in zip(*(np.split(array, self.roots[1:]) for array in self[:2]), strict=True):
            is_split = feature != LEAF
            left = 2 * np.cumsum(is_split) - 1
            yield Nodes(np.where(is_split, left, -1), np.where(is_split, left + 1, -1), feature, value, value)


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
        sums, squares = np.zeros(len(rows)), np.zeros(len(rows))
        kernel = kernel_for(len(rows) * len(self._roots))

        def evaluate(start: int) -> None:
            chunk = slice(start, start + _CHUNK_ROWS)
            kernel(
                self._nodes.view(np.float32),
                self._nodes,
                self._roots,
                self._feature_bits,
                rows[chunk].ravel(),
                sums[chunk],
                squares[chunk],
            )

        if len(rows) > _CHUNK_ROWS:
            # Threads around a serial kernel: Numba's own parallel mode aborts under concurrent callers.
            with ThreadPoolExecutor(threads or os.cpu_count()) as pool:
                list(pool.map(evaluate, range(0, len(rows), _CHUNK_ROWS)))
        elif len(rows):
            evaluate(0)
        mean = sums / len(self._roots)
        return mean, np.sqrt(np.maximum(squares / len(self._roots) - mean * mean, 0))


def levels(left: NDArray[np.intp], right: NDArray[np.intp]) -> list[NDArray[np.intp]]:
    """A tree's nodes at each depth, from left to right."""
    found = [np.zeros(1, np.intp)]
    while len(splits := found[-1][left[found[-1]] >= 0]):
        found.append(np.column_stack([left[splits], right[splits]]).ravel())
    return found


def _floor32(thresholds: NDArray[np.floating[Any]]) -> NDArray[np.float32]:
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
