"""Finds, among many sets, those that a subset of theirs makes redundant."""

import numpy as np

from actionmine.base.compiled import Kernel, helper


@helper
def _slot(edges: np.ndarray, edge: np.int64) -> np.int64:
    """Where `edge` is, or would go, in an open hash table whose free slots hold 0."""
    mask = len(edges) - 1
    slot = (edge * np.int64(0x2545F4914F6CDD1D) >> 32) & mask
    while edges[slot] and edges[slot] != edge:
        slot = (slot + 1) & mask
    return slot


@Kernel
def has_better_subset(sets: np.ndarray, chosen: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """For each `chosen` row of `sets`: is another row a proper subset, with no lower value in `scores`?

    Rows hold distinct sets of items in one common order, padded with -1. They are put in a trie, whose
    nodes are the slots of a hash table of (parent, item) edges.
    """
    width = sets.shape[1]
    items = 0
    for row in range(len(sets)):
        for place in range(width):
            items += sets[row, place] >= 0
    size = 4
    while size < items + items // 4 + 2:
        size *= 2
    edges = np.zeros(size, np.int64)
    set_at = np.full(size, -1, np.int32)
    root = np.int64(size)
    for row in range(len(sets)):
        node = root
        for place in range(width):
            if sets[row, place] >= 0:
                edge = (node + 1) << 32 | np.int64(sets[row, place])
                node = _slot(edges, edge)
                edges[node] = edge
        set_at[node] = row
    answers = np.zeros(len(chosen), np.bool_)
    nodes, next_places = np.full(width + 1, root), np.zeros(width + 1, np.int64)
    for number in range(len(chosen)):
        row, depth, next_places[0] = chosen[number], 0, 0
        while depth >= 0 and not answers[number]:
            place = next_places[depth]
            if place == width or sets[row, place] < 0:
                depth -= 1
                continue
            next_places[depth] += 1
            node = _slot(edges, (nodes[depth] + 1) << 32 | np.int64(sets[row, place]))
            if edges[node]:
                subset = set_at[node]
                if subset >= 0 and subset != row:
                    answers[number] = True
                    for score in range(scores.shape[1]):
                        answers[number] &= scores[subset, score] >= scores[row, score]
                depth += 1
                nodes[depth], next_places[depth] = node, place + 1
    return answers
