"""Why a search found nothing, and what to try."""

from collections import Counter

from actionmine.advice.pricing import FORBIDDEN, TOO_DEAR
from actionmine.effects.findings import TOO_RARE
from actionmine.effects.judging import CHANCE, IMPOSSIBLE, INCOMPARABLE, PASSENGER, Judge
from actionmine.effects.moves import NOT_ALLOWED
from actionmine.mining.forest import OUTVOTED
from actionmine.mining.lers import BELOW_CERTAINTY, BELOW_SUPPORT
from actionmine.mining.measures import BELOW_CONFIDENCE, BELOW_FROM_CERTAINTY, NOT_CONFIRMED, NOT_SIGNIFICANT
from actionmine.mining.search_kernel import Marking
from actionmine.mining.steps import MARKED_SETS, SCHEMAS
from actionmine.rules.batches import RuleBatch

_TINY_TABLE = 100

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
    INCOMPARABLE: "the objects with the new values are too unlike the others to be compared with them.",
    IMPOSSIBLE: "the changes that seem to help would give pairs of values that no row has.",
    CHANCE: "with the other columns held fixed, no change has an effect beyond chance (--significance). "
    "Try more rows, or other --flexible columns.",
}
_NO_DIFFERENCE = "no value of a flexible column fares better than another. Try other --flexible columns."
_TRY_PAPER = " For a table this small, try --paper."


def why_no_rules(tally: Counter[str], marking: Marking, rows: int, paper: bool) -> str:
    return f"No rules: {_reason(tally, marking)}" + _TRY_PAPER * (rows < _TINY_TABLE and not paper)


def why_no_advice(tally: Counter[str], rows: int, has_flexible: bool) -> str:
    reason = next((reason for key, reason in _OBSTACLES.items() if tally[key]), _NO_DIFFERENCE)
    if not has_flexible:
        reason = "every flexible column only restates the decision or other columns."
    return f"No rules: {reason}" + _TRY_PAPER * (rows < _TINY_TABLE)


def incomparable_columns(judge: Judge, rules: RuleBatch) -> list[str]:
    """Names the columns that have no rule since other columns give their values away."""
    layout = judge.study.layout
    advised = set(layout.attribute_of[rules.after[rules.before != rules.after]].tolist())
    by_culprit: dict[int, dict[str, None]] = {}
    for (_, after), culprit in judge.unmatched.items():
        if (attribute := int(layout.attribute_of[after])) not in advised:
            advised.add(attribute)
            by_culprit.setdefault(culprit, {})[layout.attributes[attribute].name] = None
    lines = [
        f"No rule changes {', '.join(names)}: the two sides differ too much in "
        f"{layout.attributes[culprit].name} to be compared."
        for culprit, names in list(by_culprit.items())[:5]
    ]
    return lines + ["If a column only follows from a change, leave it out with --ignore."] * bool(lines)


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
