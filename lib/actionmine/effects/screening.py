"""A quick, adjusted look at every change of some attributes, which decides only what is worth estimating.

Rows are grouped into *cells* by their values. A cell's log-odds are its hits beyond those that the other
attributes predict, as in Peto's method, so a change is the difference of two cells.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from actionmine.effects.chances import expit
from actionmine.effects.comparing import Study


class Glance(NamedTuple):
    """For each of some rules."""

    z: np.ndarray
    weakest_z: np.ndarray  # of what one change adds to the others
    converted: np.ndarray  # roughly, and good only for ranking


class Cells:
    """Of the `changed` attributes and then the `kept` ones. A row of terms in that order names a cell."""

    def __init__(self, study: Study, changed: Sequence[int], kept: Sequence[int]) -> None:
        layout, objects, weights = study.layout, study.sample.objects, study.case_weights
        self._changed = len(changed)
        attributes = [*changed, *kept]
        self._offsets = layout.offsets[attributes]
        self._radices = [len(layout.attributes[attribute]) + 1 for attribute in attributes]
        keys = self._keys([objects.codes[attribute] for attribute in attributes])
        if np.prod(self._radices, dtype=np.float64) <= len(keys):
            self._known = np.flatnonzero(np.bincount(keys))
            cells = np.searchsorted(self._known, np.arange(self._known[-1] + 1))[keys]
        else:
            self._known, cells = np.unique(keys, return_inverse=True)
        members = np.empty(len(self._known), np.intp)
        members[cells] = np.arange(len(cells))
        self._codes = np.column_stack([objects.codes[attribute][members] for attribute in attributes])
        own = study.model.part(objects, changed)
        chances = expit(study.logits - study.case_shift - own + weights @ own / weights.sum())
        # One more cell, of which nothing is known, stands for those that no row has.
        surplus = np.bincount(cells, weights * (study.sample.wanted - chances), len(members) + 1)
        self._sizes = np.bincount(cells, weights * chances * (1 - chances), len(members) + 1) + 1e-9
        self._log_odds = surplus / self._sizes

    def pairs(self, most_cells: int) -> tuple[np.ndarray, np.ndarray]:
        """The terms before and after each promising change from one of the largest cells to another."""
        cells = np.flatnonzero(self._codes.all(axis=1))
        cells = cells[np.argsort(-self._sizes[cells], kind="stable")[:most_cells]]
        is_pair = self._log_odds[cells, None] < self._log_odds[cells]
        for place, codes in enumerate(self._codes[cells].T):
            is_pair &= (codes[:, None] != codes) == (place < self._changed)
        before, after = (self._codes[cells[side]] + self._offsets for side in np.nonzero(is_pair))
        return before, after

    def glance(self, before: np.ndarray, after: np.ndarray) -> Glance:
        old, new = self._cells(before), self._cells(after)
        weakest = np.full(len(old), np.inf)
        for place in range(self._changed if self._changed > 1 else 0):
            without = np.where(np.arange(after.shape[1]) == place, before, after)
            weakest = np.minimum(weakest, self._z(self._cells(without), new))
        return Glance(
            self._z(old, new), weakest, (self._log_odds[new] - self._log_odds[old]) * self._sizes[old]
        )

    def _z(self, old: np.ndarray, new: np.ndarray) -> np.ndarray:
        return (self._log_odds[new] - self._log_odds[old]) / np.sqrt(
            1 / self._sizes[new] + 1 / self._sizes[old]
        )

    def _keys(self, columns: Sequence[np.ndarray]) -> np.ndarray:
        keys = np.zeros(len(columns[0]), np.int64)
        for codes, radix in zip(columns, self._radices, strict=True):
            keys = keys * radix + codes
        return keys

    def _cells(self, terms: np.ndarray) -> np.ndarray:
        keys = self._keys(list((terms - self._offsets).T))
        places = np.searchsorted(self._known, keys)
        return np.where(np.append(self._known, -1)[places] == keys, places, len(self._known))
