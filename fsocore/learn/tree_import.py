"""Fitted forests and boosters as plain arrays, whose trees' mean is the prediction."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from fsocore.learn.trees import Nodes, TreeArrays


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
