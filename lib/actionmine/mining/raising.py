"""The default of `lers`: the sets in which each term raises a class's share beyond chance.

A term is tested on the rows that have the set's other terms: those with it against those without it.
The search goes level by level, and drops a set only when no superset could pass. Where a level would still
have too many sets, it takes just those that grow from the most promising ones of the level before.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from actionmine.counting.candidates import Join, with_one_more
from actionmine.counting.counters import SetCounter
from actionmine.counting.lookup import distinct, starts_of_runs, subsets_without_one
from actionmine.counting.tables import CountedTable
from actionmine.mining.statistics import fisher_log_p
from actionmine.rules.term_sets import TermSets, in_order, stacked
from actionmine.tables.layout import NO_TERM

MOST_CANDIDATES = 2_000_000  # of a level that is searched in full
NARROWED_COUNTS = 500_000  # for any other level


@dataclass(frozen=True, eq=False)
class Raising:
    """Which sets are wanted."""

    target: int
    min_hits: int
    max_length: int
    log_p_limits: np.ndarray | None  # by a set's length; without them, any rise will do


class Raised(NamedTuple):
    sets: TermSets
    merits: np.ndarray  # the hits that a set owes to its weakest term
    narrowed_from: int | None  # the first length that was not searched in full
    repeats: int  # the sets left out for having just the rows of another


class _Level(NamedTuple):
    """Sets of one length. By place: the counts of the set without the term there."""

    sets: np.ndarray
    hits: np.ndarray
    misses: np.ndarray
    subset_hits: np.ndarray  # [set, place]
    subset_misses: np.ndarray

    def take(self, which: np.ndarray) -> "_Level":
        return _Level(*(column[which] for column in self))


def raising_sets(counter: SetCounter, table: CountedTable, wanted: Raising) -> Raised:
    sets, class_rows = table.terms_in(wanted.min_hits), table.class_rows(wanted.target)
    hits, misses = counter.count(sets, [wanted.target]).T[:2]
    all_hits, all_misses = (np.full((len(sets), 1), rows) for rows in (class_rows, table.rows - class_rows))
    level = _Level(sets, hits, misses, all_hits, all_misses)
    found, narrowed_from, terms = [], None, None
    for length in range(1, wanted.max_length + 1):
        level = level.take(np.flatnonzero(level.hits + counter.margin(level.hits) >= wanted.min_hits))
        # A rehearsal is only to learn which sets get counted.
        found.append(_passing(level if counter.is_exact else level.take(np.arange(0)), wanted, table.is_tiny))
        if length == wanted.max_length:
            break
        level = level.take(np.flatnonzero(_can_grow(level, wanted, counter)))
        terms = level.sets[:, 0] if terms is None else terms
        join = Join(level.sets, table.layout.attribute_of)
        if narrowed_from is None and join.size <= MOST_CANDIDATES:
            sets, subsets = join.candidates()
            hits, misses = counter.count(sets, [wanted.target]).T[:2]
            level = _Level(sets, hits, misses, level.hits[subsets], level.misses[subsets])
        else:
            narrowed_from = narrowed_from or length + 1
            level = _from_the_best(level, terms, counter, table, wanted.target)
        if not len(level.sets):
            break
    passing = TermSets.concat([TermSets(each.sets, each.hits, each.hits + each.misses) for each in found])
    kept = _first_with_their_rows(passing, counter, table, wanted.target)
    merits = np.concatenate([_merits(each) for each in found])
    return Raised(passing[kept], merits[kept], narrowed_from, len(passing) - len(kept))


def _merits(level: _Level) -> np.ndarray:
    """A set's hits, less those that its rows would have at the best share of the set without one term."""
    shares = level.subset_hits / (level.subset_hits + level.subset_misses)
    return level.hits - (level.hits + level.misses) * shares.max(axis=1)


def _evidence(level: _Level, place: int) -> np.ndarray:
    """Pearson's chi-square for the term at `place`, with a minus where it lowers the share."""
    hits, misses = level.hits.astype(np.float64), level.misses.astype(np.float64)
    all_hits, all_misses = level.subset_hits[:, place], level.subset_misses[:, place]
    surplus = (level.hits * all_misses - level.misses * all_hits).astype(np.float64)
    rows = all_hits + all_misses
    spread = (hits + misses) * (rows - hits - misses) * all_hits * all_misses
    return surplus * np.abs(surplus) * rows / np.maximum(spread, 1)


