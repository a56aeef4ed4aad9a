"""Reads a pyspark DataFrame on its executors. The driver sees only its schema."""

import itertools
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import polars as pl
import pyarrow as pa

from actionmine.flow import Block, part_key
from actionmine.flow.spark_session import PARTITION, SessionEngine
from actionmine.io import limits
from actionmine.io.frames import Typed, arrow_text
from actionmine.io.options import ReadOptions
from actionmine.io.parts import PartRequest, Piece

_POSITIONS_PER_PARTITION = 1 << 40


class SparkFrame(Typed):
    is_remote = True

    def __init__(self, frame: Any, options: ReadOptions, engine: SessionEngine) -> None:
        super().__init__("the frame", frame.columns, int(not frame.isEmpty()), options)
        self._frame, self._engine = frame, engine
        self.nested = self._those(field.dataType.typeName() == "struct" for field in frame.schema)

    def pieces(self, request: PartRequest) -> Iterator[Piece]:
        places = self._places(request)
        names = [f"c{place}" for place in range(len(self._frame.columns))]  # Spark reads dots as fields
        self._engine.wanted = self._frame.toDF(*names).select(*(names[place] for place in places.values()))
        yield _Partition(tuple(places), request)


@dataclass(frozen=True)
class _Partition(Block):
    keys: tuple[str, ...]  # of the partition's columns
    request: PartRequest

    def frames(self, key: str, tally: Counter[str]) -> Iterator[tuple[str, pl.DataFrame]]:
        number, batches = PARTITION.get()
        request = replace(self.request, first_position=number * _POSITIONS_PER_PARTITION)
        batches, offset = iter(batches), 0
        for block in itertools.count():
            held, rows = [], 0
            while rows < limits.BLOCK_ROWS and (batch := next(batches, None)) is not None:
                held.append(batch)
                rows += batch.num_rows
            if not rows:
                return
            cells = dict(zip(self.keys, map(arrow_text, pa.Table.from_batches(held).columns), strict=True))
            yield part_key(key, block), request.frame(cells, offset, rows)
            offset += rows
