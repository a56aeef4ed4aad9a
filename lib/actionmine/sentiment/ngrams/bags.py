"""Texts as sets of terms: a sparse Boolean matrix that knows its columns' names, and needs no SciPy."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from actionmine.text.arrays import encode, flatten, nested, positions

if TYPE_CHECKING:
    from scipy.sparse import csr_array


@dataclass(frozen=True)
class Bags:
    """Text i has the terms `vocabulary[indices[indptr[i] : indptr[i + 1]]]`, each once, in that order."""

    vocabulary: pl.Series
    indptr: np.ndarray
    indices: np.ndarray

    def __len__(self) -> int:
        return len(self.indptr) - 1

    @classmethod
    def of_pairs(cls, vocabulary: pl.Series, rows: np.ndarray, columns: np.ndarray, height: int) -> "Bags":
        """From (row, column) pairs in any order, repeats allowed."""
        pairs = rows.astype(np.int64) << 32
        pairs |= columns
        pairs.sort()
        is_new = np.ones(len(pairs), bool)
        is_new[1:] = pairs[1:] != pairs[:-1]
        pairs = pairs[is_new]
        indptr = np.searchsorted(pairs, np.arange(height + 1, dtype=np.int64) << 32)
        return cls(vocabulary.alias("term"), indptr, pairs.astype(np.int32))

    @classmethod
    def of_lists(cls, terms: pl.Series) -> "Bags":
        rows, flat = flatten(terms)
        vocabulary, columns = encode(flat)
        return cls.of_pairs(vocabulary, rows, columns, len(terms))

    @classmethod
    def stacked(cls, parts: Sequence["Bags"], vocabulary: pl.Series | None = None) -> "Bags":
        """The rows of all `parts`, over `vocabulary`; by default, over all their terms by code point."""
        named = pl.concat([pl.Series("term", [], pl.String), *(part.vocabulary for part in parts)])
        if vocabulary is None:
            vocabulary = named.unique().sort()
        found = positions(named, vocabulary)
        ends = np.cumsum([len(part.vocabulary) for part in parts], dtype=np.int64)
        moved = [
            part._renumbered(vocabulary, numbers)
            for part, numbers in zip(parts, np.split(found, ends), strict=False)
        ]
        sizes = np.concatenate([[0], *(np.diff(part.indptr) for part in moved)])
        indices = np.concatenate([np.empty(0, np.int32), *(part.indices for part in moved)])
        return cls(vocabulary.alias("term"), np.cumsum(sizes), indices)

    def over(self, vocabulary: pl.Series) -> "Bags":
        """The same texts, with only these terms, numbered as they are there."""
        return self._renumbered(vocabulary, positions(self.vocabulary, vocabulary))

    def take(self, rows: np.ndarray) -> "Bags":
        sizes = np.diff(self.indptr)[rows]
        indptr = np.concatenate([[0], np.cumsum(sizes)])
        entries = np.repeat(self.indptr[rows] - indptr[:-1], sizes) + np.arange(indptr[-1])
        return Bags(self.vocabulary, indptr, self.indices[entries])

    def without_unused(self) -> "Bags":
        used = np.bincount(self.indices, minlength=len(self.vocabulary)) > 0
        numbers = np.cumsum(used, dtype=np.int32) - 1
        return Bags(self.vocabulary.filter(used), self.indptr, numbers[self.indices])

    def _renumbered(self, vocabulary: pl.Series, numbers: np.ndarray) -> "Bags":
        columns = numbers[self.indices]
        known = columns >= 0
        return Bags.of_pairs(vocabulary, rows_of(self.indptr)[known], columns[known], len(self))

    def lists(self) -> pl.Series:
        """Each text's terms, as a List(String) series."""
        return nested(self.vocabulary.gather(self.indices), rows_of(self.indptr), len(self)).alias("terms")

    def matrix(self) -> "csr_array":
        from scipy.sparse import csr_array

        narrow = self.indptr.astype(np.int32) if len(self.indices) < 2**31 else self.indptr
        shape = (len(self), len(self.vocabulary))
        return csr_array((np.ones(len(self.indices), bool), self.indices, narrow), shape=shape)


def rows_of(indptr: np.ndarray) -> np.ndarray:
    """The row of each stored entry."""
    return np.repeat(np.arange(len(indptr) - 1, dtype=np.int32), np.diff(indptr))
