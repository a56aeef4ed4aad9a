"""LERS on a table in memory: the marked sets of one class. The search is divided, and the rows are not."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from actionmine.base.errors import UserError
from actionmine.counting.entries import DIGITS, Entries, codes_of, entries_of, grouped_by_code
from actionmine.mining.portions import Portion
from actionmine.mining.search_kernel import (
    HITS,
    INFREQUENT,
    MATCHES,
    MOST_TERMS,
    TERMS,
    UNCERTAIN,
    UNIT,
    MarkedSets,
    Marking,
    Terms,
    scratch_for,
    search_units,
)
from actionmine.rules.subsets import has_better_subset
from actionmine.rules.term_sets import TermSets, in_order
from actionmine.tables.folding import FoldedTable

MOST_SETS = 5_000_000
BELOW_SUPPORT, BELOW_CERTAINTY = "sets below --min-support", "sets below --certainty"

_BATCH = 1 << 16
NARROW_THE_SEARCH = "Raise --min-support, lower --max-length, or mine fewer columns."


def check_set_count(count: int) -> None:
    if count > MOST_SETS:
        raise UserError(f"The search passed its limit of {MOST_SETS:,} marked sets. {NARROW_THE_SEARCH}")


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
        marked = frequent & marking.is_certain(hits, self._misses)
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
        self._make_room(_BATCH)
        entries = entries_of(self._weights, self._sides)
        for attribute in np.unique(layout.attribute_of[terms]):
            own = terms[layout.attribute_of[terms] == attribute]
            units = np.empty(len(own), UNIT)
            units["term"], (units["piece"], units["pieces"]) = own, pieces[ranks[own]].T
            grouped, units["start"], units["end"] = grouped_by_code(
                entries, table.codes[attribute], own - layout.offsets[attribute]
            )
            others = np.where(np.arange(len(last_ranks)) == attribute, -1, last_ranks)
            yield from self._search(units, grouped, Terms(ranks, self._misses, others))

    def _search(self, units: np.ndarray, entries: Entries, terms: Terms) -> Iterator[TermSets]:
        table, marking = self.table, self.marking
        while len(units) and not self.stop[0]:
            found = self._found
            findings = MarkedSets(found, np.zeros((len(units), 2), np.int64), self.stop)
            scratch = scratch_for(units, terms, 2 * DIGITS, marking.max_length)
            done, used, too_long = search_units(
                codes_of(table), entries, terms, units, marking, scratch, findings, tiny=table.is_tiny
            )
            if too_long:
                raise UserError(
                    f"The search passed its limit of {MOST_TERMS} terms a rule. {NARROW_THE_SEARCH}"
                )
            hits, matches = (found[:used, place].astype(np.int64) for place in (HITS, MATCHES))
            yield TermSets(in_order(found[:used, TERMS:]), hits, matches)
            self.tally[BELOW_SUPPORT] += int(findings.rejected[:done, INFREQUENT].sum())
            self.tally[BELOW_CERTAINTY] += int(findings.rejected[:done, UNCERTAIN].sum())
            units = units[done:]
            if not done:
                check_set_count(len(found))
                self._make_room(min(4 * len(found), MOST_SETS + 1))

    def _make_room(self, sets: int) -> None:
        self._found = np.empty((sets, TERMS + min(self.marking.max_length, MOST_TERMS)), np.int32)


def minimal(sets: TermSets, chosen: np.ndarray, tiny: bool) -> TermSets:
    """Those of the `chosen` sets that have no proper subset among all portions' `sets`."""
    places = np.flatnonzero(chosen)
    return sets[places[~has_better_subset(sets.terms, places, np.empty((len(sets), 0)), tiny=tiny)]]
