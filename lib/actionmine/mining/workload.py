"""Foretells how long the search of a table in memory will take, and refuses one that could not end well.

A small search is known as such from the table's shape. For any other, random sets are drawn level by level:
those that the search would extend get a random further term, and the share that lives on scales the count.
"""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from actionmine.base.errors import UserError
from actionmine.counting.candidates import with_one_more
from actionmine.counting.lookup import subsets_without_one
from actionmine.counting.tables import TableInMemory
from actionmine.mining import lers
from actionmine.mining.search_kernel import MOST_TERMS, Marking
from actionmine.mining.statistics import set_counts
from actionmine.rules.term_sets import stacked

MOST_SECONDS = 3600  # for each task

_SHORT_SECONDS = 20
_SET_SECONDS, _WORD_SECONDS = 1e-8, 3e-10  # to test one set, and for each word of its bitset
_DRAWS = (400, 20_000)  # a level; the first only tells whether the second is worth its time
_FEWEST_SURVIVORS = 3  # fewer could be luck, and would be scaled up to millions
_SAFETY = 3  # how far the marked sets must seem to pass their limit
_BEYOND_DOUBT = 100  # times a limit, on the first draws

Wanted = Callable[[np.ndarray], np.ndarray]


class _Level(NamedTuple):
    seconds: float
    marked: float


def foretold_seconds(table: TableInMemory, markings: dict[int, Marking], wanted: Wanted, tasks: int) -> float:
    """Roughly, on one core; 0 for a short search. `wanted` picks the marked sets that will be kept."""
    if sum(_most_seconds(table, *each) for each in markings.items()) < _SHORT_SECONDS:
        return 0
    for draws in _DRAWS:
        by_length = np.zeros((MOST_TERMS + 1, 2))
        for target, marking in markings.items():
            for length, level in enumerate(_levels(table, target, marking, wanted, draws), 2):
                by_length[length] += level
        seconds, marked = by_length.cumsum(axis=0).T
        if seconds[-1] < 2 and marked[-1] < lers.MOST_SETS:
            return 0
        if max(marked[-1] / lers.MOST_SETS, seconds[-1] / MOST_SECONDS / tasks) > _BEYOND_DOUBT:
            break
    if marked[-1] > _SAFETY * lers.MOST_SETS:
        fault = f"find about {_rounded(marked[-1])} marked sets, and the limit is {lers.MOST_SETS:,}"
    elif seconds[-1] > MOST_SECONDS * tasks:
        hours = _rounded(seconds[-1] / tasks / 3600)
        fault = f"take about {hours} hours on {tasks} core{'s' * (tasks > 1)}, and the limit is one"
    else:
        return float(seconds[-1])
    longest = np.count_nonzero((seconds <= MOST_SECONDS * tasks) & (marked <= lers.MOST_SETS)) - 1
    raise UserError(
        f"The search would {fault}. Give --max-length {longest}, raise --min-support, or mine fewer columns."
    )


def _rounded(number: float) -> str:
    return f"{float(f'{number:.2g}'):,.15g}"


def _most_seconds(table: TableInMemory, target: int, marking: Marking) -> float:
    attributes = table.layout.attribute_of[table.terms_in(marking.min_hits)[:, 0]]
    values = np.bincount(attributes)
    # On given attributes, no two sets share a row.
    height = len(table.folded.weights)
    disjoint = min(height, table.class_rows(target) // marking.min_hits)
    possible = set_counts(values.tolist(), min(marking.max_length, MOST_TERMS))
    sets = sum(min(count, math.comb(len(values), k) * disjoint) for k, count in enumerate(possible))
    return float(sets * (_SET_SECONDS + _WORD_SECONDS * height / 64))


def _levels(
    table: TableInMemory, target: int, marking: Marking, wanted: Wanted, draws: int
) -> Iterator[_Level]:
    """From the pairs on. It errs on the low side, as the search drops fewer sets than are dropped here."""

    def counts(sets: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The misses, whether each set is marked, and whether it can grow."""
        hits, misses = table.count(sets, [target]).astype(np.int64).T[:2]
        is_marked = (hits >= marking.min_hits) & marking.is_certain(hits, misses)
        return misses, is_marked, (hits >= marking.min_hits) & ~(is_marked & marking.minimal)

    random, terms = np.random.default_rng(0), table.terms_in(marking.min_hits)
    alive = terms = terms[counts(terms)[2]]
    count = float(len(alive))  # of the sets that `alive` is drawn from
    for length in range(2, min(marking.max_length, MOST_TERMS) + 1):
        if len(alive) < _FEWEST_SURVIVORS:
            return
        drawn = random.choice(alive, draws), random.choice(terms[:, 0], draws)
        sets = with_one_more(*drawn, table.layout.attribute_of)
        weight = count * len(terms) / draws / length  # a set can be drawn by way of each of its terms
        answers = counts(stacked([sets, *subsets_without_one(sets)]))
        misses, is_marked, can_grow = (answer.reshape(length + 1, len(sets)) for answer in answers)
        is_tested = can_grow[1:].all(axis=0)
        is_needed = (misses[0] != misses[1:]).all(axis=0) | (not marking.minimal)
        is_kept = is_tested & is_marked[0] & (marking.minimal or wanted(sets))
        shares = table.term_rows[sets[is_tested]].min(axis=1) / table.rows
        seconds = (_SET_SECONDS + _WORD_SECONDS * shares * len(table.folded.weights) / 64).sum()
        yield _Level(weight * seconds, weight * is_kept.sum() * (is_kept.sum() >= _FEWEST_SURVIVORS))
        alive = sets[is_tested & is_needed & can_grow[0]]
        count = weight * len(alive)
