"""When two rows are alike enough to merge."""

from dataclasses import dataclass
from fractions import Fraction

from actionmine.base.options import Options, one_of, option, share


@dataclass(frozen=True, kw_only=True)
class OverlapOptions(Options):
    """Merging."""

    overlap: Fraction = option(
        Fraction(1, 2), share, "SHARE", "how many terms two rows must share to be merged (default: 0.5)"
    )
    overlap_of: str = option(
        "tweet",
        one_of("tweet", "vocabulary"),
        "tweet|vocabulary",
        "a share of the growing row's terms (default), or of all terms, as in the paper",
    )
