"""Which values never go together, and so whom a change can reach."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from actionmine.base.errors import UserError
from actionmine.effects.objects import Changes, Objects
from actionmine.effects.sampling import Sample
from actionmine.effects.tallies import count_sets
from actionmine.tables.layout import NO_TERM, Layout

EXPECTED_ROWS = 20  # that chance alone would give a pair, for its absence to mean something
MOST_PAIRS = 20_000_000


@dataclass(frozen=True, eq=False)
class Possible:
    layout: Layout
    never: np.ndarray  # rows of (a flexible term, a term that no row has with it), rising

    @classmethod
    def found(
        cls, sample: Sample, attributes: Sequence[int], count: Callable[[np.ndarray], np.ndarray]
    ) -> Self:
        """The sample names the suspects, and `count` gives the rows of sets of terms in the whole table."""
        layout, codes = sample.layout, sample.objects.codes
        sizes = np.zeros(layout.term_count)
        for attribute in attributes:
            own = np.bincount(codes[attribute], sample.weights)[1:]
            sizes[layout.offsets[attribute] + 1 :][: len(own)] = own
        least = EXPECTED_ROWS * sample.weights.sum() / (1 if sample.is_whole else 2)
        pairs = _common_pairs(layout, sizes, least)
        seen = count_sets(layout, codes, np.ones((1, sample.objects.count), np.uint8), pairs, pairs[:, :0])
        pairs = pairs[seen[:, 0] == 0]
        if len(pairs) and not sample.is_whole:
            terms = np.union1d(pairs, [NO_TERM])  # which counts all rows
            counts = count(np.vstack([np.column_stack([terms, terms]), pairs]))
            first, second = counts[np.searchsorted(terms, pairs.T)]
            pairs = pairs[(counts[len(terms) :] == 0) & (first * second >= EXPECTED_ROWS * counts[0])]
        pairs = np.vstack([pairs, pairs[:, ::-1]])
        return cls(layout, np.unique(pairs[pairs[:, 0] >= layout.first_flexible_term], axis=0))

    @cached_property
    def _partners(self) -> dict[int, set[int]]:
        partners: dict[int, set[int]] = {}
        for term, other in self.never.tolist():
            partners.setdefault(term, set()).add(other)
        return partners

    def partners(self, term: int) -> set[int]:
        return self._partners.get(term, set())

    def barred(self, after: Iterable[int]) -> list[int] | None:
        """The terms that keep an object from taking these values; None if they exclude each other."""
        after = list(after)
        barred = set().union(*map(self.partners, after))
        changed = {self.layout.attribute_of[term] for term in after}
        if not barred.isdisjoint(after):
            return None
        return sorted(term for term in barred if self.layout.attribute_of[term] not in changed)

    def reached(self, objects: Objects, changes: Changes) -> np.ndarray:
        """A mask of the objects that have the from-values, would change, and would still be possible."""
        before, after = zip(*changes, strict=True)
        if (barred := self.barred(after)) is None:
            return np.zeros(objects.count, np.bool_)
        mask = objects.having(self.layout, before) & ~objects.having(self.layout, after)
        for attribute, code in map(self.layout.split, barred):
            mask &= objects.codes[attribute] != code
        return mask


def _common_pairs(layout: Layout, sizes: np.ndarray, least: float) -> np.ndarray:
    """Pairs of terms, one of them flexible, whose sizes multiply to at least `least`."""
    terms = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)].astype(np.int32)
    ends = np.searchsorted(-sizes[terms], -least / sizes[terms] * (1 - 1e-12), side="right")
    ends = np.minimum(ends, np.arange(len(terms)))
    if ends.sum() > MOST_PAIRS:
        raise UserError(
            f"These columns have {ends.sum():,} common pairs of values, and the limit is {MOST_PAIRS:,}. "
            "Name fewer with --stable and --flexible."
        )
    seconds = np.arange(ends.sum()) - np.repeat(np.cumsum(ends) - ends, ends)
    pairs = np.column_stack([np.repeat(terms, ends), terms[seconds]])
    first, second = layout.attribute_of[pairs.T]
    return pairs[(first != second) & (np.maximum(first, second) >= layout.stable_count)]
