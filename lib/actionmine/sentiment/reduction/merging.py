"""CAARIA on a Boolean matrix of texts by terms."""

from fractions import Fraction
from typing import TYPE_CHECKING, Any

import numpy as np

from actionmine.sentiment.ngrams.bags import rows_of
from actionmine.sentiment.reduction.options import OverlapOptions
from actionmine.sentiment.reduction.search import absorb_classmates

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_TINY = 2000  # entries


def merge_rows(
    presence: Any, classes: Any, overlap: Fraction | float = Fraction(1, 2), overlap_of: str = "tweet"
) -> tuple["csr_array", np.ndarray, np.ndarray]:
    """The merged Boolean rows, their classes, and the merged row that each input row went into.

    Merged rows come in the order of their first input rows. The vocabulary is the terms that some row has.
    """
    from scipy.sparse import csr_array

    options = OverlapOptions(overlap=overlap, overlap_of=overlap_of)  # type: ignore[arg-type]
    presence, classes = csr_array(presence) != 0, np.asarray(classes)
    height = presence.shape[0]
    if classes.shape != (height,):
        raise ValueError(f"expected a class for each of {height} rows, but got the shape {classes.shape}")
    vocabulary = int(np.count_nonzero(np.bincount(presence.indices)))
    absorber = np.empty(height, np.int64)
    for name in np.unique(classes):
        rows = np.flatnonzero(classes == name)
        classmates = presence[rows]
        absorber[rows] = rows[absorbers(classmates.indptr, classmates.indices, options, vocabulary)]
    seeds, group = np.unique(absorber, return_inverse=True)
    members = csr_array((np.ones(height, bool), (group, np.arange(height))), shape=(len(seeds), height))
    merged = (members @ presence).sorted_indices()
    if merged.nnz < 2**31:  # liblinear takes no wider indices
        merged.indices, merged.indptr = merged.indices.astype(np.int32), merged.indptr.astype(np.int32)
    return merged, classes[seeds], group


def absorbers(
    indptr: np.ndarray, indices: np.ndarray, options: OverlapOptions, vocabulary: int
) -> np.ndarray:
    """For each row of one class, the first row of the group that it is merged into."""
    df = np.bincount(indices)
    rarest_first = np.argsort(df)
    terms = np.argsort(rarest_first).astype(np.int32)[indices]
    starts = np.concatenate([[0], np.cumsum(df[rarest_first])])
    holders = rows_of(indptr)[np.argsort(terms, kind="stable")]
    whole = np.arange(len(df) + 1) if options.overlap_of == "tweet" else np.full(len(df) + 1, vocabulary)
    needed = np.maximum(1, -(-whole * options.overlap.numerator // options.overlap.denominator))
    return absorb_classmates(indptr.astype(np.int64), terms, starts, holders, needed, tiny=len(terms) < _TINY)
