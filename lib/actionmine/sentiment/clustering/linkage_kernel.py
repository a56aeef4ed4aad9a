"""Distances and merges on a square matrix, read only along its rows. Ties go as they do in SciPy."""

import numpy as np

from actionmine.base.compiled import InPlaceKernel, Kernel, helper

FEW_POINTS = 60  # are interpreted
_BLOCK = 256


@InPlaceKernel
def fill_distances(
    starts: np.ndarray,
    features: np.ndarray,
    values: np.ndarray,
    feature_starts: np.ndarray,
    holders: np.ndarray,
    held_values: np.ndarray,
    norms: np.ndarray,
    distances: np.ndarray,
) -> None:
    """From one sparse matrix, by point and by feature, and its points' squared norms."""
    for point in range(len(norms)):
        row, own = distances[point], norms[point]
        for other in range(len(norms)):
            row[other] = own + norms[other]
        for place in range(starts[point], starts[point + 1]):
            twice, feature = 2 * values[place], features[place]
            for held in range(feature_starts[feature], feature_starts[feature + 1]):
                row[holders[held]] -= twice * held_values[held]
        for other in range(len(norms)):
            row[other] = np.sqrt(max(row[other], 0.0))


@Kernel
def spanning_merges(distances: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Single linkage, by Prim's method: a point of each side of every merge, and the merges' heights."""
    points = len(distances)
    pairs, heights = np.empty((points - 1, 2), np.int64), np.empty(points - 1)
    outside, gaps = np.arange(1, points), np.full(points - 1, np.inf)
    last = 0
    for merge in range(points - 1):
        row, count, closest, least = distances[last], points - 1 - merge, 0, np.inf
        for place in range(count):
            gap = gaps[place] = min(gaps[place], row[outside[place]])
            if gap < least:
                closest, least = place, gap
        pairs[merge, 0], pairs[merge, 1], heights[merge] = last, outside[closest], least
        last = outside[closest]
        for place in range(closest, count - 1):
            outside[place], gaps[place] = outside[place + 1], gaps[place + 1]
    return pairs, heights


@Kernel
def chain_merges(
    distances: np.ndarray, weights: np.ndarray, is_average: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Average or complete linkage, by the nearest-neighbour chain. Both arrays are used up.

    A merge writes one row. Writing its column too would miss the cache at every cell, so each other row
    catches up only when it is next read.
    """
    points = len(distances)
    pairs, heights = np.empty((points - 1, 2), np.int64), np.empty(points - 1)
    chain, seen, last_merge = np.empty(points, np.int64), np.zeros(points, np.int64), np.full(points, -1)
    length = first = 0
    for point in range(points):
        distances[point, point] = np.inf
    for merge in range(points - 1):
        if length == 0:
            while weights[first] == 0:
                first += 1
            chain[0], length = first, 1
        while True:
            row = _caught_up(distances, chain[length - 1], pairs, seen, last_merge, merge)
            closest = _first_least(row.view(np.int64))
            least = row[closest]
            if length > 1 and row[chain[length - 2]] == least:
                closest = chain[length - 2]
                break
            chain[length] = closest
            length += 1
        length -= 2
        _caught_up(distances, closest, pairs, seen, last_merge, merge)
        gone, kept = min(closest, chain[length + 1]), max(closest, chain[length + 1])
        for side in (gone, kept):
            if last_merge[side] >= 0:  # rounding must not sink a parent
                least = max(least, heights[last_merge[side]])
        _merge_rows(distances[gone], distances[kept], weights[gone], weights[kept], is_average)
        pairs[merge, 0], pairs[merge, 1], heights[merge] = gone, kept, least
        weights[kept] += weights[gone]
        weights[gone], last_merge[gone], last_merge[kept], seen[kept] = 0, -1, merge, merge + 1
    return pairs, heights


@helper
def _first_least(bits: np.ndarray) -> int:
    """Distances sort as their bits do, and the least of a block of integers is found several at a time."""
    least, place = bits[0], 0
    for start in range(0, len(bits), _BLOCK):
        block, lowest = bits[start : start + _BLOCK], least
        for at in range(len(block)):
            lowest = min(lowest, block[at])
        if lowest < least:
            least, place = lowest, start
    while bits[place] != least:
        place += 1
    return place


@helper
def _caught_up(
    distances: np.ndarray,
    point: int,
    pairs: np.ndarray,
    seen: np.ndarray,
    last_merge: np.ndarray,
    merges: int,
) -> np.ndarray:
    row: np.ndarray = distances[point]
    for merge in range(seen[point], merges):
        gone, kept = pairs[merge, 0], pairs[merge, 1]
        row[gone] = np.inf
        if last_merge[kept] == merge:
            row[kept] = distances[kept, point]
    seen[point] = merges
    return row


@helper
def _merge_rows(
    gone: np.ndarray, kept: np.ndarray, gone_weight: float, weight: float, is_average: bool
) -> None:
    """Each row's own cell is infinite, and so both become so."""
    if is_average:
        for other in range(len(kept)):
            kept[other] = (gone_weight * gone[other] + weight * kept[other]) / (gone_weight + weight)
    else:
        for other in range(len(kept)):
            kept[other] = max(gone[other], kept[other])


@InPlaceKernel
def number_nodes(pairs: np.ndarray, parents: np.ndarray, sizes: np.ndarray, tree: np.ndarray) -> None:
    """From merges in order, each side named by any of its points, to the nodes and sizes of `tree`."""
    for merge in range(len(pairs)):
        node = len(pairs) + 1 + merge
        left, right = _root(parents, pairs[merge, 0]), _root(parents, pairs[merge, 1])
        parents[left] = parents[right] = node
        sizes[node] = sizes[left] + sizes[right]
        tree[merge, 0], tree[merge, 1], tree[merge, 3] = min(left, right), max(left, right), sizes[node]


@helper
def _root(parents: np.ndarray, node: int) -> int:
    while parents[node] != node:
        parents[node] = parents[parents[node]]
        node = parents[node]
    return node
