"""The mrjob job that runs one library step, in every task of every runner."""

import functools
import pickle
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from mrjob.job import MRJob
from mrjob.step import MRStep

from actionmine.flow import Record, Step
from actionmine.flow.lines import PackedProtocol
from actionmine.flow.steps import channel_of
from actionmine.flow.tasks import REPORT, StoredRecord, run_map, run_reduce
from mr_jobs.runners.protocols import SpoolProtocol
from mr_jobs.runners.routing import addressed

# Groups of Hadoop counters, which tell the driver about a job's output without its reading any.
SIZE_COUNTERS = "actionmine bytes by channel"
ERROR_COUNTERS = "actionmine errors"


class StepJob(MRJob):
    """Overrides the `*_pairs` methods, which every runner calls and which see a task's whole input."""

    def configure_args(self) -> None:
        super().configure_args()
        self.add_file_arg("--step-file", help="the pickled step")
        self.add_passthru_arg("--shuffles", action="store_true", help="the step has a reducer")
        self.add_passthru_arg("--spool", help="the folder for values, where all tasks share a disk")
        self.add_passthru_arg("--hadoop-reducers", type=int, help="how many there are, when on Hadoop")

    @functools.cached_property
    def step(self) -> Step:
        with Path(self.options.step_file).open("rb") as file:
            return pickle.load(file)

    def steps(self) -> list[MRStep]:
        reducer = {"reducer": self.reduce_pairs} if self.options.shuffles else {}
        return [MRStep(mapper=self.map_pairs, **reducer)]

    def descriptions(self) -> list[dict[str, Any]]:
        """The step, as mrjob's runners take it."""
        return [step.description() for step in self.steps()]

    def map_pairs(self, pairs: Iterable[StoredRecord], step_num: int = 0) -> Iterator[Record]:
        return run_map(self.step, pairs)

    def reduce_pairs(self, pairs: Iterable[StoredRecord], step_num: int = 0) -> Iterator[Record]:
        return run_reduce(self.step, pairs)

    def internal_protocol(self) -> Any:
        return SpoolProtocol(Path(self.options.spool)) if self.options.spool else PackedProtocol()

    input_protocol = output_protocol = internal_protocol

    def pick_protocols(
        self, step_num: int, step_type: str
    ) -> tuple[Callable[..., Any], Callable[..., bytes]]:
        read, write = super().pick_protocols(step_num, step_type)
        reducers = self.options.hadoop_reducers
        if reducers is None:
            return read, write

        def write_addressed(key: str, value: Any) -> bytes:
            return addressed(key, reducers).encode() + write(key, value)[len(key) :]

        def write_counted(key: str, value: Any) -> bytes:
            line = write(key, value)
            self.stderr.write(b"\n")  # Hadoop misses a counter that follows a library's unfinished line
            self.increment_counter(SIZE_COUNTERS, channel_of(key), read(line)[1].size)
            if key == REPORT and value.error:
                self.increment_counter(ERROR_COUNTERS, "tasks")
            return line

        return read, write_addressed if reducers and step_type == "mapper" else write_counted


if __name__ == "__main__":
    StepJob.run()
