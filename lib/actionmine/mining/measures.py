"""Derives measures from counts, and applies the thresholds to them exactly."""

from collections import Counter
from fractions import Fraction

import numpy as np

from actionmine.mining.goal import Goal
from actionmine.mining.statistics import fisher_log_p, gain_interval
from actionmine.rules.batches import COUNTS, RuleBatch

BELOW_FROM_CERTAINTY = "rules below --from-certainty"
BELOW_CONFIDENCE = "rules below --min-confidence"
NOT_SIGNIFICANT = "rules failing --significance"
NOT_CONFIRMED = "rules failing --holdout"
HOLDOUT_TESTS = "rules tested on held-out rows"


def at_least(numerators: np.ndarray, denominators: np.ndarray, threshold: Fraction) -> np.ndarray:
    if int(denominators.max(initial=0)) * threshold.denominator >= 2**63:
        numerators, denominators = numerators.astype(object), denominators.astype(object)
    return numerators * threshold.denominator >= denominators * threshold.numerator


def keep(rules: RuleBatch, passes: np.ndarray, reason: str, tally: Counter[str]) -> RuleBatch:
    failures = len(rules) - int(passes.sum())
    tally[reason] += failures
    return rules[passes] if failures else rules


def passing_rules(rules: RuleBatch, goal: Goal, tally: Counter[str], tiny: bool) -> RuleBatch:
    """Those of some counted rules that pass the thresholds, with their measures."""
    if goal.options.from_certainty:
        passes = at_least(
            rules.column("from_hits"), rules.column("from_matches"), goal.options.from_certainty
        )
        rules = keep(rules, passes, BELOW_FROM_CERTAINTY, tally)
    if goal.min_confidence:
        rules = keep(
            rules,
            at_least(*confidence_fraction(rules, goal.options.measure), goal.min_confidence),
            BELOW_CONFIDENCE,
            tally,
        )
    if goal.log_p_limits is not None:
        passes = fisher_log_p(*_sides(rules), tiny=tiny) <= goal.log_p_limits[rules.lengths]
        rules = keep(rules, passes, NOT_SIGNIFICANT, tally)
    return with_raw_measures(rules, goal.options.measure, goal.rows)


def with_raw_measures(rules: RuleBatch, measure: str, rows: int) -> RuleBatch:
    from_matches, from_hits, _, to_matches, to_hits = map(rules.column, COUNTS)
    # Each is one division of whole numbers, so equal fractions give equal floats.
    surplus = _surplus(rules)
    return rules.with_columns(
        support=np.minimum(from_hits, to_hits) if measure == "two-sided" else to_hits,
        confidence=np.divide(*confidence_fraction(rules, measure)),
        uplift=surplus / (to_matches * rows),
        gain=surplus / (to_matches * from_matches),
    )


def tested_on_held_rows(rules: RuleBatch, rate: Fraction, tally: Counter[str], tiny: bool) -> RuleBatch:
    """Adds the held-out gain and p, and drops the rules that no number of discoveries could let pass."""
    tally[HOLDOUT_TESTS] += len(rules)
    rules = rules.with_columns(held_p=np.exp(fisher_log_p(*_sides(rules, "held_"), tiny=tiny)))
    rules = keep(
        rules,
        (rules.column("held_p") <= float(rate) * (1 + 1e-9)) & (_surplus(rules, "held_") > 0),
        NOT_CONFIRMED,
        tally,
    )
    return with_held_gains(rules)


def with_held_gains(rules: RuleBatch) -> RuleBatch:
    both_sides = rules.column("held_to_matches") * rules.column("held_from_matches")
    return rules.with_columns(held_gain=_surplus(rules, "held_") / both_sides)


def with_gain_intervals(rules: RuleBatch) -> RuleBatch:
    low, high = gain_interval(*_sides(rules))
    return rules.with_columns(gain_low=np.maximum(low, -1), gain_high=np.minimum(high, 1))


def _sides(rules: RuleBatch, prefix: str = "") -> tuple[np.ndarray, ...]:
    """The wanted class's rows and all rows, on the to-side and then on the from-side."""
    return tuple(
        rules.column(prefix + name) for name in ("to_hits", "to_matches", "from_wanted", "from_matches")
    )


def _surplus(rules: RuleBatch, prefix: str = "") -> np.ndarray:
    """The gain's numerator."""
    to_hits, to_matches, from_wanted, from_matches = _sides(rules, prefix)
    return to_hits * from_matches - from_wanted * to_matches


def confidence_fraction(rules: RuleBatch, measure: str) -> tuple[np.ndarray, np.ndarray]:
    from_matches, from_hits, _, to_matches, to_hits = map(rules.column, COUNTS)
    if measure == "one-sided":
        return to_hits, to_matches
    return from_hits * to_hits, from_matches * to_matches
