"""Hierarchical clustering of weighted points. A tree is a linkage matrix as SciPy defines it."""

from collections.abc import Sequence

import numpy as np

LINKAGES = ("single", "complete", "average")


def link(distances: np.ndarray, weights: np.ndarray, methods: Sequence[str]) -> dict[str, np.ndarray]:
    """Trees over two or more points, each standing for `weights` texts. The square matrix is used up."""
    from scipy.cluster.hierarchy import linkage
    from scipy.spatial.distance import squareform

    condensed = squareform(distances, checks=False)
    return {
        method: _weighted_average_linkage(distances, weights.astype(float))
        if method == "average" and (weights != weights[0]).any()
        else linkage(condensed, method)
        for method in methods
    }


def split_at_root(tree: np.ndarray) -> np.ndarray:
    """Which points lie under the root's second branch. A cut by height fails where heights tie."""
    from scipy.cluster.hierarchy import leaves_list

    points = len(tree) + 1
    first = int(tree[-1, 0])
    side = np.ones(points, bool)
    side[leaves_list(tree)[: 1 if first < points else int(tree[first - points, 3])]] = False
    return side


def node_totals(tree: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The sum of the points' `values` under every node, the points themselves first."""
    totals = values.tolist()
    for left, right in tree[:, :2].astype(int).tolist():
        totals.append(totals[left] + totals[right])
    return np.array(totals)


def _weighted_average_linkage(distances: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The nearest-neighbour chain. SciPy's own cannot start from clusters of unequal size."""
    points = len(weights)
    np.fill_diagonal(distances, np.inf)
    nodes, sizes, heights = list(range(points)), [1] * points, [0.0] * points
    merges: list[Sequence[float]] = []
    chain: list[int] = []
    barred = np.zeros(points)  # adding this to a row is quicker than writing a column
    kept = 0
    while len(merges) < points - 1:
        chain = chain or [kept]
        row = distances[chain[-1]] + barred
        closest = int(row.argmin())
        if len(chain) == 1 or row[closest] < row[chain[-2]]:
            chain.append(closest)
            continue
        gone, kept = chain.pop(), chain.pop()
        heights[kept] = max(row[kept], heights[kept], heights[gone])  # rounding must not sink a parent
        sizes[kept] += sizes[gone]
        merges.append((nodes[kept], nodes[gone], heights[kept], sizes[kept]))
        nodes[kept] = points + len(merges) - 1
        total = weights[kept] + weights[gone]
        mean = (weights[kept] * distances[kept] + weights[gone] * row) / total
        weights[kept] = total
        distances[kept] = distances[:, kept] = mean
        barred[gone] = np.inf

    tree = np.array(merges)
    order = np.argsort(tree[:, 2], kind="stable")
    renumbered = np.concatenate([np.arange(points), points + np.argsort(order)])
    tree[:, :2] = np.sort(renumbered[tree[:, :2].astype(int)], axis=1)
    return tree[order]
