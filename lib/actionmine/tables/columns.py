"""A column's values, and how its cells become their codes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
import polars as pl

from actionmine.errors import unknown
from actionmine.tables.binning import interval_names
from actionmine.tables.cells import Spelling
from actionmine.tables.numbers import to_numbers

Kind = Literal["text", "words", "numbers", "intervals"]


def text_keys(cleaned: pl.Series, spelling: Spelling) -> pl.Series:
    """What text cells match by. Spreadsheets and data frames turn 1 into 1.0."""
    return spelling.key(cleaned).str.replace(r"^(-?[0-9]+)\.0+$", "$1")


@dataclass(frozen=True, eq=False)
class Column:
    """Code 0 is a missing or unseen cell, and code c is `values[c - 1]`."""

    name: str
    kind: Kind
    values: pl.Series  # as they print
    # Rising. By kind: each value's `text_keys`; the words themselves; the numbers; the cuts.
    keys: pl.Series
    decimal_mark: str = "."

    @classmethod
    def of_cuts(cls, name: str, cuts: Sequence[float], decimal_mark: str) -> Self:
        keys = pl.Series(cuts, dtype=pl.Float64)
        return cls(name, "intervals", pl.Series(interval_names(cuts)), keys, decimal_mark)

    @classmethod
    def of_words(cls, name: str, words: Sequence[str]) -> Self:
        """Words that are matched as they are, even `null`."""
        values = pl.Series(sorted(words), dtype=pl.String)
        return cls(name, "words", values, values)

    def __len__(self) -> int:
        return len(self.values)

    def encode(self, cells: pl.Series, spelling: Spelling) -> np.ndarray:
        """Raw String cells as codes, of the smallest unsigned type that holds them."""
        filled = cells.fill_null("")
        distinct = filled.unique()
        if 2 * len(distinct) > len(cells):
            return self._encode_each(filled, spelling)
        places = filled.cast(pl.Enum(distinct)).to_physical().to_numpy()
        return self._encode_each(distinct, spelling)[places]

    def _encode_each(self, cells: pl.Series, spelling: Spelling) -> np.ndarray:
        if self.kind == "words":
            keys = cells
        elif self.kind == "text":
            keys = text_keys(spelling.clean(cells), spelling)
        else:
            keys = to_numbers(spelling.clean(cells), self.decimal_mark)
        places = self.keys.search_sorted(keys, side="left").cast(pl.Int64)
        known = keys.is_not_null()
        if self.kind != "intervals":
            known &= self.keys.extend_constant(None, 1).gather(places).eq_missing(keys)
        return ((places + 1) * known).to_numpy().astype(np.min_scalar_type(len(self)))

    def decode(self, codes: np.ndarray) -> pl.Series:
        return pl.Series(self.name, [None], pl.String).append(self.values).gather(codes)

    def code_of(self, typed: str, spelling: Spelling, where: str, kind: str = "value") -> int:
        """The code of a value that a user names: as it prints, as a cell, or `lowest` or `highest`."""
        printed = spelling.key(self.values).str.replace_all(", ", ",", literal=True)
        matches = (printed == spelling.key_of(typed).replace(", ", ",")).arg_true()
        if len(matches):
            return int(matches[0]) + 1
        if (end := typed.strip().lower()) in ("lowest", "highest"):
            if self.kind in ("numbers", "intervals"):
                return 1 if end == "lowest" else len(self)
            starts = self.values.str.extract(r"^[(\[](.+),.+[)\]]$").cast(pl.Float64, strict=False)
            if not starts.has_nulls():  # binned before it got here
                return 1 + int(starts.arg_sort()[0 if end == "lowest" else -1])
        if self.kind != "intervals" and (code := int(self.encode(pl.Series([typed]), spelling)[0])):
            return code
        ends = ["lowest", "highest"] if self.kind == "intervals" else []
        raise unknown(f"{self.name!r} {kind}", typed, [*self.values.head(10_000), *ends], where)
