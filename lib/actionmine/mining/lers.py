"""LERS: the marked sets of one class. The search space is divided among tasks, and the rows are not."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from actionmine.base.errors import UserError
from actionmine.mining.portions import Portion
from actionmine.mining.search_kernel import INFREQUENT, MOST_TERMS, UNCERTAIN, Marking, search_units
from actionmine.rules.subsets import has_better_subset
from actionmine.rules.term_sets import TermSets, in_order
from actionmine.tables.folding import FoldedTable

MOST_SETS = 5_000_000
BELOW_SUPPORT, BELOW_CERTAINTY = "sets below --min-support", "sets below --certainty"

_BATCH = 1 << 16
_NARROW_THE_SEARCH = "Raise --min-support, lower --max-length, or mine fewer columns."


def check_set_count(count: int) -> None:
    if count > MOST_SETS:
        raise UserError(f"The search passed its limit of {MOST_SETS:,} marked sets. {_NARROW_THE_SEARCH}")


@dataclass
class Search:
    """Finds marked sets. With `marking.minimal` they are the minimal ones and a few more: see `minimal`."""

    table: FoldedTable
    target: int
    marking: Marking
    stop: np.ndarray = field(default_factory=lambda: np.zeros(1, np.bool_))
    tally: Counter[str] = field(default_factory=Counter)

    def __post_init__(self) -> None:
        table = self.table
        self._sides = (table.classes != self.target).view(np.uint8)
        self._weights = table.weights
        if self.marking.numerator == self.marking.denominator:
            # One miss spoils a certain rule, so their number does not matter and each needs one bit.
            self._weights = np.where(self._sides, np.minimum(table.weights, 1), table.weights)
        self._distinct_rows, self._hits, self._misses = self._count_terms()

    def marked_sets(self, portion: Portion) -> Iterator[TermSets]:
        """This portion's sets, in batches; at least one batch."""
        marking, hits, matches = self.marking, self._hits, self._hits + self._misses
        frequent = hits >= marking.min_hits
        marked = frequent & (hits * marking.denominator >= marking.numerator * matches)
        singles = np.flatnonzero(marked & (portion.number == 0))
        yield TermSets(singles[:, None].astype(np.int32), hits[singles], matches[singles])
        if portion.number == 0:
            self.tally[BELOW_SUPPORT] += int((~frequent & (hits > 0)).sum())
            self.tally[BELOW_CERTAINTY] += int((frequent & ~marked).sum())
        can_grow = frequent
        if marking.minimal:
            all_misses = self._weights.sum(dtype=np.int64, where=self._sides == 1)
            can_grow = frequent & ~marked & (self._misses < all_misses)
        if marking.max_length > 1:
            yield from self._longer_sets(np.flatnonzero(can_grow), portion)

    def _count_terms(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        offsets = self.table.layout.offsets
        counts = np.zeros((3, offsets[-1]), np.int64)
        for start in range(0, len(self._sides), 1 << 18):  # in slices, since bincount widens its input
            rows = slice(start, start + (1 << 18))
            weights = self._weights[rows].astype(np.float64)
            misses = weights * self._sides[rows]
            for attribute, column in enumerate(self.table.codes):
                codes, terms = (
                    column[rows].astype(np.intp),
                    counts[:, offsets[attribute] : offsets[attribute + 1]],
                )
                for total, each in zip(terms, (None, weights - misses, misses), strict=True):
                    total += np.bincount(codes, each, len(total)).astype(np.int64)
        counts[:, offsets[:-1]] = 0  # a missing cell matches no term
        return counts[0], counts[1], counts[2]

    def _longer_sets(self, terms: np.ndarray, portion: Portion) -> Iterator[TermSets]:
        table, layout = self.table, self.table.layout
        ranks = np.full(layout.term_count, -1, np.int64)
        terms = terms[np.argsort(self._distinct_rows[terms], kind="stable")]
        ranks[terms] = np.arange(len(terms))
        attributes, distinct_rows = table.codes.shape
        pieces = portion.pieces(
            self._distinct_rows[terms], distinct_rows, attributes, self.marking.max_length
        )
        terms = terms[pieces[:, 0] < pieces[:, 1]]
        last_ranks = np.maximum.reduceat(ranks, layout.offsets[:-1])
        found = np.empty((_BATCH, 2 + min(self.marking.max_length, MOST_TERMS)), np.int32)
        rejected = np.zeros(2, np.int64)
        for attribute in np.unique(layout.attribute_of[terms]):
            own_terms = terms[layout.attribute_of[terms] == attribute]
            grouped_rows, starts, ends = self._rows_of(attribute, own_terms)
            units = np.column_stack([own_terms, starts, ends, pieces[ranks[own_terms]]])
            others = np.where(np.arange(len(last_ranks)) == attribute, -1, last_ranks)
            fixed = (table.codes, layout.offsets, self._weights, self._sides, ranks, others, self._misses)
            while len(units) and not self.stop[0]:
                done, used, too_long = search_units(
                    *fixed, grouped_rows, units, self.marking, self.stop, rejected, found, tiny=table.is_tiny
                )
                if too_long:
                    raise UserError(
                        f"The search passed its limit of {MOST_TERMS} terms a rule. {_NARROW_THE_SEARCH}"
                    )
                counts = found[:used, :2].astype(np.int64)
                yield TermSets(in_order(found[:used, 2:]), counts[:, 0], counts[:, 1])
                units = units[done:]
                if not done:
                    check_set_count(len(found))
                    found = np.empty((min(4 * len(found), MOST_SETS + 1), found.shape[1]), np.int32)
        self.tally.update(
            {BELOW_SUPPORT: int(rejected[INFREQUENT]), BELOW_CERTAINTY: int(rejected[UNCERTAIN])}
        )

    def _rows_of(self, attribute: int, terms: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The mined rows in order of their values, and where each term's start and end."""
        column = self.table.codes[attribute]
        rows = np.argsort(column, kind="stable").astype(np.uint32)
        if len(self.table.held):
            rows = rows[self._weights[rows] > 0]
        rising, codes = column[rows], (terms - self.table.layout.offsets[attribute]).astype(column.dtype)
        return rows, np.searchsorted(rising, codes), np.searchsorted(rising, codes, side="right")


def minimal(sets: TermSets, chosen: np.ndarray, tiny: bool) -> TermSets:
    """Those of the `chosen` sets that have no proper subset among all portions' `sets`."""
    places = np.flatnonzero(chosen)
    return sets[places[~has_better_subset(sets.terms, places, np.empty((len(sets), 0)), tiny=tiny)]]
