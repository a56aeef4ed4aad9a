"""The one way to a table's counts, whether it fits in memory or lies in parts.

A search is a function of a `SetCounter`, which it asks for one batch of sets after another. On a table in
parts each batch would cost a pass over them all. So the search is first rehearsed on a sample, every set
that it asked for is counted in one pass, and it then runs on those true counts. If it now asks for a set
that is missing, that takes one more pass: a bad sample costs time, and never changes a result.
"""

import contextlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

import numpy as np

from actionmine.base.errors import UserError
from actionmine.counting.counters import Rehearsal, Remembering, SetCounter, TooManySets, most_sets
from actionmine.counting.set_kernel import CountingPlan
from actionmine.counting.steps import COUNTS, SAMPLE, CountInMemory, CountSets, SampleParts
from actionmine.counting.totals import Totals
from actionmine.flow import PORTIONS, Dataset, Engine, part_key
from actionmine.tables.folding import MOST_ROWS, FoldedTable, gather_table, table_of
from actionmine.tables.layout import Layout

Found = TypeVar("Found")

FITS_BYTES = 48 << 20  # a folded table up to this size is held in memory
MOST_GATHERED_BYTES = 2 << 30  # and up to this, if its search cannot be done in parts
SAMPLE_ROWS = 400_000

_SAMPLE_CELLS = 16_000_000
_MANY_ROWS = 50_000  # distinct ones, which take longer to count on than sets take to look up


class CountedTable(ABC):
    """A folded table's sizes, and the counts of its sets of terms."""

    is_tiny = False

    def __init__(self, layout: Layout, totals: Totals) -> None:
        self.layout, self.term_rows, self.held_rows = layout, totals.term_rows, totals.held_rows
        self.rows = int(totals.class_rows.sum())
        self._class_rows = totals.class_rows

    def class_rows(self, code: int) -> int:
        return int(self._class_rows[code])

    def values_present(self, attribute: int) -> int:
        """An interval may be empty, and a keyword may be no tweet's best."""
        column, offsets = self.layout.attributes[attribute], self.layout.offsets
        if column.kind not in ("intervals", "words"):
            return len(column)
        return int(np.count_nonzero(self.term_rows[offsets[attribute] + 1 : offsets[attribute + 1]]))

    def terms_in(self, least_rows: int) -> np.ndarray:
        """The terms that at least so many rows have, each as a set."""
        is_common = self.term_rows >= least_rows
        is_common[self.layout.offsets[:-1]] = False
        return np.flatnonzero(is_common).astype(np.int32)[:, None]

    @abstractmethod
    def searched(
        self, engine: Engine, classes: Sequence[int], search: Callable[[SetCounter], Found]
    ) -> Found:
        """What `search` finds on exact counts. It may ask for any of `classes`, and may be run twice."""

    @abstractmethod
    def in_memory(self) -> "TableInMemory | None":
        """The whole table, unless that is too large for one process."""

    def _plan(self, sets: np.ndarray) -> CountingPlan:
        return CountingPlan(sets, self.layout, self.term_rows)


class TableInMemory(CountedTable):
    def __init__(self, folded: FoldedTable) -> None:
        super().__init__(folded.layout, Totals.of(folded))
        self.folded, self.is_tiny = folded, folded.is_tiny

    def in_memory(self) -> "TableInMemory":
        return self

    def count(self, sets: np.ndarray, classes: Sequence[int]) -> np.ndarray:
        """As `SetCounter.count`, in this thread."""
        return self._plan(sets).count(self.folded, classes, self.held_rows > 0)

    def searched(
        self, engine: Engine, classes: Sequence[int], search: Callable[[SetCounter], Found]
    ) -> Found:
        count = partial(self._count_on_every_core, engine)
        if 1 < len(classes) <= 4 and len(self.folded.weights) > _MANY_ROWS:
            return search(Remembering(count, classes, np.empty((0, 1), np.int32)))
        return search(SetCounter(count))

    def _count_on_every_core(self, engine: Engine, sets: np.ndarray, classes: Sequence[int]) -> np.ndarray:
        height = len(self.folded.weights)
        size = max(_MANY_ROWS, -(-height // engine.tasks))
        starts = enumerate(range(0, height, size))
        slices = engine.put((part_key(PORTIONS, number), slice(at, at + size)) for number, at in starts)
        output = engine.run(CountInMemory(self.folded, self._plan(sets), classes), slices)
        first, *others = output.values(COUNTS)
        return sum(others, first)


class TableInParts(CountedTable):
    def __init__(self, engine: Engine, layout: Layout, parts: Dataset, rows: int) -> None:
        share = min(1, min(SAMPLE_ROWS, _SAMPLE_CELLS / len(layout.attributes)) / rows)
        totals, frames = zip(*engine.run(SampleParts(layout, share), parts).values(SAMPLE), strict=True)
        super().__init__(layout, Totals.sum(totals))
        self._parts, self._sample = parts, table_of(layout, frames)

    def in_memory(self) -> TableInMemory | None:
        if self._parts.size > MOST_GATHERED_BYTES:
            return None
        return TableInMemory(gather_table(self.layout, self._parts))

    def searched(
        self, engine: Engine, classes: Sequence[int], search: Callable[[SetCounter], Found]
    ) -> Found:
        scale = self.rows / max(self._sample.rows, 1)
        rehearsal = Rehearsal(self._count_on_sample, scale, most_sets(classes))
        with contextlib.suppress(TooManySets):  # only true counts may end a search
            search(rehearsal)
        return search(Remembering(partial(self._count_on_parts, engine), classes, rehearsal.asked))

    def _count_on_sample(self, sets: np.ndarray, classes: Sequence[int]) -> np.ndarray:
        return self._plan(sets).count(self._sample, classes, self.held_rows > 0)

    def _count_on_parts(self, engine: Engine, sets: np.ndarray, classes: Sequence[int]) -> np.ndarray:
        if not len(sets):
            return self._count_on_sample(sets, classes)
        step = CountSets(self.layout, self._plan(sets), classes, self.held_rows > 0)
        return np.concatenate(list(engine.run(step, self._parts).values(COUNTS)))


def counted_table(engine: Engine, layout: Layout, folded: Dataset, rows_read: int) -> CountedTable:
    """The table that `FoldRows` has emitted: in memory if it fits, and else left in its parts."""
    if rows_read > MOST_ROWS:
        raise UserError(f"The input has {rows_read:,} rows, and the limit is {MOST_ROWS:,}. Mine a sample.")
    if folded.size <= FITS_BYTES:
        return TableInMemory(gather_table(layout, folded))
    return TableInParts(engine, layout, folded, rows_read)
