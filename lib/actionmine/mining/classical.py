"""The classical search, by support and certainty, on any table: its marked sets, and their action rules."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

import numpy as np

from actionmine.counting.counters import SetCounter, TooManySets
from actionmine.counting.tables import CountedTable, TableInMemory
from actionmine.flow import PORTIONS, Engine, part_key
from actionmine.flow.shuffling import scramble
from actionmine.mining.goal import Goal
from actionmine.mining.grabbing import Rows, Schemas
from actionmine.mining.lers import MOST_SETS, check_set_count
from actionmine.mining.levels import from_sides_by_level, marked_by_level
from actionmine.mining.portions import Portion
from actionmine.mining.search_kernel import Marking
from actionmine.mining.steps import (
    MARKED_SETS,
    RULES,
    SETS,
    FindMarkedSets,
    GrabFewRules,
    GrabRules,
    Mix,
    Price,
    check_rule_count,
)
from actionmine.mining.workload import foretold_seconds
from actionmine.rules.batches import RuleBatch
from actionmine.rules.term_sets import TermSets
from actionmine.tables.folding import FoldedTable
from actionmine.tables.layout import Layout

Found = TypeVar("Found")
Marked = tuple[dict[int, TermSets], Counter[str]]  # by class, and what the thresholds removed

_PORTION_SECONDS = 5  # so that a long search can show how far it has come
_MOST_ROUNDS = 50
_FEW_STEPS = 2 * 10**9  # distinct rows times schemas
_PAIRING_STEPS = 1000  # for a schema whose from-sides are counted already


def marked_sets(engine: Engine, table: CountedTable, markings: dict[int, Marking]) -> Marked:
    """The marked sets of each class in `markings`."""
    by_level = partial(_by_level, table=table, markings=markings, mix=Mix())
    depth_first = partial(_depth_first, engine, markings=markings, mix=Mix())
    return _searched(engine, table, list(markings), by_level, depth_first)


def classical_rules(
    engine: Engine, table: CountedTable, goal: Goal, price: Price | None = None
) -> tuple[RuleBatch, Counter[str]]:
    """The action rules that pass the goal's thresholds, in no order, and what each threshold removed."""
    target, mix = goal.target, Mix(goal.options.min_stable, goal.options.min_flexible)

    def schemas_of(sets: TermSets, counter: SetCounter) -> Schemas:
        return Schemas(sets, counter.count(sets.terms, [target])[:, 2:] if table.held_rows else None)

    def by_level(counter: SetCounter) -> tuple[Schemas, Rows, Counter[str]]:
        sets, tally = _by_level(counter, table, {target: goal.marking}, mix)
        from_sides = from_sides_by_level(counter, table, sets[target].terms, goal.from_sides())
        return schemas_of(sets[target], counter), from_sides, tally

    def depth_first(whole: TableInMemory) -> tuple[Schemas, Rows, Counter[str]]:
        sets, tally = _depth_first(engine, whole, {target: goal.marking}, mix)
        return whole.searched(engine, [target], partial(schemas_of, sets[target])), whole.folded, tally

    schemas, rows, tally = _searched(engine, table, [goal.source, target], by_level, depth_first)
    owners = _owners(schemas.sets.terms, table.layout, engine.tasks)
    portions = engine.put((part_key(PORTIONS, n), schemas.take(owners == n)) for n in range(engine.tasks))
    steps = len(schemas.sets) * (len(rows.weights) if isinstance(rows, FoldedTable) else _PAIRING_STEPS)
    step = GrabFewRules if steps < _FEW_STEPS and not engine.shares_files else GrabRules
    output = engine.run(step(rows, goal, price), portions)
    parts, count = [], 0
    for part in output.values(RULES):
        parts.append(part)
        check_rule_count(count := count + len(part))
    return RuleBatch.concat(parts), tally + output.tally()


def _searched(
    engine: Engine,
    table: CountedTable,
    classes: Sequence[int],
    by_level: Callable[[SetCounter], Found],
    depth_first: Callable[[TableInMemory], Found],
) -> Found:
    """Depth first in memory, which keeps no candidates; else by level, if those are few enough."""
    if isinstance(table, TableInMemory):
        return depth_first(table)
    try:
        return table.searched(engine, classes, by_level)
    except TooManySets:
        if not (whole := table.in_memory()):
            raise
    return depth_first(whole)


def _by_level(counter: SetCounter, table: CountedTable, markings: dict[int, Marking], mix: Mix) -> Marked:
    tally, found = Counter[str](), {}
    for target, marking in markings.items():
        sets = marked_by_level(counter, table, target, marking, tally)
        found[target] = sets[mix.fits(sets.terms, table.layout)]
        tally[MARKED_SETS] += len(sets if marking.minimal else found[target])
        if tally[MARKED_SETS] > MOST_SETS:
            raise TooManySets
    return found, tally


def _depth_first(engine: Engine, table: TableInMemory, markings: dict[int, Marking], mix: Mix) -> Marked:
    engine.progress.begin("estimate the search")
    seconds = foretold_seconds(table, markings, partial(mix.fits, layout=table.layout), engine.tasks)
    count = engine.tasks * min(_MOST_ROUNDS, 1 + math.floor(seconds / engine.tasks / _PORTION_SECONDS))
    portions = engine.put((part_key(PORTIONS, number), Portion(number, count)) for number in range(count))
    output = engine.run(FindMarkedSets(table.folded, markings, mix), portions)
    check_set_count(output.tally()[MARKED_SETS])
    return dict(output.values(SETS)), output.tally()


def _owners(sets: np.ndarray, layout: Layout, tasks: int) -> np.ndarray:
    """Schemas on the same attributes go to one task, which groups the rows for them once."""
    tokens = np.append(scramble(np.arange(len(layout.attributes))), np.uint64(0))[layout.attribute_of]
    return scramble(tokens[sets].sum(axis=1, dtype=np.uint64)) % np.uint64(tasks)
