"""Which terms to keep."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from actionmine.base.errors import UserError
from actionmine.base.options import text, whole
from actionmine.sentiment.ngrams import cfs
from actionmine.sentiment.ngrams.scores import SCORES, information_gain, symmetrical_uncertainty

if TYPE_CHECKING:
    from scipy.sparse import csr_array

SELECTORS = (*SCORES, "cfs", "igdffs")
DEFAULT_TOP = 1000  # for the selectors that only rank
ALL = "all"


def top(value: Any) -> int | str:
    try:
        return ALL if text(value).lower() == ALL else whole(1)(value)
    except ValueError as error:
        raise ValueError(f"all, or {error}") from None


@dataclass(frozen=True)
class Selection:
    """A `top` of None sets no limit: `cfs` then finds its own size. `none` keeps terms in their order."""

    selector: str = "none"
    top: int | None = None
    min_df: int = 1

    @classmethod
    def given(cls, selector: str | None, top: int | str | None, min_df: int) -> "Selection":
        """What a user means, who may have left out the selector or the number."""
        selector = selector or ("none" if top is None else "ig")
        if top is None and selector in SCORES:
            top = DEFAULT_TOP
        size = top if isinstance(top, int) and selector != "none" else None
        if selector == "cfs" and (size or 0) > cfs.CANDIDATES:
            raise UserError(
                f"--top: cfs searches among {cfs.CANDIDATES:,} terms, so it cannot keep {size:,}. "
                "Ask for fewer, or use --selector su."
            )
        return cls(selector, size, min_df)

    def shortlist(self, df: np.ndarray, totals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The rows of `df` that may be kept, ties included, and their scores.

        Whatever `choose` takes from all the terms is on the shortlist of any part that holds it.
        """
        eligible = df.sum(axis=1) >= self.min_df
        if self.selector == "igdffs":
            eligible &= np.count_nonzero(df, axis=1) == 1
        rows = np.flatnonzero(eligible)
        if self.selector == "none":
            return rows, np.zeros(len(rows))
        score = (SCORES | {"cfs": symmetrical_uncertainty, "igdffs": information_gain})[self.selector]
        scores = score(df[rows], totals)
        if self._listed is None or self._listed >= len(rows):
            return rows, scores
        kept = scores >= np.partition(scores, -self._listed)[-self._listed]
        return rows[kept], scores[kept]

    def choose(
        self, df: np.ndarray, totals: np.ndarray, count_pairs: Callable[[np.ndarray], np.ndarray]
    ) -> tuple[np.ndarray, np.ndarray]:
        """The rows of `df` to keep, best first, and their scores. Ties go to the earlier row.

        Only `cfs` calls `count_pairs`, for the `pair_counts` of some of the terms.
        """
        rows, scores = self.shortlist(df, totals)
        ranking = np.argsort(-scores, kind="stable")[: self._listed]
        if self.selector != "cfs" or not len(rows):
            return rows[ranking], scores[ranking]
        ranking.sort()
        rows, scores = rows[ranking], scores[ranking]
        chosen, merits = cfs.forward_search(scores, count_pairs(rows), int(totals.sum()), self.top)
        return rows[chosen], merits

    @property
    def _listed(self) -> int | None:
        return cfs.CANDIDATES if self.selector == "cfs" else self.top


def pair_counts(presence: "csr_array") -> np.ndarray:
    """For each two columns, the number of rows that have both."""
    ones = presence.astype(np.int32)
    return (ones.T @ ones).toarray().astype(np.int64)


def pairs_in(presence: "csr_array") -> Callable[[np.ndarray], np.ndarray]:
    """The `count_pairs` of a matrix that is at hand."""
    return lambda columns: pair_counts(presence[:, columns])
