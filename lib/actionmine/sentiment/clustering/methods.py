"""The ways to split weighted points in two."""

import itertools
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from actionmine.sentiment.clustering.distances import pairwise_distances
from actionmine.sentiment.clustering.linkage import LINKAGES, link, split_at_root

if TYPE_CHECKING:
    from scipy.sparse import csr_array

METHODS = (*LINKAGES, "kmeans", "cooperative")


@dataclass(frozen=True)
class Method:
    side: np.ndarray  # True or False for each point
    trees: dict[str, np.ndarray] = field(default_factory=dict)  # by linkage


def split_in_two(points: "csr_array", weights: np.ndarray, method: str, seed: int = 0) -> Method:
    if len(weights) < 2:
        return Method(np.zeros(len(weights), bool))
    if method == "kmeans":
        return Method(_two_means(points, weights, seed))
    trees = link(pairwise_distances(points), weights, LINKAGES if method == "cooperative" else [method])
    return Method(majority_vote([split_at_root(tree) for tree in trees.values()], weights), trees)


def majority_vote(sides: list[np.ndarray], weights: np.ndarray) -> np.ndarray:
    """Which side a clustering calls True is chance, so each is first turned to agree most with the rest."""

    def agreement(votes: np.ndarray) -> int:
        return sum(int(weights[one == other].sum()) for one, other in itertools.combinations(votes, 2))

    turns = itertools.product([False], *[(False, True)] * (len(sides) - 1))
    aligned = max((np.array(sides) ^ np.array(turn)[:, None] for turn in turns), key=agreement)
    return 2 * aligned.sum(axis=0) > len(sides)


def _two_means(points: "csr_array", weights: np.ndarray, seed: int) -> np.ndarray:
    from sklearn.cluster import KMeans
    from threadpoolctl import threadpool_limits

    with threadpool_limits(1):  # threads would add floats in no fixed order
        return KMeans(2, n_init=10, random_state=seed).fit_predict(points, sample_weight=weights) == 1
