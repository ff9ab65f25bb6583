"""Which links can lie on a route between two sites."""

from collections.abc import Hashable, Sequence
from functools import cache
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

Label = TypeVar("Label", bound=Hashable)


def pairs_by_labels(
    ends: NDArray[np.intp], labels: Sequence[Label], pairs: NDArray[np.intp]
) -> dict[frozenset[Label], list[list[int]]]:
    """Pairs of sites, under the labels of all links on any route between them.

    Those are the links of the blocks (the parts that no one site cuts in two) that every route passes through.
    """
    import networkx as nx

    labels_of: dict[frozenset[int], set[Label]] = {}
    for link, label in zip(ends.tolist(), labels, strict=True):
        labels_of.setdefault(frozenset(link), set()).add(label)
    tree, in_block = nx.Graph(), {}
    for number, edges in enumerate(nx.biconnected_component_edges(nx.Graph(ends.tolist()))):
        # Sites count from 0, so blocks are numbered below it.
        in_block[~number] = frozenset(label for edge in edges for label in labels_of[frozenset(edge)])
        tree.add_edges_from((~number, site) for edge in edges for site in edge)

    @cache
    def from_site(start: int) -> dict[int, frozenset[Label]]:
        passed = {start: frozenset[Label]()}
        for before, node in nx.bfs_edges(tree, start):
            passed[node] = passed[before] | in_block.get(node, frozenset())
        return passed

    found: dict[frozenset[Label], list[list[int]]] = {}
    for pair in pairs.tolist():
        found.setdefault(from_site(pair[0])[pair[1]], []).append(pair)
    return found
