"""The original programs' way: mine partitions apart and merge their rules. It is approximate."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np
import polars as pl

from actionmine.base.errors import UserError
from actionmine.counting.tables import CountedTable, TableInMemory
from actionmine.flow import TALLY, Engine, Record, Step, part_key
from actionmine.mining.classical import classical_rules
from actionmine.mining.goal import Goal
from actionmine.mining.lers import BELOW_SUPPORT
from actionmine.mining.measures import BELOW_CONFIDENCE, keep
from actionmine.mining.steps import RULES, check_rule_count, use_every_kernel
from actionmine.rules.batches import COUNTS, RuleBatch
from actionmine.tables.folding import FoldedTable

OUTVOTED = "rules outvoted in --forest"

_PARTITIONS = "partition"


def partitions(table: FoldedTable, count: int, stratified: bool, seed: int) -> Iterator[FoldedTable]:
    """Deal the shuffled rows out like cards; if `stratified`, one class after another."""
    canonical = np.lexsort([*table.codes, table.classes]).astype(np.uint32)  # forget the input's order
    rows = np.random.default_rng(seed).permutation(np.repeat(canonical, table.weights[canonical]))
    if stratified:
        rows = rows[np.argsort(table.classes[rows], kind="stable")]
    for number in range(count):
        distinct, weights = np.unique(rows[number::count], return_counts=True)
        codes, classes = table.codes[:, distinct], table.classes[distinct]
        yield replace(table, codes=codes, classes=classes, weights=weights.astype(np.int32))


@dataclass
class MinePartitions(Step):
    """Maps a partition to (RULES, its rules), mined as if it were the whole table."""

    name = "mine partitions"
    reads = (_PARTITIONS,)
    threaded = True

    goal: Goal
    sample: FoldedTable

    def warm_up(self) -> None:
        use_every_kernel(self.sample)

    def map(self, records: Iterator[Record]) -> Iterator[Record]:
        for key, part in records:
            table = TableInMemory(part)
            goal = Goal.of(self.goal.options, table, self.goal.source, self.goal.target)
            if goal.options.baseline.merge == "sum":  # a rule's thresholds wait for the sums
                from_hits = goal.min_from_hits if goal.options.algorithm == "apriori" else 1
                goal = replace(goal, min_from_hits=from_hits, min_confidence=Fraction(0))
            with Engine(tasks=1) as engine:
                rules, tally = classical_rules(engine, table, goal)
            yield TALLY, tally
            yield key.replace(_PARTITIONS, RULES), rules


def forest_rules(engine: Engine, counted: CountedTable, goal: Goal) -> tuple[RuleBatch, Counter[str]]:
    options = goal.options.baseline
    assert options.forest
    if options.forest > goal.rows:
        raise UserError(
            f"--forest: {goal.rows:,} rows cannot fill {options.forest:,} partitions. Ask for fewer."
        )
    if not (whole := counted.in_memory()):
        raise UserError(
            "--forest deals out the rows in one process, and this table is too large. Leave it out."
        )
    table = whole.folded
    tables = partitions(table, options.forest, options.split == "stratified", goal.options.seed)
    dataset = engine.put((part_key(_PARTITIONS, number), part) for number, part in enumerate(tables))
    sample = replace(table, codes=table.codes[:, :0], classes=table.classes[:0], weights=table.weights[:0])
    output = engine.run(MinePartitions(goal, sample), dataset)
    parts, tally = [], output.tally()
    for part in output.values(RULES):
        parts.append(part)
        check_rule_count(sum(map(len, parts)))
    rules = _merged(RuleBatch.concat(parts), sums_support=options.merge == "sum" or options.forest == 1)
    if options.merge == "vote":
        rules = keep(rules, 2 * rules.column("partitions") >= options.forest, OUTVOTED, tally)
    else:
        rules = keep(rules, rules.column("support") >= goal.marking.min_hits, BELOW_SUPPORT, tally)
        passes = rules.column("confidence") >= float(goal.min_confidence) - 1e-15  # a mean's rounding
        rules = keep(rules, passes, BELOW_CONFIDENCE, tally)
    if options.forest == 1:  # which is exact
        return replace(rules, measures=rules.measures.drop("partitions")), tally
    return rules.with_columns(approximate=pl.lit(True)), tally


def _merged(found: RuleBatch, sums_support: bool) -> RuleBatch:
    """One rule for all its finds, with counts summed and measures averaged, in the partitions' order."""
    _, firsts, rule_of = np.unique(found.actions()[0], axis=0, return_index=True, return_inverse=True)
    finds = np.bincount(rule_of)
    columns: dict[str, np.ndarray] = {"partitions": finds}
    for name in found.measures.columns:
        total = np.bincount(rule_of, found.column(name))
        is_summed = name in COUNTS or (name == "support" and sums_support)
        columns[name] = total.astype(np.int64) if is_summed else total / finds
    return RuleBatch(found.before[firsts], found.after[firsts], pl.DataFrame(columns))
