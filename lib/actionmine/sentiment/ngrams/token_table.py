"""A batch of texts, split once for all that reads them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from actionmine.sentiment.ngrams.bags import encode, flatten
from actionmine.text.tokens import tokenize
from actionmine.text.words import Words


@dataclass(frozen=True)
class TokenTable:
    """Token i is `spellings[codes[i]]`, on line `lines[i]` of the batch, in text `rows[i]`."""

    texts: pl.Series
    spellings: pl.Series  # distinct, in no fixed order
    codes: np.ndarray
    lines: np.ndarray
    rows: np.ndarray

    @classmethod
    def of(cls, texts: pl.Series) -> "TokenTable":
        row_of_line, lines = flatten(texts.str.split("\n"))
        line_of, tokens = flatten(tokenize(lines))
        return cls(texts, *encode(tokens), line_of, row_of_line[line_of])

    @cached_property
    def lower(self) -> pl.Series:
        """`spellings` in lower case."""
        return self.spellings.str.to_lowercase()

    def words(self) -> Words:
        codes = pl.Series(self.codes, dtype=pl.UInt32)
        return Words(self.spellings.gather(codes), self.lower.gather(codes), self.rows, len(self.texts))
