"""Sets of terms with their counts, as arrays."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from actionmine.tables.layout import NO_TERM


def stacked(arrays: Sequence[np.ndarray]) -> np.ndarray:
    """Arrays of term sets, one under the other, padded to the widest."""
    result = np.full((sum(map(len, arrays)), max(a.shape[1] for a in arrays)), NO_TERM, np.int32)
    start = 0
    for array in arrays:
        result[start : start + len(array), : array.shape[1]] = array
        start += len(array)
    return result


def in_order(terms: np.ndarray) -> np.ndarray:
    """Each row's terms rising, then its padding, in no more columns than the longest needs."""
    rising = np.sort(terms.astype(np.uint32), axis=1).view(np.int32)
    width = max(1, int((rising != NO_TERM).any(axis=0).sum()))
    return np.ascontiguousarray(rising[:, :width])


@dataclass(frozen=True, eq=False)
class TermSets:
    terms: np.ndarray  # [set, place], as `in_order` gives them
    hits: np.ndarray
    matches: np.ndarray

    @classmethod
    def concat(cls, parts: Sequence[Self]) -> Self:
        return cls(
            stacked([part.terms for part in parts]),
            np.concatenate([part.hits for part in parts]),
            np.concatenate([part.matches for part in parts]),
        )

    def __len__(self) -> int:
        return len(self.terms)

    def __getitem__(self, which: np.ndarray | slice) -> Self:
        return type(self)(self.terms[which], self.hits[which], self.matches[which])
