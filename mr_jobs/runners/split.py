"""The one step that the cluster engines add. It stands apart so that tasks need not import a runner."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import polars as pl

from actionmine.flow import Block, Dataset, Record, Step
from actionmine.flow.spool import Held
from actionmine.flow.steps import ROWS


@dataclass(frozen=True)
class _Tallied(Block):
    """Hands what was skipped while parsing to the tally of each step that reads the rows."""

    counts: Counter[str]

    def frames(self, key: str, tally: Counter[str]) -> Iterator[tuple[str, pl.DataFrame]]:
        tally.update(self.counts)
        return iter(())


class Split(Step):
    """Turns whole files into frames of rows, which any number of later tasks can share."""

    name = "split"

    @staticmethod
    def input_of(files: Dataset) -> Dataset:
        """Each value in a list, or the task would parse a Block itself and keep the tally."""
        return Dataset((key, Held([stored.load()], stored.size)) for key, stored in files.records(ROWS))

    def map(self, records: Iterator[Record]) -> Iterator[Record]:
        for key, [value] in records:
            if not isinstance(value, Block):
                yield key, value
                continue
            tally: Counter[str] = Counter()
            yield from value.frames(key, tally)
            yield f"{key}/skipped", _Tallied(tally)
