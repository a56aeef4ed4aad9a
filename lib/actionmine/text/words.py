"""A batch of word lists laid end to end, so that rules about neighbouring words are array operations."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from actionmine.text.arrays import encode, flatten

_CURLY_APOSTROPHE = "’"
_CLITICS = ["s", "t", "m", "d", "re", "ve", "ll", "all", "am", "clock"]


@dataclass(frozen=True)
class Words:
    """Word i is `spellings[codes[i]]`, in text `rows[i]`. Work on strings is done once for each spelling."""

    spellings: pl.Series  # in no fixed order
    codes: np.ndarray
    rows: np.ndarray  # rising
    row_count: int

    @classmethod
    def from_lists(cls, lists: pl.Series) -> "Words":
        """From each text's tokens, which may have curly apostrophes."""
        rows, tokens = _with_whole_contractions(*flatten(lists))
        return cls(*encode(tokens), rows, len(lists))

    @cached_property
    def lower(self) -> pl.Series:
        """`spellings` in lower case."""
        return self.spellings.str.to_lowercase()

    def each(self, by_spelling: pl.Series) -> np.ndarray:
        """By word."""
        return by_spelling.to_numpy()[self.codes]


def _with_whole_contractions(rows: np.ndarray, tokens: pl.Series) -> tuple[np.ndarray, pl.Series]:
    """The tokenizer keeps "don't" whole but cuts "don’t" in three; this gives "don't" for both."""
    marks = (tokens == _CURLY_APOSTROPHE).arg_true().to_numpy().astype(np.int64)
    marks = marks[(marks > 0) & (marks < len(rows) - 1)]
    stems, endings = tokens.gather(marks - 1), tokens.gather(marks + 1)
    is_stem = stems.str.to_lowercase().str.contains(r"^[^@].*\p{L}$|^\p{L}$")
    joins = (is_stem & endings.str.to_lowercase().is_in(_CLITICS)).to_numpy() & (
        rows[marks - 1] == rows[marks + 1]
    )
    if not joins.any():
        return rows, tokens
    marks = marks[joins]
    keep = np.ones(len(rows), dtype=bool)
    keep[marks] = keep[marks + 1] = False
    return rows[keep], tokens.clone().scatter(marks - 1, (stems + "'" + endings).filter(joins)).filter(keep)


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
