"""Splits rows into a mined and a held-out part, whatever their order and whatever their class."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
import polars as pl

from actionmine.base.cells import Spelling
from actionmine.base.distinct import compacted
from actionmine.flow import ROWS, Record, Step, stable_hash
from actionmine.flow.shuffling import scatter, scramble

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
    columns: Sequence[str]  # the decision first
    spelling: Spelling
    parts: int

    def map(self, records: Iterator[Record]) -> Iterator[Record]:
        for _, frame in records:
            # By number, since Polars takes the name `*` for every column.
            cells = {str(number): frame[name].cast(pl.String) for number, name in enumerate(self.columns)}
            folded = _fold(weighted(pl.DataFrame(cells)))
            places = sorted(range(1, len(cells)), key=lambda place: self.columns[place].lower())
            keys = [self._key(folded[str(place)]) for place in places]
            hashes = stable_hash(pl.select(pl.concat_str(keys, separator="\t")).to_series())
            yield from scatter(ROWS, folded.with_columns(pl.Series(_HASH, hashes)), hashes, self.parts)

    def reduce(self, key: str, values: Iterator[pl.DataFrame]) -> Iterator[Record]:
        rows = _fold(pl.concat(values))
        names = {str(number): name for number, name in enumerate(self.columns)}
        rows = rows.sort(_HASH, self._key(rows["0"]), *names)
        split = self.holdout.split(rows, rows[_HASH].to_numpy())
        yield (
            key,
            pl.DataFrame(
                {names.get(cells.name, cells.name): compacted(cells) for cells in split.drop(_HASH)}
            ),
        )

    def _key(self, cells: pl.Series) -> pl.Series:
        """The same however a value was spelled: $1,250.50 and 1250,5 both give 12505."""
        letters_and_digits = self.spelling.keys(cells).str.replace_all(r"\W", "")
        return letters_and_digits.str.strip_chars("0").fill_null("\0")


def _fold(frame: pl.DataFrame) -> pl.DataFrame:
    return frame.group_by(pl.exclude(MINED, HELD)).agg(pl.col(MINED).sum())
