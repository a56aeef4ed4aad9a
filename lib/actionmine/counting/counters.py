"""What a search asks for the counts of its sets of terms."""

from collections.abc import Callable, Sequence

import numpy as np

from actionmine.base.errors import UserError
from actionmine.counting.lookup import distinct, places_in
from actionmine.rules.term_sets import stacked

MOST_COUNTS = 30_000_000  # that are kept at once

_DEVIATIONS = 4.5  # a sample is this far off for about one set in 300,000

# From sets and classes to [set, side]: see `SetCounter.count`.
Count = Callable[[np.ndarray, Sequence[int]], np.ndarray]


class TooManySets(UserError):
    """A search that goes level by level would have to keep too many."""

    def __init__(self) -> None:
        super().__init__(
            "The search has too many sets of terms to count on a table this large. Raise --min-support, "
            "lower --max-length, or mine fewer columns."
        )


class SetCounter:
    """Gives exact counts."""

    is_exact = True

    def __init__(self, count: Count) -> None:
        self._count = count

    def count(self, sets: np.ndarray, classes: Sequence[int]) -> np.ndarray:
        """[set, side]: its rows in each of `classes`, then in all others; and again, if rows are held out."""
        return self._count(sets, classes).astype(np.int64)

    def margin(self, counts: np.ndarray) -> np.ndarray:
        """How far the truth may lie from these counts. A search drops a set only if it fails by more."""
        return np.zeros_like(counts)


class Rehearsal(SetCounter):
    """Estimates counts from a sample, and notes the sets that it was asked for."""

    is_exact = False

    def __init__(self, count: Count, scale: float, most_sets: int) -> None:
        super().__init__(count)
        self._scale, self._most_sets = scale, most_sets
        self.asked = np.empty((0, 1), np.int32)

    def count(self, sets: np.ndarray, classes: Sequence[int]) -> np.ndarray:
        asked = distinct(stacked([self.asked, sets]))
        if len(asked) > self._most_sets:
            raise TooManySets
        self.asked = asked
        return (super().count(sets, classes) * self._scale).astype(np.int64)

    def margin(self, counts: np.ndarray) -> np.ndarray:
        return (_DEVIATIONS * np.sqrt(np.maximum(counts, 0) * self._scale)).astype(np.int64)


class Remembering(SetCounter):
    """Counts each set once, for all of `classes`. The `expected` ones are counted with the first."""

    def __init__(self, count: Count, classes: Sequence[int], expected: np.ndarray) -> None:
        super().__init__(count)
        self._classes, self._expected = list(classes), expected
        self._sets, self._counts = expected[:0], np.empty((0, 0), np.int32)

    def count(self, sets: np.ndarray, classes: Sequence[int]) -> np.ndarray:
        places = places_in(self._sets, sets)
        if (places < 0).any() or not self._counts.shape[1]:
            if len(self._sets) + len(sets) > most_sets(self._classes):  # forget, rather than grow
                self._sets, places = self._sets[:0], np.full(len(sets), -1)
            missing = distinct(stacked([self._expected, sets[places < 0]]))
            counts = self._count(missing, self._classes)
            self._counts = np.concatenate([self._counts, counts]) if len(self._sets) else counts
            self._sets, self._expected = stacked([self._sets, missing]), self._expected[:0]
            places = places_in(self._sets, sets)
        sides = len(self._classes) + 1
        known = self._counts[places].reshape(len(sets), self._counts.shape[1] // sides, sides)
        own = known[:, :, [self._classes.index(code) for code in classes]].astype(np.int64)
        others = known.sum(axis=2, keepdims=True) - own.sum(axis=2, keepdims=True)
        return np.concatenate([own, others], axis=2).reshape(len(sets), known.shape[1] * (len(classes) + 1))


def most_sets(classes: Sequence[int]) -> int:
    return MOST_COUNTS // (len(classes) + 4)  # a set's terms take room too
