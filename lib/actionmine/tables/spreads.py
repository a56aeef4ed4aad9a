"""How a column's numbers are spread, in a summary that is small, exact and can be added up.

It is enough to find the column's cuts once the few intervals that they fall in have been looked into.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from actionmine.tables.binning import equal_frequency_cuts


@dataclass(frozen=True, eq=False)
class Spread:
    """Rising intervals, each with its least and greatest number and its rows.

    The numbers of one interval are equal but for their last `shift` bits, so all spreads lie on one grid.
    """

    lows: np.ndarray
    highs: np.ndarray
    counts: np.ndarray
    shift: int = 0

    @classmethod
    def of(cls, numbers: np.ndarray, counts: np.ndarray, most: int, within: "Spread | None" = None) -> Self:
        """In at most `most` intervals. With `within`, only of the numbers in its intervals."""
        if within:
            is_inside = numbers <= np.append(within.highs, np.nan)[within._places(numbers)]
            numbers, counts = numbers[is_inside], counts[is_inside]
        numbers = numbers + 0.0  # which makes -0 into 0
        return cls.sum([cls(numbers, numbers, counts.astype(np.int64))], most, within)

    @classmethod
    def sum(cls, parts: Sequence[Self], most: int, within: "Spread | None" = None) -> Self:
        """The finest that has at most `most` intervals, none of which spans two of `within`."""
        lows = np.concatenate([part.lows for part in parts])
        order = np.argsort(lows)
        lows = lows[order]
        highs, counts = (
            np.concatenate([getattr(p, name) for p in parts])[order] for name in ("highs", "counts")
        )
        # Two neighbours stay apart as long as the shift spares some bit in which they differ.
        bits = lows.view(np.uint64)
        differences = bits[1:] ^ bits[:-1]
        if within:
            differences[np.diff(within._places(lows)) > 0] = np.iinfo(np.uint64).max
        shift = max(part.shift for part in parts)
        if len(differences) >= most:
            shift = max(shift, int(np.partition(differences, -most)[-most]).bit_length())
        starts = np.flatnonzero(np.append(True, differences >> np.uint64(shift))[: len(lows)])
        return cls(lows[starts], np.maximum.reduceat(highs, starts), np.add.reduceat(counts, starts), shift)

    def in_doubt(self, bins: int) -> "Spread | None":
        """The intervals of several numbers that may hold a cut, or a number that needs a bin of its own."""
        is_mixed = self.lows < self.highs
        is_doubted = self.counts > self.counts.sum() // bins
        is_doubted[np.searchsorted(self.highs, equal_frequency_cuts(self.highs, self.counts, bins))] = True
        is_doubted[-1] = True  # a cut there is not listed
        if not (is_doubted & is_mixed).any():
            return None
        # A cut may move a little once its neighbours are known.
        chosen = (np.convolve(is_doubted, [1, 1, 1])[1:-1] > 0) & is_mixed
        return Spread(self.lows[chosen], self.highs[chosen], self.counts[chosen])

    def refined(self, doubted: "Spread", finer: "Spread") -> "Spread":
        """With the intervals of `finer` in place of the `doubted` ones. It can no longer be added to."""
        kept = ~np.isin(self.lows, doubted.lows)
        lows, highs, counts = (
            np.append(getattr(self, name)[kept], getattr(finer, name)) for name in ("lows", "highs", "counts")
        )
        order = np.argsort(lows)
        return Spread(lows[order], highs[order], counts[order])

    def _places(self, numbers: np.ndarray) -> np.ndarray:
        """The last interval that starts at or below each number, or -1."""
        return np.searchsorted(self.lows, numbers, side="right") - 1
