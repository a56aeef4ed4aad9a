"""The loops of the neighbour and tree classifiers, compiled."""

import numpy as np

from actionmine.base.compiled import Kernel


@Kernel
def neighbour_votes(
    indptr: np.ndarray,
    indices: np.ndarray,
    starts: np.ndarray,
    holders: np.ndarray,
    counts: np.ndarray,
    k: int,
) -> np.ndarray:
    """The classes of each text's k nearest training texts, and of all that tie with the last.

    The distance is the number of terms that only one of two texts has.
    """
    lengths = np.zeros(len(counts), np.int32)
    for row in holders:
        lengths[row] += 1
    sizes = counts.sum(axis=1)
    longest = lengths.max() if len(lengths) else 0
    distances = np.empty_like(lengths)
    votes = np.zeros((len(indptr) - 1, counts.shape[1]), np.int64)
    for text in range(len(votes)):
        length = np.int32(indptr[text + 1] - indptr[text])
        for row in range(len(lengths)):
            distances[row] = lengths[row] + length
        for term in indices[indptr[text] : indptr[text + 1]]:
            for row in holders[starts[term] : starts[term + 1]]:
                distances[np.uint32(row)] -= 2
        reach = longest + length
        at_distance = np.zeros(reach + 1, np.int64)
        votes_at_distance = np.zeros((reach + 1, counts.shape[1]), np.int64)
        within_reach = 0
        for row in range(len(lengths)):
            distance = distances[row]
            if distance <= reach:
                for label in range(counts.shape[1]):
                    votes_at_distance[distance, label] += counts[row, label]
                at_distance[distance] += sizes[row]
                within_reach += sizes[row]
                while within_reach - at_distance[reach] >= k:
                    within_reach -= at_distance[reach]
                    reach -= 1
        for distance in range(reach + 1):
            for label in range(counts.shape[1]):
                votes[text, label] += votes_at_distance[distance, label]
    return votes


@Kernel
def descend(indptr: np.ndarray, indices: np.ndarray, terms: np.ndarray, children: np.ndarray) -> np.ndarray:
    """The leaf that each text reaches."""
    asked = terms.max() + 1
    last_text_with = np.full(asked, -1, np.int64)
    leaves = np.zeros(len(indptr) - 1, np.int64)
    for text in range(len(leaves)):
        for term in indices[indptr[text] : indptr[text + 1]]:
            if term < asked:
                last_text_with[term] = text
        node = 0
        while terms[node] >= 0:
            node = children[node, int(last_text_with[terms[node]] == text)]
        leaves[text] = node
    return leaves
