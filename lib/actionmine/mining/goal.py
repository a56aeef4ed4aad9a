"""What to mine: the options, resolved against one table's sizes."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Self

import numpy as np

from actionmine.counting.tables import CountedTable
from actionmine.mining.grabbing import FromSides
from actionmine.mining.options import RuleOptions, SearchOptions
from actionmine.mining.search_kernel import Marking
from actionmine.mining.statistics import log_p_limits


def marking_for(options: SearchOptions, table: CountedTable, minimal: bool = True) -> Marking:
    rows = table.rows
    certainty = options.least_certainty
    longest = options.longest(len(table.layout.attributes))
    return Marking(options.min_rows(rows), certainty.numerator, certainty.denominator, longest, minimal)


@dataclass(frozen=True, eq=False)
class Goal:
    options: RuleOptions
    source: int
    target: int
    rows: int
    marking: Marking
    min_from_hits: int
    min_confidence: Fraction
    log_p_limits: np.ndarray | None  # by a rule's length

    @classmethod
    def of(cls, options: RuleOptions, table: CountedTable, source: int, target: int) -> Self:
        layout, is_apriori = table.layout, options.algorithm == "apriori"
        marking = marking_for(options.search, table, minimal=not is_apriori)
        min_from_hits = marking.min_hits if is_apriori or options.measure == "two-sided" else 1
        if options.from_support:
            min_from_hits = options.from_support.of(table.rows)
        limits = None
        if options.significance_level:
            values = [table.values_present(attribute) for attribute in range(len(layout.attributes))]
            ways = [count if a < layout.stable_count else count**2 for a, count in enumerate(values)]
            limits = log_p_limits(options.significance_level, ways, marking.max_length)
        return cls(
            options, source, target, table.rows, marking, min_from_hits, options.least_confidence, limits
        )

    def from_sides(self) -> FromSides:
        # A two-sided confidence is at most its from-side's share.
        confidence = self.min_confidence if self.options.measure == "two-sided" else 0
        share = float(max(confidence, self.options.from_certainty)) * (1 - 1e-9)
        return FromSides(
            self.options.algorithm, self.source, self.target, self.min_from_hits, share, self.log_p_limits
        )

    def settings(self) -> dict[str, object]:
        """What a reader of the rules needs to know of how they were found."""
        options, marking = self.options, self.marking
        levels = {"significance": options.significance_level, "holdout": options.holdout}
        return {
            "rows": self.rows,
            "algorithm": options.algorithm,
            "measure": options.measure,
            "min_support": marking.min_hits,
            "certainty": marking.numerator / marking.denominator,
            "min_confidence": float(self.min_confidence),
            "max_length": marking.max_length,
            **{name: level and float(level) for name, level in levels.items()},
            "fdr": options.holdout and float(options.fdr),
            "forest": options.baseline.forest,
            "prune": options.prune,
            "sort": options.order,
        }


def values_tried(table: CountedTable) -> list[int]:
    """By attribute: how many values had a chance to look good, with those that the labels ruled out."""
    columns = enumerate(table.layout.attributes)
    return [max(table.values_present(attribute), column.chosen_from) for attribute, column in columns]
