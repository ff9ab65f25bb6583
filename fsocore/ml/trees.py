"""Regression trees as plain arrays: taken from the libraries that fit them, and walked by one kernel."""

import json
import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from fsocore.core.arrays import Floats
from fsocore.core.errors import ModelError
from fsocore.jobs.machine import kernel

LEAF = -1
# One tree stays in the processor's cache for a whole chunk of rows.
_CHUNK_ROWS = 16_384

_BLOCK_ROWS = 512
# Loading Numba takes most of a second: longer than NumPy needs for this many walks.
_walks_before_compiling = 400_000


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


def kernel_for(walks: int) -> Callable[..., None]:
    """NumPy for a process's first few thousand rows, and the compiled loop from then on."""
    global _walks_before_compiling
    _walks_before_compiling -= walks
    return walk_together if _walks_before_compiling > 0 else compiled()


@cache
def compiled() -> Callable[..., None]:
    from numba.extending import register_jitable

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


def from_xgboost(booster: Any) -> TreeArrays:
    learner = json.loads(booster.save_raw("json"))["learner"]
    start = float(learner["learner_model_param"]["base_score"].strip("[]"))

    def trees() -> Iterator[Nodes]:
        for tree in learner["gradient_booster"]["model"]["trees"]:
            # A leaf keeps its value where a split keeps its threshold. Rows equal to a threshold go right.
            numbers = np.array(tree["split_conditions"], np.float32)
            just_below = np.nextafter(numbers, np.float32(-np.inf))
            links = (np.array(tree[key]) for key in ("left_children", "right_children", "split_indices"))
            yield Nodes(*links, just_below, numbers.astype(float))  # type: ignore[call-arg]

    return _as_mean(trees(), start)


def from_lightgbm(*boosters: Any, start: float = 0.0, scale: float = 1.0) -> TreeArrays:
    """`start` plus `scale` times the boosters' average."""

    def trees() -> Iterator[Nodes]:
        for booster in boosters:
            for tree in booster.dump_model()["tree_info"]:
                nodes, children = [tree["tree_structure"]], []
                for node in nodes:
                    children.append(len(nodes) if "left_child" in node else -1)
                    nodes += [node[side] for side in ("left_child", "right_child") if side in node]
                left = np.array(children)
                feature, threshold, value = (
                    np.array([node.get(key, 0) for node in nodes])
                    for key in ("split_feature", "threshold", "leaf_value")
                )
                yield Nodes(left, left + 1, feature, np.clip(threshold, -1e38, 1e38), value * scale / len(boosters))

    return _as_mean(trees(), start)


def _as_mean(summed: Iterable[Nodes], start: float) -> TreeArrays:
    trees = list(summed)
    return TreeArrays.from_nodes(tree._replace(value=start + len(trees) * tree.value) for tree in trees)
