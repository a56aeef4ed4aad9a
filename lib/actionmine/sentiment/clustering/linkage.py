"""Hierarchical clustering of weighted points. A tree is a linkage matrix as SciPy defines it."""

from collections.abc import Sequence

import numpy as np

from actionmine.sentiment.clustering.linkage_kernel import (
    FEW_POINTS,
    chain_merges,
    number_nodes,
    spanning_merges,
)

LINKAGES = ("single", "complete", "average")


def link(distances: np.ndarray, weights: np.ndarray, methods: Sequence[str]) -> dict[str, np.ndarray]:
    """Trees over two or more points, each standing for `weights` texts. The square matrix is used up."""
    points, trees = len(weights), {}
    tiny = points <= FEW_POINTS
    for method in methods:
        if method == "single":
            pairs, heights = spanning_merges(distances, tiny=tiny)
        else:
            own = distances if method == methods[-1] else distances.copy()
            pairs, heights = chain_merges(own, weights.astype(float), method == "average", tiny=tiny)
        order, nodes = np.argsort(heights, kind="stable"), 2 * points - 1
        trees[method] = tree = np.empty((points - 1, 4))
        tree[:, 2] = heights[order]
        number_nodes(pairs[order], np.arange(nodes), np.ones(nodes, np.int64), tree, tiny=tiny)
    return trees


def split_at_root(tree: np.ndarray) -> np.ndarray:
    """Which points lie under the root's second branch. A cut by height fails where heights tie."""
    points, branches = len(tree) + 1, tree[:, :2].astype(int).tolist()
    side = [False] * (2 * points - 1)
    side[branches.pop()[1]] = True
    for node, (left, right) in reversed(list(enumerate(branches, points))):
        side[left] = side[right] = side[node]
    return np.array(side[:points])


def node_totals(tree: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The sum of the points' `values` under every node, the points themselves first."""
    totals = values.tolist()
    for left, right in tree[:, :2].astype(int).tolist():
        totals.append(totals[left] + totals[right])
    return np.array(totals)
