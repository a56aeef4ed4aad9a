"""Objects as models see them: a code for every attribute, and the number itself where one was binned."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from actionmine.base.cells import Spelling
from actionmine.tables.columns import Column, encode_columns
from actionmine.tables.layout import Layout

TermPair = tuple[int, int]  # the terms before and after; before is the term with no value where it is open
Changes = tuple[TermPair, ...]


@dataclass(frozen=True, eq=False)
class Objects:
    """Both are by attribute, and may lack those that nothing asks for."""

    count: int
    codes: Mapping[int, np.ndarray]
    numbers: Mapping[int, np.ndarray]

    @classmethod
    def read(cls, cells: pl.DataFrame, columns: Mapping[int, Column], spelling: Spelling) -> Self:
        """Numbers are NaN where missing: see `filled`."""
        numbers = {a: c.numbers(cells[c.name], spelling) for a, c in columns.items() if c.is_binned}
        codes = {
            a: columns[a].number_codes(values).astype(np.min_scalar_type(len(columns[a])))
            for a, values in numbers.items()
        }
        if plain := {a: column for a, column in columns.items() if a not in numbers}:
            encoded = encode_columns(list(plain.values()), [cells[c.name] for c in plain.values()], spelling)
            codes |= dict(zip(plain, encoded, strict=True))
        return cls(cells.height, {a: codes[a] for a in columns}, numbers)

    def filled(self, layout: Layout, typical: np.ndarray) -> Self:
        """With its column's typical number for a missing one. The code still tells that it was missing."""
        numbers = {a: np.where(np.isnan(v), typical[layout.offsets[a]], v) for a, v in self.numbers.items()}
        return type(self)(self.count, self.codes, numbers)

    def take(self, rows: np.ndarray, attributes: Iterable[int] | None = None) -> Self:
        kept = list(self.codes if attributes is None else attributes)
        numbers = {a: self.numbers[a].take(rows) for a in kept if a in self.numbers}
        return type(self)(len(rows), {a: self.codes[a].take(rows) for a in kept}, numbers)

    def given(self, layout: Layout, terms: Iterable[int], typical: np.ndarray) -> Self:
        """The same objects with these values. An interval stands for its typical number."""
        codes, numbers = dict(self.codes), dict(self.numbers)
        for term in terms:
            attribute, code = layout.split(term)
            codes[attribute] = np.full(self.count, code)
            if attribute in numbers:
                numbers[attribute] = np.full(self.count, typical[term])
        return type(self)(self.count, codes, numbers)

    def amounts(self, layout: Layout, attribute: int) -> np.ndarray:
        """The numbers of a column, binned or not; NaN where missing and not `filled`."""
        if attribute in self.numbers:
            return self.numbers[attribute]
        return np.append(np.nan, layout.attributes[attribute].keys.to_numpy())[self.codes[attribute]]

    def having(self, layout: Layout, terms: Iterable[int]) -> np.ndarray:
        """A mask. A term with no value asks for nothing."""
        mask = np.ones(self.count, np.bool_)
        for attribute, code in map(layout.split, terms):
            if code:
                mask &= self.codes[attribute] == code
        return mask
