"""Splits rows into a mined and a held-out part, whatever their order and whatever their class."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
import polars as pl

from actionmine.flow import ROWS, Record, Step, stable_hash
from actionmine.flow.shuffling import scatter, scramble
from actionmine.tables.cells import Spelling
from actionmine.tables.columns import text_keys

# How many input rows a frame's row stands for in each part. A frame without them is all mined, once.
MINED, HELD = "␞mined", "␞held"

_HASH = "␞hash"


def weighted(frame: pl.DataFrame) -> pl.DataFrame:
    if MINED in frame.columns:
        return frame
    return frame.with_columns(pl.lit(1, pl.UInt32).alias(MINED), pl.lit(0, pl.UInt32).alias(HELD))


@dataclass(frozen=True)
class Holdout:
    share: Fraction
    seed: int

    def split(self, frame: pl.DataFrame, hashes: np.ndarray) -> pl.DataFrame:
        """Move rows from MINED to HELD. Equal hashes must be adjacent, and ordered by their rows' contents.

        The n-th row with a hash tosses its own coin, so that equal rows can fall on both sides.
        """
        copies = frame[MINED].to_numpy().astype(np.int64)
        firsts = np.cumsum(copies) - copies
        is_new = np.concatenate([[True], hashes[1:] != hashes[:-1]])[: len(hashes)]
        first_with_hash = np.maximum.accumulate(np.where(is_new, firsts, 0))
        numbers = (np.arange(copies.sum()) - np.repeat(first_with_hash, copies)).astype(np.uint64)
        coins = scramble(np.repeat(scramble(hashes ^ np.uint64(self.seed)), copies) + numbers)
        held = np.add.reduceat(coins < np.uint64(int(self.share * 2**64)), firsts, dtype=np.int64)
        return frame.with_columns(
            pl.Series(MINED, copies - held, pl.UInt32), pl.Series(HELD, held, pl.UInt32)
        )


@dataclass
class HoldOutRows(Step):
    """Brings equal rows together to number them. Emits ROWS with MINED and HELD."""

    name = "hold out"
    light = True

    holdout: Holdout
    decision: str
    attributes: Sequence[str]
    spelling: Spelling
    parts: int

    def map(self, records: Iterator[Record]) -> Iterator[Record]:
        for _, frame in records:
            folded = self._fold(weighted(frame))
            keys = [text_keys(self.spelling.clean(folded[name]), self.spelling) for name in self.attributes]
            row_text = pl.select(
                pl.concat_str([key.fill_null("") for key in keys], separator="\t")
            ).to_series()
            hashes = stable_hash(row_text.str.replace_all("[.,]", ""))  # the same with either decimal mark
            yield from scatter(ROWS, folded.with_columns(pl.Series(_HASH, hashes)), hashes, self.parts)

    def reduce(self, key: str, values: Iterator[pl.DataFrame]) -> Iterator[Record]:
        rows = self._fold(pl.concat(values), _HASH)
        classes = text_keys(self.spelling.clean(rows[self.decision]), self.spelling)
        rows = rows.sort(_HASH, classes, *self.attributes, self.decision)
        yield key, self.holdout.split(rows, rows[_HASH].to_numpy()).drop(_HASH)

    def _fold(self, frame: pl.DataFrame, *more: str) -> pl.DataFrame:
        return frame.group_by(self.decision, *self.attributes, *more).agg(pl.col(MINED).sum())
