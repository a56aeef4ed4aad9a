"""Why a search found nothing, and what to try."""

from collections import Counter

import numpy as np

from actionmine.advice.choosing import OVER_BUDGET, UNPROFITABLE
from actionmine.advice.pricing import FORBIDDEN, TOO_DEAR
from actionmine.effects.findings import TOO_RARE
from actionmine.effects.judging import CHANCE, IMPOSSIBLE, INCOMPARABLE, PASSENGER, Judge
from actionmine.effects.moves import NOT_ALLOWED
from actionmine.mining.forest import OUTVOTED
from actionmine.mining.lers import BELOW_CERTAINTY, BELOW_SUPPORT
from actionmine.mining.measures import BELOW_CONFIDENCE, BELOW_FROM_CERTAINTY, NOT_CONFIRMED, NOT_SIGNIFICANT
from actionmine.mining.search_kernel import Marking
from actionmine.mining.steps import MARKED_SETS, SCHEMAS
from actionmine.rules import notation
from actionmine.rules.batches import RuleBatch
from actionmine.rules.notation import spell

_TINY_TABLE = 100
_CHANGES_NAMED = 3

# Each tally of rules that were dropped, with what removed them and the remedy.
_REMEDIES = {
    BELOW_FROM_CERTAINTY: ("--from-certainty", "Try a lower one."),
    BELOW_CONFIDENCE: ("--min-confidence", "Try a lower one."),
    NOT_SIGNIFICANT: (
        "--significance",
        "They could be chance: try more rows, or --significance off to see them.",
    ),
    NOT_CONFIRMED: ("--holdout", "The held-out rows confirm none: try more rows, or a higher --min-support."),
    FORBIDDEN: ("`never` in --costs", "Try allowing more changes."),
    TOO_DEAR: ("--max-cost", "Try a higher one. A rule that no --meta-actions trigger fails it too."),
    NOT_ALLOWED: ("--move", "Try allowing more changes."),
    OUTVOTED: ("the vote of --forest", "Try fewer partitions."),
}

# What can stop a change that seems to have an effect, from the last hurdle to the first.
_OBSTACLES = {
    NOT_CONFIRMED: "the rows that --holdout kept back confirm none. Try more rows.",
    TOO_DEAR: "--max-cost removed those with an effect. A rule that no --meta-actions trigger fails it too.",
    FORBIDDEN: "`never` in --costs forbids those with an effect.",
    BELOW_CONFIDENCE: "--min-confidence removed those with an effect. Try a lower one.",
    BELOW_FROM_CERTAINTY: "--from-certainty removed those with an effect. Try a lower one.",
    TOO_RARE: "--min-support removed those with an effect. Try a lower one.",
    NOT_ALLOWED: "--move, or `never` in --costs, forbids the changes that seem to help.",
    PASSENGER: "each has a term that adds nothing to its effect. Try it without --certainty.",
    INCOMPARABLE: "the objects with the new values are too unlike the others to be compared with them. "
    "If a column only follows from the change, leave it out with --ignore.",
    IMPOSSIBLE: "the changes that seem to help would give pairs of values that no row has.",
    CHANCE: "with the other columns held fixed, no change has an effect beyond chance (--significance). "
    "Try more rows, or other --flexible columns.",
}
_NO_DIFFERENCE = "no value of a flexible column fares better than another. Try other --flexible columns."
_ALL_RESTATE = "every flexible column only restates the decision or other columns."
_TRY_PAPER = " For a table this small, try --paper."


def why_no_rules(tally: Counter[str], marking: Marking, rows: int, paper: bool) -> str:
    return f"No rules: {_reason(tally, marking)}" + _TRY_PAPER * (rows < _TINY_TABLE and not paper)


def why_no_advice(tally: Counter[str], rows: int, has_flexible: bool) -> str:
    reason = next((reason for key, reason in _OBSTACLES.items() if tally[key]), _NO_DIFFERENCE)
    if not has_flexible:
        reason = _ALL_RESTATE
    return f"No rules: {reason}" + _TRY_PAPER * (rows < _TINY_TABLE)


def why_no_plan(tally: Counter[str], has_flexible: bool) -> str:
    reasons = {
        OVER_BUDGET: "--budget is too small for any whole group. Raise it, or name more --stable columns.",
        UNPROFITABLE: "each change that seems to help is forbidden, or costs more than it earns.",
        **{key: _OBSTACLES[key] for key in (INCOMPARABLE, CHANCE)},
    }
    reason = next(reason for key, reason in reasons.items() if tally[key])
    return f"The plan is empty: {reason if has_flexible else _ALL_RESTATE}"


def incomparable_changes(judge: Judge, rules: RuleBatch) -> list[str]:
    """Names the most promising changes that have no rule since their two sides are too unlike."""
    layout = judge.study.layout
    advised = set(rules.after[rules.before != rules.after].tolist())
    lines: list[str] = []
    for (before, after), culprit in judge.unmatched.items():
        if after not in advised and len(lines) < _CHANGES_NAMED:
            advised.add(after)
            change = spell(layout, notation.CHANGES, np.array([[after]]), np.array([[before]]))[0]
            column = layout.attributes[culprit].name
            lines.append(f"Cannot judge {change}: the two sides differ too much in {column}.")
    return lines


def _reason(tally: Counter[str], marking: Marking) -> str:
    # Prices are put only on rules that pass the thresholds, so they are to blame even where they remove few.
    by_price = (tally[FORBIDDEN] or tally[TOO_DEAR]) and not tally[NOT_CONFIRMED]
    worst = max((FORBIDDEN, TOO_DEAR) if by_price else _REMEDIES, key=lambda reason: tally[reason])
    if tally[worst]:
        threshold, remedy = _REMEDIES[worst]
        return f"{threshold} removed the most candidates. {remedy}"
    support = f"--min-support ({marking.min_hits:,} rows)"
    if tally[SCHEMAS]:
        return (
            f"{support} removed the most: {tally[SCHEMAS]:,} sets of terms lead to the wanted class, "
            "but too few rows of the --from class could change into them. Try a lower one."
        )
    if tally[BELOW_SUPPORT] or tally[BELOW_CERTAINTY]:
        certainty = f"--certainty ({marking.numerator / marking.denominator:.0%})"
        worst = max(BELOW_CERTAINTY, BELOW_SUPPORT, key=lambda reason: tally[reason])
        threshold = support if worst == BELOW_SUPPORT else certainty
        return f"{threshold} removed the most ({tally[worst]:,} sets of terms). Try a lower one."
    if tally[MARKED_SETS]:
        return "only stable columns lead to the wanted class. Try more --flexible ones."
    return "no row of the wanted class has a value in the mined columns. Try other columns."
