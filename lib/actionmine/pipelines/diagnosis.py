"""Why a search found nothing, and what to try."""

from collections import Counter

from actionmine.advice.pricing import FORBIDDEN, TOO_DEAR
from actionmine.mining.forest import OUTVOTED
from actionmine.mining.lers import BELOW_CERTAINTY, BELOW_SUPPORT
from actionmine.mining.measures import BELOW_CONFIDENCE, BELOW_FROM_CERTAINTY, NOT_CONFIRMED, NOT_SIGNIFICANT
from actionmine.mining.search_kernel import Marking
from actionmine.mining.steps import MARKED_SETS, SCHEMAS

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
    OUTVOTED: ("the vote of --forest", "Try fewer partitions."),
}


def why_no_rules(tally: Counter[str], marking: Marking, rows: int, paper: bool) -> str:
    reason = _reason(tally, marking)
    return f"No rules: {reason}" + (
        " For a table this small, try --paper." if rows < _TINY_TABLE and not paper else ""
    )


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
