"""From findings to rules: exact counts on all rows, and the measures that follow from them."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import polars as pl

from actionmine.effects.bounds import p_value
from actionmine.effects.chances import expit
from actionmine.effects.comparing import Study
from actionmine.effects.judging import IMPOSSIBLE, Finding
from actionmine.effects.possible import Possible
from actionmine.effects.tallies import CountRules
from actionmine.flow import Dataset, Engine
from actionmine.mining.measures import (
    BELOW_CONFIDENCE,
    BELOW_FROM_CERTAINTY,
    at_least,
    confidence_fraction,
    keep,
    with_raw_measures,
)
from actionmine.mining.options import RuleOptions, Support
from actionmine.mining.statistics import Z_95
from actionmine.rules.aims import UNWANTED, WANTED
from actionmine.rules.batches import RuleBatch
from actionmine.tables.layout import NO_TERM

TOO_RARE = "rules below --min-support"
DECIMALS = 6  # an estimate's further digits would only show how this machine rounds


def padded(rows: Sequence[Sequence[int]]) -> np.ndarray:
    array = np.full((len(rows), max(map(len, rows), default=1) or 1), NO_TERM, np.int32)
    for row, terms in zip(array, rows, strict=True):
        row[: len(terms)] = terms
    return array


def as_rules(findings: Sequence[Finding]) -> RuleBatch:
    """With their effects, and no counts yet."""
    pairs = [sorted([*f.changes, *zip(f.conditions, f.conditions, strict=True)]) for f in findings]
    before, after = (padded([[pair[side] for pair in rule] for rule in pairs]) for side in (0, 1))
    effect, error, shift = np.array([finding[2:] for finding in findings]).reshape(-1, 3).T
    measures = {"effect": effect, "effect_low": effect - Z_95 * error, "effect_high": effect + Z_95 * error}
    measures = {name: values.clip(-1, 1) for name, values in measures.items()} | {"shift": shift}
    return RuleBatch(before, after, pl.DataFrame({n: v.round(DECIMALS) + 0.0 for n, v in measures.items()}))


def counted(
    engine: Engine, coded: Dataset, rules: RuleBatch, possible: Possible, has_held: bool
) -> RuleBatch:
    """Adds the counts of both sides, and the reach."""
    layout, count = possible.layout, len(rules)
    stated = np.where(np.isin(rules.before, layout.offsets), NO_TERM, rules.before)
    barred = []
    for before, after, known in zip(rules.before, rules.after, stated, strict=True):
        changes = before != after
        # A rule that states no from-value skips those who have its one new value already.
        skipped = after[changes].tolist() if (known[changes] == NO_TERM).all() else []
        barred.append([*(possible.barred(after[changes].tolist()) or ()), *skipped])
    lacking = padded([*barred, *[()] * (2 * count)])
    counts = CountRules(layout, np.vstack([stated, stated, rules.after]), lacking).run_on(engine, coded)
    reached, old, new = counts.reshape(3, count, 2, 3)
    columns = {"reach": reached[:, 0].sum(axis=1), "reach_wanted": reached[:, 0, WANTED]}
    for part, prefix in enumerate(["", "held_"][: 1 + has_held]):
        columns |= side_counts(old[:, part], new[:, part], prefix)
    return with_converted(rules.with_columns(**columns))


def side_counts(old: np.ndarray, new: np.ndarray, prefix: str = "") -> dict[str, np.ndarray]:
    """From each side's `[rule, kind of row]`."""
    counts = {
        "from_matches": old.sum(axis=1),
        "from_hits": old[:, UNWANTED],
        "from_wanted": old[:, WANTED],
        "to_matches": new.sum(axis=1),
        "to_hits": new[:, WANTED],
    }
    return {prefix + name: values for name, values in counts.items()}


def with_converted(rules: RuleBatch) -> RuleBatch:
    """No more can be converted than are outside the wanted class."""
    most = (
        np.floor((1 - rules.column("reach_wanted") / rules.column("reach").clip(1)) * 10**DECIMALS)
        / 10**DECIMALS
    )
    effect = np.minimum(rules.column("effect"), most)
    measures = rules.measures.drop("reach_wanted").with_columns(
        effect=effect,
        effect_low=np.minimum(rules.column("effect_low"), effect),
        effect_high=np.minimum(rules.column("effect_high"), most),
        converted=(effect * rules.column("reach")).round(DECIMALS),
    )
    return RuleBatch(rules.before, rules.after, measures)


def held_out(findings: Sequence[Finding], held: Study) -> dict[str, np.ndarray]:
    """Each finding's effect on the held-out rows alone, and the p of its being positive."""
    effects, p_values = np.zeros(len(findings)), np.ones(len(findings))
    last = None
    for number, finding in enumerate(findings):
        if finding.changes != last:
            last, comparison = finding.changes, held.compare(finding.changes)
        estimate = comparison.estimate(held.sample.objects.having(held.layout, finding.conditions))
        if estimate.is_comparable:
            effects[number], p_values[number] = estimate.effect, float(f"{p_value(float(estimate.z)):.4g}")
    return {"held_effect": effects.clip(-1, 1).round(DECIMALS) + 0.0, "held_p": p_values}


def benefit(finding: Finding, study: Study, worths: np.ndarray, rows: np.ndarray | None = None) -> float:
    """The mean worth of the objects that it would convert, among these rows or all that it reaches."""
    if rows is None:
        objects = study.sample.objects
        reached = study.possible.reached(objects, finding.changes)
        rows = np.flatnonzero(reached & objects.having(study.layout, finding.conditions))
    then = expit(study.logits_given(rows, [after for _, after in finding.changes]) + finding.shift)
    converts = study.sample.weights[rows] * np.maximum(then - expit(study.logits[rows]), 1e-9)
    return round(float(converts @ worths[rows] / converts.sum()), DECIMALS)


def least_support(options: RuleOptions, rows: int) -> int:
    """By default no share, which would hide the rules of a rare class."""
    return (options.search.min_support or Support(2)).of(rows)


def measured(rules: RuleBatch, options: RuleOptions, rows: int, tally: Counter[str]) -> RuleBatch:
    """Those of some counted rules that pass the thresholds on their counts, with their raw measures."""
    rules = keep(rules, (rules.column("reach") > 0) & (rules.column("effect") > 0), IMPOSSIBLE, tally)
    least = least_support(options, rows)
    least_from = options.from_support.of(rows) if options.from_support else least
    if options.measure == "one-sided" and options.algorithm != "apriori":
        least_from = 1
    is_supported = (rules.column("to_hits") >= least) & (rules.column("from_hits") >= least_from)
    rules = keep(rules, is_supported, TOO_RARE, tally)
    is_certain = at_least(rules.column("from_hits"), rules.column("from_matches"), options.from_certainty)
    rules = keep(rules, is_certain, BELOW_FROM_CERTAINTY, tally)
    is_confident = at_least(*confidence_fraction(rules, options.measure), options.least_confidence)
    return with_raw_measures(keep(rules, is_confident, BELOW_CONFIDENCE, tally), options.measure, rows)
