"""Finds a model's terms in texts by their words' numbers, so that no bigram is spelled out."""

import numpy as np
import polars as pl

from actionmine.text.arrays import encode, positions


class TermIndex:
    def __init__(self, terms: pl.Series) -> None:
        halves = terms.str.splitn(" ", 2).struct.unnest()
        self._words, numbers = encode(pl.concat(halves.get_columns()))
        first, second = np.split(numbers, 2)
        self._unigrams = np.full(len(self._words) + 1, -1, np.int32)  # the last is for an unknown word
        self._unigrams[first[second < 0]] = np.flatnonzero(second < 0)
        self._bigrams = np.append(np.flatnonzero(second >= 0), -1)
        self._pairs = self._pair(first[second >= 0], second[second >= 0])

    def find(self, words: pl.Series, codes: np.ndarray, lines: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For the run of words `words[codes]`: where each of the terms in it ends, and its number."""
        known = positions(words, self._words)[codes]
        ends = 1 + np.flatnonzero((lines[1:] == lines[:-1]) & (known[1:] >= 0) & (known[:-1] >= 0))
        bigrams = self._bigrams[positions(self._pair(known[ends - 1], known[ends]), self._pairs)]
        terms = np.concatenate([self._unigrams[known], bigrams])
        return np.concatenate([np.arange(len(known)), ends])[terms >= 0], terms[terms >= 0]

    def _pair(self, first: np.ndarray, second: np.ndarray) -> pl.Series:
        return pl.Series(first.astype(np.int64) * len(self._words) + second)
