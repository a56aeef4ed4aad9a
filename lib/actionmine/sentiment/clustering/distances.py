"""Euclidean distances between the rows of sparse matrices.

Features are multiples of a small power of two, so every sum here is exact, in whatever order it is taken.
"""

import itertools
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from actionmine.sentiment.clustering.linkage_kernel import FEW_POINTS, fill_distances

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_CELLS_AT_ONCE = 1 << 19


def on_grid(values: np.ndarray, bits: int) -> np.ndarray:
    """`values` rounded to `bits` binary places."""
    return np.rint(values * 2.0**bits) / 2.0**bits


def first_equals(points: "csr_array") -> np.ndarray:
    """For each point, the number of the first that is equal to it. The matrix must be canonical."""
    firsts: dict[tuple[bytes, bytes], int] = {}
    spans = itertools.starmap(slice, itertools.pairwise(points.indptr.tolist()))
    keys = ((points.indices[span].tobytes(), points.data[span].tobytes()) for span in spans)
    return np.array([firsts.setdefault(key, number) for number, key in enumerate(keys)])


def pairwise_distances(points: "csr_array") -> np.ndarray:
    distances = np.empty((points.shape[0], points.shape[0]))
    arrays = [
        array
        for matrix in (points, points.T.tocsr())
        for array in (
            matrix.indptr.astype(np.int64),
            matrix.indices.astype(np.int64),
            matrix.data.astype(float),
        )
    ]
    fill_distances(
        *arrays, _squared_norms(points).astype(float), distances, tiny=len(distances) <= FEW_POINTS
    )
    return distances


def nearest(points: "csr_array", leaders: "csr_array") -> np.ndarray:
    """For each point, the number of the nearest leader. Equal points get the same one."""
    if points.shape[1] == 1:
        places, first = np.unique(leaders.toarray(), return_index=True)
        return first[np.searchsorted((places[:-1] + places[1:]) / 2, points.toarray().ravel())]
    found = np.empty(points.shape[0], np.int64)
    for rows, excess in _excesses(points, leaders):
        found[rows] = excess.argmin(axis=1)
    return found


def _excesses(points: "csr_array", others: "csr_array") -> Iterator[tuple[slice, np.ndarray]]:
    """|x - y|² - |x|², for a few points x at a time and all `others` y."""
    norms, by_feature = _squared_norms(others), (-2 * others).T.tocsr()
    step = max(1, _CELLS_AT_ONCE // others.shape[0])
    for start in range(0, points.shape[0], step):
        rows = slice(start, start + step)
        excess = (points[rows] @ by_feature).toarray()
        excess += norms
        yield rows, excess


def _squared_norms(points: "csr_array") -> np.ndarray:
    return points.multiply(points).sum(axis=1)
