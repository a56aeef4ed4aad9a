"""The engine for a pyspark DataFrame: steps run in its own session, whose executors have actionmine."""

import pickle
import re
from collections.abc import Iterable, Iterator
from contextvars import ContextVar
from functools import partial
from typing import Any

import pyarrow as pa
from pyspark import TaskContext

from actionmine.base.errors import UserError
from actionmine.flow.cluster_datasets import ClusterDataset
from actionmine.flow.datasets import Dataset
from actionmine.flow.engine import Engine
from actionmine.flow.lines import PackedProtocol
from actionmine.flow.places import Readable
from actionmine.flow.spark import Stages, failures_explained
from actionmine.flow.splitting import Split
from actionmine.flow.spool import Held, dumps
from actionmine.flow.steps import ROWS, Step, part_key
from actionmine.flow.tasks import run_map, run_reduce

# In a task that reads the DataFrame: its partition's number and rows, for the input's Block to parse.
PARTITION: ContextVar[tuple[int, Iterable[pa.RecordBatch]]] = ContextVar("partition")


class SessionEngine(Engine):
    shares_files = False

    def __init__(self, frame: Any) -> None:
        if "connect" in type(frame).__module__:
            raise UserError(
                "A Spark Connect session runs no RDDs, which mining needs. Use a classic session, or write "
                "the frame to Parquet and run the command with -r spark."
            )
        if frame.isStreaming:
            raise UserError("The DataFrame is a stream, which has no end. Give a table or a snapshot.")
        context = frame.sparkSession.sparkContext
        super().__init__(context.defaultParallelism)
        self.wanted = frame  # the input narrows it to the columns that a pipeline reads
        self._stages = Stages(context, self.spool, _refuse_bare_executors)

    def close(self) -> None:
        try:
            self._stages.free(spent_only=False)
        finally:
            super().close()

    def _arranged(self, blocks: Dataset, intake: Readable) -> Dataset:
        """Evaluates the DataFrame once, so that every step sees the same rows."""
        if not intake.is_remote:
            return blocks
        ((key, block),) = blocks.records(ROWS)
        with failures_explained(_refuse_bare_executors):
            lines = self.wanted.mapInArrow(partial(_read_partition, key, block.load()), "line binary")
            rows = self._stages.cached(lines.rdd.map(lambda row: bytes(row[0])))
        rows.is_input = True
        return rows

    def _launch(self, step: Step, dataset: Dataset) -> Dataset:
        if not isinstance(dataset, ClusterDataset) and not dataset.records(*step.reads):
            return Dataset()
        run_task = partial(_run_task, self._stages.context.broadcast(dumps(step)))
        return self._stages.run(step, dataset, run_task, self.tasks, self.tasks)


def _read_partition(key: str, block: Any, batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    number = TaskContext.get().partitionId()  # type: ignore[union-attr, unused-ignore]
    PARTITION.set((number, batches))
    for record in run_map(Split(), [(part_key(key, number), Held([block], 0))]):
        yield pa.record_batch([pa.array([PackedProtocol().write(*record)], pa.binary())], ["line"])


def _run_task(step: Any, phase: str, lines: Iterable[bytes]) -> Iterator[bytes]:
    protocol, run = PackedProtocol(), run_map if phase == "mapper" else run_reduce
    return (protocol.write(*record) for record in run(pickle.loads(step.value), map(protocol.read, lines)))


def _refuse_bare_executors(log: str) -> None:
    if missing := re.search(r"^ModuleNotFoundError: (.*)", log, re.MULTILINE):
        raise UserError(f"{missing[1]} on Spark's executors. Install actionmine in their Python.")
