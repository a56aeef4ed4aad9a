"""The mining steps. Mappers divide the search space, and every task counts on the whole folded table."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from actionmine.base.errors import UserError
from actionmine.flow import TALLY, Dataset, Engine, Record, Step, part_key
from actionmine.flow.shuffling import scramble
from actionmine.mining.goal import Goal
from actionmine.mining.grabbing import FromSides, grab_rules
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
from actionmine.tables.layout import NO_TERM

PORTIONS, RULES = "portion", "rules"
MARKED_SETS, SCHEMAS = "marked sets", "schemas"
MOST_RULES = 5_000_000


def check_rule_count(count: int) -> None:
    if count > MOST_RULES:
        raise UserError(
            f"More than {MOST_RULES:,} rules pass, which is the limit. Raise --min-support or "
            "--min-confidence, or lower --max-length. "
            "Without --prune, --holdout or --forest, --top N lifts it."
        )


@dataclass
class SearchStep(Step):
    """Maps a portion of the search to (owner, marked sets). A set's owner is decided by its attributes."""

    reads = (PORTIONS,)
    threaded = True

    table: FoldedTable
    markings: dict[int, Marking]  # by class
    portions: int
    stop: np.ndarray = field(default_factory=lambda: np.zeros(1, np.bool_), kw_only=True)

    def run_on(self, engine: Engine) -> Dataset:
        portions = engine.put(
            (part_key(PORTIONS, n), Portion(n, self.portions)) for n in range(self.portions)
        )
        output = engine.run(self, portions)
        check_set_count(output.tally()[MARKED_SETS])
        return output

    def cancel(self) -> None:
        self.stop[0] = True

    def warm_up(self) -> None:
        if not self.table.is_tiny:
            use_every_kernel(self.table)

    def map(self, records: Iterator[Record]) -> Iterator[Record]:
        for _, portion in records:
            for target, marking in self.markings.items():
                search = Search(self.table, target, marking, self.stop)
                found, count = [], 0
                for batch in search.marked_sets(portion):
                    found.append(batch if marking.minimal else batch[self._is_wanted(batch)])
                    check_set_count(count := count + len(found[-1]))
                sets = TermSets.concat(found)
                yield TALLY, search.tally + Counter({MARKED_SETS: count})
                owners = self._owners(sets)
                for owner in range(self.portions):
                    # Whether a set is minimal may hang on any other, so then each owner gets them all.
                    yield (
                        f"{part_key(PORTIONS, owner)}.{target}",
                        sets if marking.minimal else sets[owners == owner],
                    )

    def own_sets(self, key: str, values: Iterator[TermSets]) -> tuple[int, TermSets]:
        """A reducer's class, and its portion of the wanted sets."""
        owner, target = map(int, key.partition("/")[2].split("."))
        parts, count = [], 0
        for part in values:
            parts.append(part)
            check_set_count(count := count + len(part))
        sets = TermSets.concat(parts)
        if self.markings[target].minimal:
            sets = minimal(sets, (self._owners(sets) == owner) & self._is_wanted(sets), self.table.is_tiny)
        return target, sets

    def _is_wanted(self, sets: TermSets) -> np.ndarray:
        return np.ones(len(sets), np.bool_)

    def _owners(self, sets: TermSets) -> np.ndarray:
        layout = self.table.layout
        tokens = np.append(scramble(np.arange(len(layout.attributes))), np.uint64(0))[layout.attribute_of]
        return scramble(
            sum((tokens[terms] for terms in sets.terms.T), np.zeros(len(sets), np.uint64))
        ) % np.uint64(self.portions)


class FindClassificationRules(SearchStep):
    """Reduces to (RULES, (class, minimal marked sets))."""

    name = "LERS"

    def reduce(self, key: str, values: Iterator[TermSets]) -> Iterator[Record]:
        yield RULES, self.own_sets(key, values)


@dataclass
class FindActionRules(SearchStep):
    """Reduces to (RULES, RuleBatch): its schemas' rules that pass every threshold."""

    name = "LERS and action rules"

    goal: Goal
    price: Callable[[RuleBatch, Counter[str]], RuleBatch] | None = None  # adds costs, and drops by them

    def reduce(self, key: str, values: Iterator[TermSets]) -> Iterator[Record]:
        goal, options, table = self.goal, self.goal.options, self.table
        _, schemas = self.own_sets(key, values)
        tally = Counter({SCHEMAS: len(schemas)})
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

    def _is_wanted(self, sets: TermSets) -> np.ndarray:
        options = self.goal.options
        flexible = (sets.terms >= self.table.layout.first_flexible_term).sum(axis=1)
        stable = (sets.terms != NO_TERM).sum(axis=1) - flexible
        return (flexible >= options.min_flexible) & (stable >= options.min_stable)


def use_every_kernel(table: FoldedTable) -> None:
    """Mine a few rows of the same types, too many to be interpreted."""
    rows = np.arange(600)
    sample = replace(
        table,
        codes=np.ones((len(table.codes), len(rows)), table.codes.dtype),
        classes=(rows % 2).astype(table.classes.dtype),
        weights=np.ones(len(rows), np.int32),
        held=table.held[:0],
    )
    sets = TermSets.concat(list(Search(sample, 1, Marking(1, 0, 1, 2, False)).marked_sets(Portion())))[
        rows[:1]
    ]
    list(grab_rules(sample, minimal(sets, np.ones(1, np.bool_), tiny=False), FromSides("sargs", 0, 1)))
    fisher_log_p(rows, rows, rows, rows)
