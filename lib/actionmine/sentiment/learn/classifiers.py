"""Trained classifiers: plain arrays that score texts. They are stored as they stand in model files.

`scores` gives a number for each text and class; the highest wins, and the first among equals.
`fits` says whether the arrays are sound, for the kernels that read them check no bounds.
"""

from typing import Protocol

import numpy as np
from msgspec import Struct

from actionmine.sentiment.ngrams.bags import rows_of
from actionmine.sentiment.ngrams.preprocessing import SENTIMENTS

NEIGHBOURS = 5


class Presence(Protocol):
    """Bags, or a CSR matrix: the terms of each text, in rising order."""

    @property
    def indptr(self) -> np.ndarray: ...

    @property
    def indices(self) -> np.ndarray: ...


def row_sums(texts: Presence, by_term: np.ndarray) -> np.ndarray:
    """Each text's sum of its terms' rows in `by_term`, added in the terms' order."""
    rows, height = rows_of(texts.indptr), len(texts.indptr) - 1
    return np.stack([np.bincount(rows, column[texts.indices], height) for column in by_term.T], axis=1)


def _is_real(array: np.ndarray | None, *shape: int) -> bool:
    if array is None:
        return True
    return array.dtype == np.float32 and array.shape == shape and bool(np.isfinite(array).all())


def _is_whole(array: np.ndarray, least: int, beyond: int, *shape: int) -> bool:
    return (
        array.dtype == np.int32 and array.shape == shape and bool(((least <= array) & (array < beyond)).all())
    )


class Linear(Struct, tag="linear", frozen=True):
    """With `squared_lengths`, the terms' weights are divided by the length of the text's vector."""

    weights: np.ndarray  # [term, class]
    bias: np.ndarray  # [class]
    squared_lengths: np.ndarray | None = None  # [term, class]
    sentiment_weights: np.ndarray | None = None  # [sentiment, class]

    def scores(self, texts: Presence, sentiment: np.ndarray | None) -> np.ndarray:
        scores = row_sums(texts, self.weights).astype(np.float64)
        if self.squared_lengths is not None:
            lengths = np.sqrt(row_sums(texts, self.squared_lengths))
            scores /= np.where(lengths > 0, lengths, 1)
        if self.sentiment_weights is not None:
            assert sentiment is not None
            for column, weights in zip(sentiment.T, self.sentiment_weights, strict=True):
                scores += column[:, None] * weights  # a matrix product would round by the batch's size
        return scores + self.bias

    def fits(self, terms: int, classes: int) -> bool:
        return (
            _is_real(self.weights, terms, classes)
            and _is_real(self.bias, classes)
            and _is_real(self.squared_lengths, terms, classes)
            and _is_real(self.sentiment_weights, len(SENTIMENTS), classes)
            and (self.squared_lengths is None or bool((self.squared_lengths >= 0).all()))
        )


class Neighbours(Struct, tag="neighbours", frozen=True):
    """The distinct training rows. Row `holders[i]` has term t for i in `starts[t] : starts[t + 1]`."""

    starts: np.ndarray
    holders: np.ndarray
    counts: np.ndarray  # [row, class]: the training texts that are this row

    def scores(self, texts: Presence, sentiment: np.ndarray | None) -> np.ndarray:
        from actionmine.sentiment.learn.kernels import neighbour_votes

        arrays = (self.starts, self.holders, self.counts)
        return _shares(neighbour_votes(*_kernel_input(texts), *arrays, NEIGHBOURS))

    def fits(self, terms: int, classes: int) -> bool:
        rows, entries = self.counts.size // classes, self.holders.size
        if not (
            _is_whole(self.counts, 0, 2**31, rows, classes)
            and _is_whole(self.holders, 0, rows, entries)
            and _is_whole(self.starts, 0, entries + 1, terms + 1)
            and (self.starts[0], self.starts[-1]) == (0, entries)
            and (np.diff(self.starts) >= 0).all()
        ):
            return False
        return bool((np.diff(rows_of(self.starts).astype(np.int64) * rows + self.holders) > 0).all())


class Tree(Struct, tag="tree", frozen=True):
    """Node 0 is the root, and a node comes before its children."""

    terms: np.ndarray  # [node]: the term it asks about, or -1 at a leaf
    children: np.ndarray  # [node, 2]: where a text goes without the term, and with it
    counts: np.ndarray  # [node, class]: the training texts that reach it

    def scores(self, texts: Presence, sentiment: np.ndarray | None) -> np.ndarray:
        return _shares(self.counts)[self.leaves(texts)]

    def leaves(self, texts: Presence) -> np.ndarray:
        from actionmine.sentiment.learn.kernels import descend

        return descend(*_kernel_input(texts), self.terms, self.children)

    def fits(self, terms: int, classes: int) -> bool:
        nodes = self.terms.size
        return (
            nodes > 0
            and _is_whole(self.terms, -1, terms, nodes)
            and _is_whole(self.children, -1, nodes, nodes, 2)
            and _is_whole(self.counts, 0, 2**31, nodes, classes)
            and bool((self.children > np.arange(nodes)[:, None])[self.terms >= 0].all())
        )


Classifier = Linear | Neighbours | Tree


def _kernel_input(texts: Presence) -> tuple[np.ndarray, np.ndarray]:
    return np.asarray(texts.indptr, np.int64), np.asarray(texts.indices, np.int32)


def _shares(counts: np.ndarray) -> np.ndarray:
    return counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
