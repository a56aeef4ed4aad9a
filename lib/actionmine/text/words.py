"""A batch of word lists laid end to end, so that rules about neighbouring words are array operations."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import polars as pl

_CURLY_APOSTROPHE = "’"
_CLITICS = ["s", "t", "m", "d", "re", "ve", "ll", "all", "am", "clock"]


@dataclass(frozen=True)
class Words:
    written: pl.Series
    lower: pl.Series
    rows: np.ndarray
    """The text that each word came from; ascending."""
    row_count: int

    @classmethod
    def from_lists(cls, lists: pl.Series) -> "Words":
        """From each text's tokens, which may have curly apostrophes."""
        lengths = lists.list.len().fill_null(0).to_numpy()
        written = lists.explode(empty_as_null=False, keep_nulls=False).cast(pl.String)
        rows = np.repeat(np.arange(len(lists)), lengths)
        return cls(written, written.str.to_lowercase(), rows, len(lists))._with_whole_contractions()

    def where(self, keep: np.ndarray) -> "Words":
        mask = pl.Series(keep)
        return Words(self.written.filter(mask), self.lower.filter(mask), self.rows[keep], self.row_count)

    def _with_whole_contractions(self) -> "Words":
        """The tokenizer keeps "don't" whole but cuts "don’t" in three; this gives "don't" for both."""
        marks = (self.lower == _CURLY_APOSTROPHE).arg_true().to_numpy().astype(np.int64)
        marks = marks[(marks > 0) & (marks < len(self.rows) - 1)]
        stems, endings = self.lower.gather(marks - 1), self.lower.gather(marks + 1)
        joins = (stems.str.contains(r"^[^@].*\p{L}$|^\p{L}$") & endings.is_in(_CLITICS)).to_numpy()
        joins = joins & (self.rows[marks - 1] == self.rows[marks + 1])
        if not joins.any():
            return self
        marks = marks[joins]
        lower = self.lower.clone().scatter(marks - 1, (stems + "'" + endings).filter(pl.Series(joins)))
        keep = np.ones(len(self.rows), dtype=bool)
        keep[marks] = keep[marks + 1] = False
        return Words(self.written, lower, self.rows, self.row_count).where(keep)


class Vocabulary:
    """Numbers distinct words from 1 in the order given; any other word is 0."""

    def __init__(self, words: Iterable[str] | pl.Series) -> None:
        self._enum = pl.Enum(words)

    def codes(self, words: pl.Series) -> np.ndarray:
        positions = words.cast(self._enum, strict=False).to_physical().cast(pl.Int32)
        return (positions + 1).fill_null(0).to_numpy()


def neighbours(values: np.ndarray, rows: np.ndarray, places: np.ndarray, offset: int) -> np.ndarray:
    """The value `offset` words on from each of `places`, or 0 where that is outside the text."""
    wanted = places + offset
    inside = wanted.clip(0, max(len(rows) - 1, 0))
    return values[inside] * ((inside == wanted) & (rows[inside] == rows[places]))
