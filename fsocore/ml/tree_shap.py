"""Interventional SHAP values of stored trees, by the shap library's TreeExplainer."""

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from fsocore.core.arrays import Floats
from fsocore.core.extras import require
from fsocore.jobs.workers import Check, worker_count, workers
from fsocore.ml.trees import Nodes, TreeArrays, levels

# The library numbers a tree's nodes in 16 bits, and silently overflows beyond 32,767 of them.
_MOST_LEAVES = 15_000
_WORTH_PARTING = 1_000_000


def tree_shap(
    arrays: TreeArrays, rows: Floats, background: Floats, check: Check = lambda: None
) -> tuple[Floats, float]:
    """A value for each cell of `rows`, and the mean prediction over `background`, to which they add."""
    require("shap", "Computing SHAP values")
    share = 1 / len(arrays.roots)
    trees = [_as_dict(piece, share) for tree in arrays.nodes() for piece in _pieces(tree)]
    rows, background = (array.astype(np.float32).astype(float) for array in (rows, background))
    # The library uses one core, and the trees' values add up, so a large job is parted by tree.
    count = min(worker_count(), len(trees)) if len(trees) * len(rows) * len(background) > _WORTH_PARTING else 1
    with workers(count, None, Path(os.devnull) if count > 1 else None, check) as spread:
        parts = list(spread(partial(_explain, rows, background), (trees[part::count] for part in range(count))))
    return np.sum([values for values, _ in parts], axis=0), sum(base for _, base in parts)


def _explain(rows: Floats, background: Floats, trees: list[dict[str, Any]]) -> tuple[Floats, float]:
    import shap

    masker = shap.maskers.Independent(background, max_samples=len(background))
    explainer = shap.TreeExplainer({"trees": trees}, masker, feature_perturbation="interventional")
    return explainer.shap_values(rows, check_additivity=False), float(np.ravel(explainer.expected_value)[0])


def _pieces(tree: Nodes) -> Iterator[Nodes]:
    """Trees that add up to this one: each keeps a stretch of its leaves and is 0 elsewhere. SHAP values add too."""
    splits_by_level = [level[tree.left[level] >= 0] for level in levels(tree.left, tree.right)]
    leaves, first_leaf = np.ones(len(tree.left), int), np.zeros(len(tree.left), int)
    for splits in reversed(splits_by_level):
        leaves[splits] = leaves[tree.left[splits]] + leaves[tree.right[splits]]
    for splits in splits_by_level:
        first_leaf[tree.left[splits]] = first_leaf[splits]
        first_leaf[tree.right[splits]] = first_leaf[splits] + leaves[tree.left[splits]]

    for start in range(0, leaves[0], _MOST_LEAVES):
        is_live = (first_leaf < start + _MOST_LEAVES) & (first_leaf + leaves > start)
        left, right = (np.where(is_live, children, -1) for children in (tree.left, tree.right))
        kept = np.concatenate(levels(left, right))
        place = np.zeros(len(left), int)
        place[kept] = np.arange(len(kept))
        left, right = (np.where(children[kept] < 0, -1, place[children[kept]]) for children in (left, right))
        yield Nodes(left, right, tree.feature[kept], tree.threshold[kept], (tree.value * is_live)[kept])


def _as_dict(tree: Nodes, share: float) -> dict[str, Any]:
    return {
        "children_left": tree.left,
        "children_right": tree.right,
        "children_default": tree.left,
        "features": np.where(tree.left < 0, -2, tree.feature),
        "thresholds": tree.threshold.astype(float),
        "values": share * np.where(tree.left < 0, tree.value, 0).astype(float)[:, None],
        "node_sample_weight": np.ones(len(tree.left)),
    }
