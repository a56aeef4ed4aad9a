"""The classical search on a table in parts: level by level, so that each level's sets are counted at once.

It finds just what the depth-first search does, and drops a set for the same reasons.
"""

from collections import Counter

import numpy as np

from actionmine.counting.candidates import Join
from actionmine.counting.counters import SetCounter, TooManySets
from actionmine.counting.grouping import HELD, SOURCE
from actionmine.counting.lookup import distinct, places_in, subsets_without_one
from actionmine.counting.tables import CountedTable
from actionmine.mining.grabbing import CountedGroups, FromSides, probes_of
from actionmine.mining.lers import BELOW_CERTAINTY, BELOW_SUPPORT
from actionmine.mining.search_kernel import MOST_TERMS, Marking
from actionmine.rules.term_sets import TermSets, in_order, stacked
from actionmine.tables.layout import NO_TERM, Layout

MOST_CANDIDATES = 4_000_000  # of one level


def _longer(sets: np.ndarray, layout: Layout) -> tuple[np.ndarray, np.ndarray]:
    join = Join(sets, layout.attribute_of)
    if join.size > MOST_CANDIDATES or (join.size and sets.shape[1] == MOST_TERMS):
        raise TooManySets
    return join.candidates()


def marked_by_level(
    counter: SetCounter, table: CountedTable, target: int, marking: Marking, tally: Counter[str]
) -> TermSets:
    """The marked sets of one class; with `marking.minimal`, only those with no marked subset."""
    sets = table.terms_in(marking.min_hits)
    tally[BELOW_SUPPORT] += len(table.terms_in(1)) - len(sets)
    subset_misses = np.full((len(sets), 1), table.rows - table.class_rows(target))
    found = []
    while True:
        hits, misses = counter.count(sets, [target]).T[:2]
        hit_margin, miss_margin = counter.margin(hits), counter.margin(misses)
        is_frequent = hits + hit_margin >= marking.min_hits
        is_marked = is_frequent & marking.is_certain(hits + hit_margin, np.maximum(misses - miss_margin, 0))
        found.append(TermSets(sets, hits, hits + misses)[is_marked])
        tally[BELOW_SUPPORT] += int((~is_frequent & (hits > 0)).sum())
        tally[BELOW_CERTAINTY] += int((is_frequent & ~is_marked).sum())
        can_grow = is_frequent
        if marking.minimal:
            is_needed = (misses[:, None] != subset_misses).all(axis=1)
            is_done = marking.is_certain(np.maximum(hits - hit_margin, 0), misses + miss_margin)
            can_grow = is_frequent & is_needed & ~is_done
        if sets.shape[1] == marking.max_length or not can_grow.any():
            return TermSets.concat(found)
        sets, subsets = _longer(sets[can_grow], table.layout)
        subset_misses = misses[can_grow][subsets]


def from_sides_by_level(
    counter: SetCounter, table: CountedTable, schemas: np.ndarray, wanted: FromSides
) -> CountedGroups:
    """Every set on the attributes of a probe that has enough rows of the source class."""
    layout = table.layout
    owners, is_probed = probes_of(schemas, layout, wanted.algorithm)
    probed = distinct(in_order(np.where(is_probed, layout.attribute_of[schemas[owners]], NO_TERM)))
    sets, found, sums = table.terms_in(wanted.min_hits), [], []
    for length, useful in enumerate(_subsets_by_length(probed), 1):
        if length > 1:
            sets, _ = _longer(sets, layout)
        sets = sets[places_in(useful, layout.attribute_of[sets]) >= 0]
        counts = counter.count(sets, [wanted.source, wanted.target])
        is_frequent = counts[:, SOURCE] + counter.margin(counts[:, SOURCE]) >= wanted.min_hits
        sets, counts = sets[is_frequent], counts[is_frequent]
        is_probed = places_in(probed, layout.attribute_of[sets]) >= 0
        found.append(sets[is_probed])
        sums.append(np.pad(counts[is_probed], [(0, 0), (0, 2 * HELD - counts.shape[1])]).astype(np.int32))
    return CountedGroups(layout, table.rows, stacked(found), np.concatenate(sums))


def _subsets_by_length(sets: np.ndarray) -> list[np.ndarray]:
    """All subsets of any of `sets`, from the shortest."""
    lengths, levels = (sets != NO_TERM).sum(axis=1), list[np.ndarray]()
    for length in range(sets.shape[1], 0, -1):
        inherited = subsets_without_one(levels[-1]) if levels else []
        levels.append(distinct(np.concatenate([sets[lengths == length, :length], *inherited])))
        if len(levels[-1]) * length > MOST_CANDIDATES:
            raise TooManySets
    return levels[::-1]
