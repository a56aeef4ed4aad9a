"""Finds, among many sets, those that a subset of theirs makes redundant."""

from typing import NamedTuple

import numpy as np

from actionmine.base.compiled import InPlaceKernel, helper


class _Trie(NamedTuple):
    """Its nodes are the slots of an open hash table of (parent, item) edges. The root is one past them."""

    edges: np.ndarray  # 0 in a free slot
    set_at: np.ndarray  # by node: the row of the set that ends there, or -1


class _Walk(NamedTuple):
    """By depth, while a set's subsets are looked up."""

    nodes: np.ndarray
    next_places: np.ndarray


def has_better_subset(sets: np.ndarray, chosen: np.ndarray, scores: np.ndarray, tiny: bool) -> np.ndarray:
    """For each `chosen` row of `sets`: is another row a proper subset, with no lower value in `scores`?

    Rows hold distinct sets of items in one common order, padded with -1.
    """
    items = int(np.count_nonzero(sets >= 0))
    size = 1 << (items + items // 4 + 2).bit_length()
    trie = _Trie(np.zeros(size, np.int64), np.full(size + 1, -1, np.int32))
    walk = _Walk(*np.zeros((2, sets.shape[1] + 1), np.int64))
    answers = np.zeros(len(chosen), np.bool_)
    _find_subsets(sets, chosen, scores, trie, walk, answers, tiny=tiny)
    return answers


@helper
def _slot(edges: np.ndarray, edge: np.int64) -> np.int64:
    """Where `edge` is, or would go."""
    mask = len(edges) - 1
    slot = (edge * np.int64(0x2545F4914F6CDD1D) >> 32) & mask
    while edges[slot] and edges[slot] != edge:
        slot = (slot + 1) & mask
    return slot


@InPlaceKernel
def _find_subsets(
    sets: np.ndarray, chosen: np.ndarray, scores: np.ndarray, trie: _Trie, walk: _Walk, answers: np.ndarray
) -> None:
    edges, set_at, nodes, next_places = trie.edges, trie.set_at, walk.nodes, walk.next_places
    width = sets.shape[1]
    nodes[0] = len(edges)
    for row in range(len(sets)):
        node = nodes[0]
        for place in range(width):
            if sets[row, place] >= 0:
                edge = (node + 1) << 32 | np.int64(sets[row, place])
                node = _slot(edges, edge)
                edges[node] = edge
        set_at[node] = row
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