def _log_p(level: _Level, place: int, tiny: bool) -> np.ndarray:
    hits, misses = level.subset_hits[:, place] - level.hits, level.subset_misses[:, place] - level.misses
    return fisher_log_p(level.hits, level.hits + level.misses, hits, hits + misses, tiny=tiny)


def _passing(level: _Level, wanted: Raising, tiny: bool) -> _Level:
    places, limits = range(level.sets.shape[1]), wanted.log_p_limits
    # The exact test is slow on large counts, and p is never as low as exp(-2 * (chi-square + 2)).
    least = 0 if limits is None else max(0, -limits[len(places)] / 2 - 2)
    for place in reversed(places):
        level = level.take(np.flatnonzero(_evidence(level, place) > least))
    if limits is not None:
        for place in places:
            level = level.take(_log_p(level, place, tiny) <= limits[len(places)])
    return level


def _can_grow(level: _Level, wanted: Raising, counter: SetCounter) -> np.ndarray:
    """At best, a term of a superset parts h hits from m misses, and its p is then 1 / C(h + m, h).

    For one of this set's terms, m is the misses that it alone excludes; for a new term, the set's misses.
    """
    misses = np.minimum(level.misses, (level.subset_misses - level.misses[:, None]).min(axis=1))
    if wanted.log_p_limits is None:
        return misses > 0
    h, m = (np.maximum(count + counter.margin(count), 1) for count in (level.hits, misses))
    most_log_ways = h * np.log1p(m / h) + m * np.log1p(h / m)
    return (misses > 0) & (most_log_ways >= -wanted.log_p_limits[level.sets.shape[1] + 1 :].max())


def _from_the_best(
    level: _Level, terms: np.ndarray, counter: SetCounter, table: CountedTable, target: int
) -> _Level:
    """The next level, from the sets whose weakest term has the most evidence, each with any of `terms`."""
    length = level.sets.shape[1] + 1
    promise = np.min([_evidence(level, place) for place in range(length - 1)], axis=0)
    best = level.sets[np.argsort(-promise, kind="stable")[: max(1, NARROWED_COUNTS // length // len(terms))]]
    each = np.repeat(best, len(terms), axis=0), np.tile(terms, len(best))
    sets = distinct(with_one_more(*each, table.layout.attribute_of))
    counts = counter.count(stacked([sets, *subsets_without_one(sets)]), [target]).T[:2]
    hits, misses = counts.reshape(2, length + 1, len(sets))
    return _Level(sets, hits[0], misses[0], hits[1:].T, misses[1:].T)


def _first_with_their_rows(
    sets: TermSets, counter: SetCounter, table: CountedTable, target: int
) -> np.ndarray:
    """Of sets with just the same rows, the place of the shortest: in terms, and then in letters."""
    names = table.layout.terms
    sizes = (names["attribute"].str.len_chars() + names["value"].str.len_chars().fill_null(0)).to_numpy()
    lengths, letters = (sets.terms != NO_TERM).sum(axis=1), np.append(sizes, 0)[sets.terms].sum(axis=1)
    order = np.lexsort([*sets.terms.T[::-1], letters, lengths, sets.matches, sets.hits])
    sets = sets[order]
    runs = np.cumsum(starts_of_runs(np.column_stack([sets.hits, sets.matches])))
    # Two sets with equal counts have the same rows if their union has as many.
    pairs, later = [np.empty((0, 2), np.int64)], np.arange(len(sets))
    while len(later) and sum(map(len, pairs)) < NARROWED_COUNTS:
        later = later[later >= len(pairs)]
        later = later[runs[later] == runs[later - len(pairs)]]
        pairs.append(np.column_stack([later - len(pairs), later]))
    earlier, later = np.concatenate(pairs).T
    if not len(later):
        return order
    own, other = sets.terms[later], sets.terms[earlier]
    other = np.where((other[:, :, None] == own[:, None, :]).any(axis=2), NO_TERM, other)
    shared = counter.count(in_order(np.hstack([own, other])), [target])[:, :2].sum(axis=1)
    return np.delete(order, later[shared == sets.matches[later]])
