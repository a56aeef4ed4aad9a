"""The step that codes every row, and draws the bounded sample that models are fitted on.

It is a priority sample (Duffield, Lund and Thorup) of the distinct rows, by hashes of their contents: a row
with many copies is sure to be in it, and neither the rows' order nor their split matters. The wanted class
and the others are sampled apart, so that a rare class keeps all its rows.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl

from actionmine.effects.objects import Objects
from actionmine.flow import TALLY, Dataset, Record, Step
from actionmine.flow.shuffling import row_hashes, scatter, scramble
from actionmine.rules.aims import WANTED, Aim
from actionmine.tables.holdout import HELD, MINED
from actionmine.tables.layout import Layout
from actionmine.tables.profile import decided_rows

CODED = "coded"  # the channel of all distinct rows: KIND, MINED, HELD and a column per attribute
KIND = "kind"
MINED_ROWS, HELD_ROWS = "rows mined", "rows held out"
MOST_ROWS = 65_536  # distinct ones, of the wanted class and again of the others

_SAMPLED, _HASH, _PRIORITY = "sampled", "hash", "priority"
_MOST_CELLS, _LEAST_ROWS = 4_000_000, 5000  # a wide table gets a smaller sample


@dataclass(frozen=True, eq=False)
class Sample:
    """Distinct rows, in an order that only their contents decide."""

    layout: Layout
    objects: Objects
    kinds: np.ndarray
    weights: np.ndarray  # how many of the table's rows each stands for
    copies: np.ndarray  # how many it has there
    rates: np.ndarray  # the least weight outside the wanted class, and in it
    hashes: np.ndarray
    typical: np.ndarray  # by term: the median number of an interval, or of the whole column

    @cached_property
    def wanted(self) -> np.ndarray:
        return (self.kinds == WANTED).astype(np.float64)

    @cached_property
    def spreads(self) -> np.ndarray:
        """A row's weight in a variance: for its copies, and for the luck of its being drawn."""
        return self.weights * (1 + self.weights - self.copies)

    @property
    def is_whole(self) -> bool:
        return bool((self.rates == 1).all())

    def thinned(self, rows: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
        """A priority sample of some of its rows, with their new weights."""
        weights = self.weights[rows]
        if len(rows) <= size:
            return rows, weights
        priorities = weights / ((self.hashes[rows] >> np.uint64(11)) + 1.0) * 2.0**53
        rate = np.partition(priorities, -size - 1)[-size - 1]
        return rows[priorities > rate], np.maximum(weights[priorities > rate], rate)

    def part(self, copies: np.ndarray) -> Self:
        """The sample of a table that has only so many of each row's copies."""
        rows = np.flatnonzero(copies)
        return type(self)(
            self.layout,
            self.objects.take(rows),
            self.kinds[rows],
            (self.weights * copies / self.copies)[rows],
            copies[rows],
            self.rates,
            self.hashes[rows],
            self.typical,
        )


@dataclass
class DrawSample(Step):
    """rows → coded/PART: distinct rows of codes; and sampled: each part's rows of the highest priority."""

    name = "code rows and draw a sample"
    light = True
    threaded = True

    layout: Layout
    aim: Aim
    parts: int
    complete: Callable[[pl.DataFrame], pl.DataFrame] | None = None  # adds derived columns

    def map(self, records: Iterator[Record]) -> Iterator[Record]:
        layout = self.layout
        for _, frame in records:
            rows = decided_rows(frame, layout.decision.name, layout.spelling)
            rows = self.complete(rows) if self.complete else rows
            objects = Objects.read(rows, dict(enumerate(layout.attributes)), layout.spelling)
            classes = layout.decision.encode(rows[layout.decision.name], layout.spelling)
            codes = {str(a): column for a, column in objects.codes.items()} | {KIND: self.aim.kinds[classes]}
            numbers = {f"number {a}": column for a, column in objects.numbers.items()}
            bits = (scramble(np.nan_to_num(n + 0.0, nan=np.pi).view(np.uint64)) for n in numbers.values())
            hashes = row_hashes([*codes.values(), *bits], rows.height)
            coded = _fold(
                pl.DataFrame(codes | numbers | {_HASH: hashes}).with_columns(rows[MINED], rows[HELD])
            )
            yield from scatter(CODED, coded, coded[_HASH].to_numpy(), self.parts)

    def reduce(self, key: str, values: Iterator[pl.DataFrame]) -> Iterator[Record]:
        rows = _fold(pl.concat(values))
        yield TALLY, Counter({MINED_ROWS: _total(rows[MINED]), HELD_ROWS: _total(rows[HELD])})
        yield key, rows.drop(_HASH, pl.selectors.starts_with("number "))
        luck = (scramble(rows[_HASH].to_numpy()).astype(np.float64) + 1) / 2**64
        rows = rows.with_columns(((pl.col(MINED) + pl.col(HELD)) / luck).alias(_PRIORITY))
        yield _SAMPLED, pl.concat(self._highest(rows))

    def samples(self, output: Dataset) -> tuple[Sample, Sample]:
        """The sample of the mined rows, and that of the held-out ones."""
        kept = pl.DataFrame()
        for part in output.values(_SAMPLED):
            kept = pl.concat(self._highest(pl.concat([kept, part]) if kept.height else part))
        sides, size = [side.sort(_PRIORITY, descending=True) for side in self._highest(kept)], self._size
        rates = np.array([side[_PRIORITY][size] if side.height > size else 1.0 for side in sides])
        rows = pl.concat(side.head(size) for side in sides).sort(_HASH)
        layout, kinds = self.layout, rows[KIND].to_numpy()
        codes = {a: rows[str(a)].to_numpy() for a in range(len(layout.attributes))}
        numbers = {a: rows[f"number {a}"].to_numpy() for a in codes if layout.attributes[a].is_binned}
        objects = Objects(rows.height, codes, numbers)
        mined, held = (rows[name].to_numpy().astype(np.float64) for name in (MINED, HELD))
        weights = np.maximum(mined + held, rates[(kinds == WANTED).astype(int)])
        typical = _typical(layout, objects, weights)
        objects, hashes = objects.filled(layout, typical), rows[_HASH].to_numpy()
        whole = Sample(layout, objects, kinds, weights, mined + held, rates, hashes, typical)
        return whole.part(mined), whole.part(held)

    @property
    def _size(self) -> int:
        return min(MOST_ROWS, max(_LEAST_ROWS, _MOST_CELLS // len(self.layout.attributes)))

    def _highest(self, rows: pl.DataFrame) -> list[pl.DataFrame]:
        """Of each side, one row more than the sample takes: its priority is the side's rate."""
        sides = (rows.filter((pl.col(KIND) == WANTED) == side) for side in (False, True))
        return [side.top_k(self._size + 1, by=_PRIORITY) for side in sides]


def _total(counts: pl.Series) -> int:
    return int(counts.to_numpy().sum(dtype=np.int64))


def _fold(rows: pl.DataFrame) -> pl.DataFrame:
    if rows[_HASH].n_unique() == rows.height:
        return rows
    counts = pl.col(MINED, HELD)
    return rows.group_by(_HASH).agg(pl.exclude(MINED, HELD).first(), counts.sum()).select(rows.columns)


def _typical(layout: Layout, objects: Objects, weights: np.ndarray) -> np.ndarray:
    typical = np.zeros(layout.term_count)
    for attribute, numbers in objects.numbers.items():
        codes, start = objects.codes[attribute], layout.offsets[attribute]
        order = np.argsort(numbers)[: np.count_nonzero(codes)]  # NaN comes last
        if len(order):
            sizes = np.bincount(codes, weights, len(layout.attributes[attribute]) + 1)[1:]
            middles = np.append(sizes.sum() / 2, np.cumsum(sizes) - sizes / 2)
            places = np.searchsorted(np.cumsum(weights[order]), middles).clip(max=len(order) - 1)
            typical[start : start + len(middles)] = numbers[order[places]]
    return np.nan_to_num(typical)
