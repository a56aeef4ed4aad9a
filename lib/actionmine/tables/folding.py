"""Folds the input into its distinct rows with their counts, which is all that mining needs."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl

from actionmine.base.errors import UserError
from actionmine.flow import Dataset, Record, Step
from actionmine.flow.shuffling import row_hashes, scatter
from actionmine.tables.columns import encode_columns
from actionmine.tables.holdout import HELD, MINED
from actionmine.tables.layout import Layout
from actionmine.tables.profile import decided_rows

MOST_ROWS = 2**31 - 1  # so that the product of two counts fits in 64 bits

_FOLDED = "folded"


@dataclass(frozen=True, eq=False)
class FoldedTable:
    layout: Layout
    codes: np.ndarray  # [attribute, distinct row]
    classes: np.ndarray  # the decision's code; 0 for a class seen in held-out rows alone
    weights: np.ndarray  # the mined rows that each stands for, int32
    held: np.ndarray  # the held-out ones; empty without a holdout

    @property
    def rows(self) -> int:
        return int(self.weights.sum(dtype=np.int64))

    def class_rows(self, code: int) -> int:
        return int(self.weights.sum(dtype=np.int64, where=self.classes == code))

    @property
    def is_tiny(self) -> bool:
        """So small that any search of it ends before Numba would have loaded."""
        attributes, distinct_rows = self.codes.shape
        return distinct_rows * 2**attributes <= 512


@dataclass
class FoldRows(Step):
    """Emits distinct rows of codes, the decision's first, with their MINED and HELD counts."""

    name = "fold rows"
    light = True

    layout: Layout
    parts: int
    complete: Callable[[pl.DataFrame], pl.DataFrame] | None = None  # adds derived columns

    def map(self, records: Iterator[Record]) -> Iterator[Record]:
        layout = self.layout
        for _, frame in records:
            rows = decided_rows(frame, layout.decision.name, layout.spelling)
            rows = self.complete(rows) if self.complete else rows
            columns = [layout.decision, *layout.attributes]
            encoded = encode_columns(columns, [rows[column.name] for column in columns], layout.spelling)
            codes = {str(number): column for number, column in enumerate(encoded)}
            folded = _fold(pl.DataFrame(codes).with_columns(rows[MINED], rows[HELD]))
            hashes = row_hashes((folded[name].to_numpy() for name in codes), folded.height)
            yield from scatter(_FOLDED, folded, hashes, self.parts)

    def reduce(self, key: str, values: Iterator[pl.DataFrame]) -> Iterator[Record]:
        yield key, _fold(pl.concat(values))


def _fold(frame: pl.DataFrame) -> pl.DataFrame:
    return frame.group_by(pl.exclude(MINED, HELD)).agg(pl.col(MINED, HELD).sum())


def gather_table(layout: Layout, folded: Dataset, rows_read: int) -> FoldedTable:
    if rows_read > MOST_ROWS:
        raise UserError(f"The input has {rows_read:,} rows, and the limit is {MOST_ROWS:,}. Mine a sample.")
    frame = pl.concat(folded.values(_FOLDED), rechunk=False)
    widest = np.min_scalar_type(max(map(len, layout.attributes)))
    codes = np.empty((len(layout.attributes), frame.height), widest)
    for attribute, column in enumerate(codes):
        column[:] = frame[str(attribute + 1)].to_numpy()
    held = frame[HELD] if frame[HELD].sum() else frame[HELD].clear()
    weights = (counts.to_numpy().astype(np.int32) for counts in (frame[MINED], held))
    return FoldedTable(layout, codes, frame["0"].to_numpy(), *weights)
