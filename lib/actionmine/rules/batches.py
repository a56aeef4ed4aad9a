"""Action rules in bulk, as arrays of terms beside a frame of their counts and measures."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from actionmine.rules.term_sets import stacked
from actionmine.tables.layout import NO_TERM

# `from_wanted` counts the from-side's rows that are in the wanted class already.
COUNTS = ("from_matches", "from_hits", "from_wanted", "to_matches", "to_hits")


@dataclass(frozen=True, eq=False)
class RuleBatch:
    """Place p of rule r changes term `before[r, p]` into `after[r, p]`.

    The two are equal where nothing changes. Where ARoGS leaves the from-value open, `before` is the
    attribute's term with no value. A row's terms rise, so stable ones come first, and NO_TERM pads it.
    """

    before: np.ndarray
    after: np.ndarray
    measures: pl.DataFrame

    @classmethod
    def concat(cls, parts: Sequence[Self]) -> Self:
        before, after = stacked([part.before for part in parts]), stacked([part.after for part in parts])
        return cls(before, after, pl.concat(part.measures for part in parts))

    def __len__(self) -> int:
        return len(self.after)

    def __getitem__(self, which: np.ndarray | slice) -> Self:
        """By a slice, a mask or row numbers."""
        if isinstance(which, np.ndarray) and which.dtype == np.bool_:
            which = np.flatnonzero(which)
        return type(self)(self.before[which], self.after[which], self.measures[which])

    def column(self, name: str) -> np.ndarray:
        return self.measures[name].to_numpy()

    def has(self, name: str) -> bool:
        return name in self.measures.columns

    def with_columns(self, **columns: np.ndarray | pl.Series | pl.Expr) -> Self:
        return type(self)(self.before, self.after, self.measures.with_columns(**columns))

    @property
    def lengths(self) -> np.ndarray:
        return (self.after != NO_TERM).sum(axis=1)

    def actions(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each place's action, and the `before` and `after` of each distinct action, by rising `after`.

        Padding has action -1, which picks a last action that changes nothing.
        """
        is_term = self.after != NO_TERM
        pairs = pl.Series(self.after[is_term].astype(np.int64) << 32 | self.before[is_term])
        distinct = pairs.unique().sort()
        numbers = np.full(self.after.shape, NO_TERM, np.int32)
        numbers[is_term] = pairs.replace_strict(distinct, np.arange(len(distinct), dtype=np.int32)).to_numpy()
        after, before = np.divmod(np.append(distinct.to_numpy(), 0), 1 << 32)
        return numbers, before, after
