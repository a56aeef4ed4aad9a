"""A batch of texts, split once for all that reads them."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from actionmine.text.arrays import encode, flatten
from actionmine.text.tokens import tokenize
from actionmine.text.words import Words


@dataclass(frozen=True)
class TokenTable(Words):
    texts: pl.Series
    lines: np.ndarray  # by token: its line in the batch

    @classmethod
    def of(cls, texts: pl.Series) -> "TokenTable":
        row_of_line, lines = flatten(texts.str.split("\n"))
        line_of, tokens = flatten(tokenize(lines))
        return cls(*encode(tokens), row_of_line[line_of], len(texts), texts, line_of)
