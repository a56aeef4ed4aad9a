"""The options of the search and of action rules, and their defaults with and without `--paper`."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from actionmine.base.errors import UserError
from actionmine.base.options import (
    Options,
    exact_share,
    group,
    names,
    number,
    one_of,
    option,
    paper_switch,
    path,
    share,
    switch,
    text,
    whole,
)
from actionmine.rules.aims import Classes
from actionmine.rules.ordering import ESTIMATES, SORTS

NO_LIMIT, OFF = "none", "off"

USUAL_LEVEL = Fraction(1, 20)


@dataclass(frozen=True)
class Support:
    """At least so many rows, and at least such a share of all rows."""

    rows: int = 1
    share: Fraction = Fraction(0)

    def of(self, all_rows: int) -> int:
        return max(self.rows, math.ceil(self.share * all_rows))

    def __str__(self) -> str:
        return f"{float(100 * self.share):.15g}%" if self.share else str(self.rows)


def support(value: Any) -> Support:
    wanted = "a number of rows such as 20, or a share above 0 such as 0.5% or 0.005"
    if isinstance(value, Support):
        return value
    in_percent = text(value).endswith("%")
    amount = number(text(value).removesuffix("%"), wanted) / (100 if in_percent else 1)
    if 0 < amount < 1 or (amount == 1 and in_percent):
        return Support(share=amount)
    if amount < 1 or amount >= 2**31 or amount.denominator != 1 or in_percent:
        raise ValueError(wanted)
    return Support(rows=int(amount))


def length(value: Any) -> int | str:
    try:
        return NO_LIMIT if text(value).lower() == NO_LIMIT else int(whole(1)(value))
    except ValueError:
        raise ValueError("a whole number from 1, or none") from None


def level(value: Any) -> Fraction:
    if not (parsed := exact_share(value)):
        raise ValueError("a level above 0, such as 0.05")
    return parsed


def level_or_off(value: Any) -> Fraction | str:
    return OFF if value is False or text(value).lower() == OFF else level(value)


def classes(value: Any) -> Classes:
    """A text is split later, as only the data can tell whether its comma is part of a name."""
    return names(value) if isinstance(value, Iterable) and not isinstance(value, str) else text(value)


def part(value: Any) -> Fraction:
    if not 0 < (parsed := share(value)) < 1:
        raise ValueError("a share between 0 and 1, such as 0.3")
    return parsed


@dataclass(frozen=True, kw_only=True)
class SearchOptions(Options):
    """Search."""

    min_support: Support | None = option(
        None, support, "ROWS|SHARE", "20, 0.5% or 0.005 (default: 0.1%, and at least 2 rows)"
    )
    certainty: Fraction | None = option(
        None, share, "SHARE", "search classically, for sets with this share of their rows in the class"
    )
    max_length: int | str | None = option(None, length, "N|none", "terms in a rule (default: 4)")
    top: int | None = option(None, whole(1), "N", "keep the first N rules")
    paper: bool = paper_switch()

    def min_rows(self, all_rows: int) -> int:
        return (self.min_support or Support(2, Fraction(0 if self.paper else 1, 1000))).of(all_rows)

    @property
    def least_certainty(self) -> Fraction:
        return Fraction(self.paper) if self.certainty is None else self.certainty

    def longest(self, attributes: int) -> int:
        limit = self.max_length or (NO_LIMIT if self.paper else 4)
        return min(limit, attributes) if isinstance(limit, int) else attributes


@dataclass(frozen=True, kw_only=True)
class BaselineOptions(Options):
    """The original programs (--forest and the two files imply --paper)."""

    forest: int | None = option(None, whole(1, 10_000), "N", "mine N partitions apart: approximate")
    split: str = option("random", one_of("random", "stratified"), "random|stratified", "how to partition")
    merge: str = option("vote", one_of("vote", "sum"), "vote|sum", "how to merge the partitions' rules")
    attributes: str | None = option(None, path, "FILE", "the column names, for data with no header")
    parameters: str | None = option(None, path, "FILE", "stable columns, decision, change and thresholds")

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.forest and (self.split, self.merge) != ("random", "vote"):
            raise UserError("--split and --merge need --forest N.")


@dataclass(frozen=True, kw_only=True)
class RuleOptions(Options):
    """Action rules."""

    source: Classes | None = option(
        None, classes, "CLASS,CLASS", "the classes to leave (for tweets: negative)", flag="--from"
    )
    target: Classes | None = option(
        None, classes, "CLASS,CLASS", "the wanted classes (default: all others)", flag="--to"
    )
    algorithm: str = option(
        "sargs", one_of("sargs", "arogs", "apriori"), "sargs|arogs|apriori", "default: sargs"
    )
    measure: str = option(
        "two-sided", one_of("two-sided", "one-sided"), "two-sided|one-sided", "default: two-sided"
    )
    min_confidence: Fraction | None = option(None, share, "SHARE", "default: 0")
    significance: Fraction | str | None = option(
        None, level_or_off, "LEVEL|off", "the accepted chance of any rule from noise (default: 0.05)"
    )
    holdout: Fraction | None = option(None, part, "SHARE", "instead, confirm rules on this share of the rows")
    fdr: Fraction = option(USUAL_LEVEL, level, "LEVEL", "its false discovery rate (default: 0.05)")
    prune: bool = switch("drop a rule when a more general one is at least as good")
    sort: str | None = option(
        None, one_of(*SORTS), "MEASURE", f"{', '.join(SORTS)} (default: converted; with --paper, uplift)"
    )
    min_stable: int = option(0, whole(0), "N", "apriori: stable terms in a rule (default: 0)")
    min_flexible: int = option(1, whole(1), "N", "apriori: flexible terms in a rule (default: 1)")
    from_support: Support | None = option(
        None, support, "ROWS|SHARE", "apriori: the from-side's (default: --min-support)"
    )
    from_certainty: Fraction = option(Fraction(0), share, "SHARE", "apriori: the from-side's (default: 0)")
    seed: int = option(0, whole(0, 2**63 - 1), "N", "for --holdout and --forest (default: 0)")
    search: SearchOptions = group(SearchOptions)
    baseline: BaselineOptions = group(BaselineOptions)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.holdout and self.baseline.forest:
            raise UserError("--holdout cannot confirm the approximate rules of --forest. Choose one.")
        if self.holdout and self.significance not in (None, OFF):
            raise UserError("--holdout takes the place of --significance. Set its level with --fdr.")
        if self.search.paper and self.sort in ESTIMATES:
            raise UserError(f"--sort {self.sort}: the paper's rules have raw gains only. Leave out --paper.")
        apriori_only = self.min_stable or self.min_flexible > 1 or self.from_certainty or self.from_support
        if apriori_only and self.algorithm != "apriori":
            raise UserError(
                "--min-stable, --min-flexible, --from-support and --from-certainty need --algorithm apriori."
            )
        if not self.holdout and self.fdr != USUAL_LEVEL:
            raise UserError("--fdr needs --holdout, such as --holdout 0.3.")

    @property
    def order(self) -> str:
        return self.sort or ("uplift" if self.search.paper else "converted")

    @property
    def least_confidence(self) -> Fraction:
        return (
            Fraction(3 if self.search.paper else 0, 5) if self.min_confidence is None else self.min_confidence
        )

    @property
    def significance_level(self) -> Fraction | None:
        if self.significance is None:
            return None if self.search.paper or self.holdout else USUAL_LEVEL
        return self.significance if isinstance(self.significance, Fraction) else None
