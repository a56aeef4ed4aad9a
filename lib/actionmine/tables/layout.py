"""The mined columns, and the numbering of their terms."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from actionmine.base.cells import Spelling
from actionmine.tables.columns import TOPICS, Column

NO_TERM = -1  # pads the rows of an array of term sets


@dataclass(frozen=True, eq=False)
class Layout:
    """Term `offsets[a] + code` gives attribute `a` that code, so `offsets[a]` itself gives it no value."""

    decision: Column
    attributes: tuple[Column, ...]  # the stable ones first, so their terms sort first
    stable_count: int
    spelling: Spelling

    @cached_property
    def offsets(self) -> np.ndarray:
        return np.cumsum([0, *(len(column) + 1 for column in self.attributes)], dtype=np.int64)

    @property
    def term_count(self) -> int:
        return int(self.offsets[-1])

    @property
    def first_flexible_term(self) -> int:
        return int(self.offsets[self.stable_count])

    @cached_property
    def attribute_of(self) -> np.ndarray:
        """By term. One more entry, at the end, maps NO_TERM to -1."""
        attributes = np.repeat(np.arange(len(self.attributes)), np.diff(self.offsets))
        return np.append(attributes, -1).astype(np.int32)

    @cached_property
    def is_topic(self) -> np.ndarray:
        """By term, and for NO_TERM."""
        return np.array([*(column.kind == "topic" for column in self.attributes), False])[self.attribute_of]

    def split(self, term: int) -> tuple[int, int]:
        """A term's attribute and code."""
        attribute = int(self.attribute_of[term])
        return attribute, int(term - self.offsets[attribute])

    @cached_property
    def terms(self) -> pl.DataFrame:
        """By term: `attribute` and `value`, as they print. A topic is a value where it is raised."""
        names = pl.Series([TOPICS if c.kind == "topic" else c.name for c in self.attributes], dtype=pl.String)
        values = [
            pl.Series([None, None, c.topic]) if c.kind == "topic" else c.decode(np.arange(len(c) + 1))
            for c in self.attributes
        ]
        return pl.DataFrame({"attribute": names.gather(self.attribute_of[:-1]), "value": pl.concat(values)})
