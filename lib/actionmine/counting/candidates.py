"""Apriori's step from sets of one length to those that are one term longer."""

import numpy as np

from actionmine.counting.lookup import places_in, starts_of_runs


class Join:
    """Joins any two of `sets`, which are in rising order, that differ in their last attribute alone."""

    def __init__(self, sets: np.ndarray, attribute_of: np.ndarray) -> None:
        self._sets = sets
        is_new_prefix = starts_of_runs(sets[:, :-1])
        self._first_partners = _ends(is_new_prefix | starts_of_runs(attribute_of[sets[:, -1:]]))
        self._partners = _ends(is_new_prefix) - self._first_partners
        self.size = int(self._partners.sum())  # known before any is made

    def candidates(self) -> tuple[np.ndarray, np.ndarray]:
        """The longer sets all of whose subsets are among `sets`, in rising order, and those subsets.

        `subsets[c, p]` is the row in `sets` of candidate c without its term at place p.
        """
        sets, partners = self._sets, self._partners
        left = np.repeat(np.arange(len(sets), dtype=np.int32), partners)
        shifts = (self._first_partners - np.cumsum(partners) + partners).astype(np.int32)
        right = np.arange(self.size, dtype=np.int32) + shifts[left]
        longer, subsets = np.column_stack([sets[left], sets[right, -1]]), [right, left]
        for place in reversed(range(sets.shape[1] - 1)):
            found = places_in(sets, np.delete(longer, place, axis=1))
            kept = np.flatnonzero(found >= 0)
            longer, subsets = longer[kept], [rows[kept] for rows in (found, *subsets)]
        return longer, np.column_stack(subsets)


def _ends(is_start: np.ndarray) -> np.ndarray:
    """For each row, where its run ends."""
    starts = np.flatnonzero(is_start)
    ends = np.append(starts[1:], len(is_start))[: len(starts)]
    return np.repeat(ends, ends - starts)


def with_one_more(sets: np.ndarray, terms: np.ndarray, attribute_of: np.ndarray) -> np.ndarray:
    """Each set with the term beside it, unless it has a term of that attribute already."""
    is_new = (attribute_of[sets] != attribute_of[terms][:, None]).all(axis=1)
    return np.sort(np.column_stack([sets, terms])[is_new], axis=1).astype(np.int32)
