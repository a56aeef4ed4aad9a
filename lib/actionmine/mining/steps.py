"""The steps of the classical search. They divide the work, and each task has all the counts that it needs."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from actionmine.base.errors import UserError
from actionmine.flow import PORTIONS, TALLY, Record, Step, part_key
from actionmine.mining.goal import Goal
from actionmine.mining.grabbing import FromSides, Rows, Schemas, grab_rules
from actionmine.mining.lers import Search, check_set_count, minimal
from actionmine.mining.measures import (
    BELOW_CONFIDENCE,
    BELOW_FROM_CERTAINTY,
    NOT_SIGNIFICANT,
    passing_rules,
    tested_on_held_rows,
)
from actionmine.mining.pairing_kernel import TOO_FEW, TOO_MIXED
from actionmine.mining.portions import Portion
from actionmine.mining.search_kernel import Marking
from actionmine.mining.statistics import fisher_log_p
from actionmine.rules.batches import RuleBatch
from actionmine.rules.ordering import best_first
from actionmine.rules.term_sets import TermSets
from actionmine.tables.folding import FoldedTable
from actionmine.tables.layout import NO_TERM, Layout

SETS, RULES = "sets", "rules"
MARKED_SETS, SCHEMAS = "marked sets", "schemas"
MOST_RULES = 5_000_000

Price = Callable[[RuleBatch, Counter[str]], RuleBatch]


def check_rule_count(count: int) -> None:
    if count > MOST_RULES:
        raise UserError(
            f"More than {MOST_RULES:,} rules pass, which is the limit. Raise --min-support or "
            "--min-confidence, or lower --max-length. "
            "Without --prune, --holdout or --forest, --top N lifts it."
        )


@dataclass(frozen=True)
class Mix:
    """The terms that a marked set needs to be wanted."""

    min_stable: int = 0
    min_flexible: int = 0

    def fits(self, sets: np.ndarray, layout: Layout) -> np.ndarray:
        flexible = (sets >= layout.first_flexible_term).sum(axis=1)
        stable = (sets != NO_TERM).sum(axis=1) - flexible
        return (flexible >= self.min_flexible) & (stable >= self.min_stable)


@dataclass
class _MiningStep(Step):
    reads = (PORTIONS,)
    threaded = True

    stop: np.ndarray = field(default_factory=lambda: np.zeros(1, np.bool_), kw_only=True)

    def cancel(self) -> None:
        self.stop[0] = True


@dataclass
class FindMarkedSets(_MiningStep):
    """Maps a portion of the search to (SETS/class, marked sets), and reduces those to the wanted ones."""

    name = "LERS"

    table: FoldedTable
    markings: dict[int, Marking]  # by class
    mix: Mix

    def warm_up(self) -> None:
        if not self.table.is_tiny:
            use_every_kernel(self.table)

    def map(self, records: Iterator[Record]) -> Iterator[Record]:
        for _, portion in records:
            for target, marking in self.markings.items():
                search = Search(self.table, target, marking, self.stop)
                found, count = [], 0
                for batch in search.marked_sets(portion):
                    # A set that is not wanted may still keep another from being minimal.
                    found.append(batch if marking.minimal else batch[self._is_wanted(batch)])
                    check_set_count(count := count + len(found[-1]))
                yield TALLY, search.tally + Counter({MARKED_SETS: count})
                yield part_key(SETS, target), TermSets.concat(found)

    def reduce(self, key: str, values: Iterator[TermSets]) -> Iterator[Record]:
        target, parts, count = int(key.partition("/")[2]), [], 0
        for part in values:
            parts.append(part)
            check_set_count(count := count + len(part))
        sets = TermSets.concat(parts)
        if self.markings[target].minimal:
            sets = minimal(sets, self._is_wanted(sets), self.table.is_tiny)
        yield key, (target, sets)

    def _is_wanted(self, sets: TermSets) -> np.ndarray:
        return self.mix.fits(sets.terms, self.table.layout)


@dataclass
class GrabRules(_MiningStep):
    """Maps a portion of the schemas to (RULES, RuleBatch): their rules that pass every threshold."""

    name = "grab rules"

    table: Rows
    goal: Goal
    price: Price | None = None

    def warm_up(self) -> None:
        if not self.table.is_tiny:
            layout, none = self.table.layout, np.empty(0, np.int32)
            use_every_kernel(FoldedTable(layout, none, none, none, none))

    def map(self, records: Iterator[Record]) -> Iterator[Record]:
        for _, schemas in records:
            yield from self._rules_of(schemas)

    def _rules_of(self, schemas: Schemas) -> Iterator[Record]:
        goal, options, table = self.goal, self.goal.options, self.table
        tally = Counter({SCHEMAS: len(schemas.sets)})
        # These three must see all rules before the first N are known.
        top = None if options.prune or options.holdout or options.baseline.forest else options.search.top
        kept: list[RuleBatch] = []
        from_sides = goal.from_sides()
        for rules in grab_rules(table, schemas, from_sides):
            rules = passing_rules(rules, goal, tally, table.is_tiny)
            if self.price:
                rules = self.price(rules, tally)
            if options.holdout:
                rules = tested_on_held_rows(rules, options.fdr, tally, table.is_tiny)
            kept.append(rules)
            if top and sum(map(len, kept)) > top:
                kept = [best_first(RuleBatch.concat(kept), table.layout, options.order, top)]
            check_rule_count(sum(map(len, kept)))
            if self.stop[0]:
                return
        is_confidence = options.measure == "two-sided" and goal.min_confidence > options.from_certainty
        tally[BELOW_CONFIDENCE if is_confidence else BELOW_FROM_CERTAINTY] += int(
            from_sides.skipped[TOO_MIXED]
        )
        tally[NOT_SIGNIFICANT] += int(from_sides.skipped[TOO_FEW])
        yield TALLY, tally
        yield from ((RULES, rules) for rules in kept)


class GrabFewRules(GrabRules):
    """The same, where that takes less time than a cluster does to start a job."""

    light = True


def use_every_kernel(table: FoldedTable) -> None:
    """Mine a few rows of the same layout, too many to be interpreted."""
    rows = np.arange(600)
    sample = replace(
        table,
        codes=np.ones((len(table.layout.attributes), len(rows)), np.uint8),
        classes=(rows % 2).astype(np.uint8),
        weights=np.ones(len(rows), np.int32),
        held=table.held[:0],
    )
    found = Search(sample, 1, Marking(1, 0, 1, 2, False)).marked_sets(Portion())
    sets = minimal(TermSets.concat(list(found))[rows[:1]], np.ones(1, np.bool_), tiny=False)
    list(grab_rules(sample, Schemas(sets), FromSides("sargs", 0, 1)))
    fisher_log_p(rows, rows, rows, rows)
