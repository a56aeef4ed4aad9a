"""The mrjob job that runs one library step. It is the script that every task starts."""

import functools
import pickle
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from mrjob.job import MRJob
from mrjob.step import MRStep

from actionmine.flow import Record, Step
from actionmine.flow.tasks import StoredRecord, run_map, run_reduce
from mr_jobs.protocols import PackedProtocol, SpoolProtocol


class StepJob(MRJob):
    """Overrides the `*_pairs` methods, which every runner calls and which see a task's whole input."""

    def configure_args(self) -> None:
        super().configure_args()
        self.add_file_arg("--step-file", help="the pickled step")
        self.add_passthru_arg("--shuffles", action="store_true", help="the step has a reducer")
        self.add_passthru_arg("--spool", help="the folder for values, where all tasks share a disk")

    @functools.cached_property
    def step(self) -> Step:
        with Path(self.options.step_file).open("rb") as file:
            return pickle.load(file)

    def steps(self) -> list[MRStep]:
        reducer = {"reducer": self.reduce_pairs} if self.options.shuffles else {}
        return [MRStep(mapper=self.map_pairs, **reducer)]

    def map_pairs(self, pairs: Iterable[StoredRecord], step_num: int = 0) -> Iterator[Record]:
        return run_map(self.step, pairs)

    def reduce_pairs(self, pairs: Iterable[StoredRecord], step_num: int = 0) -> Iterator[Record]:
        return run_reduce(self.step, pairs)

    def internal_protocol(self) -> Any:
        return SpoolProtocol(Path(self.options.spool)) if self.options.spool else PackedProtocol()

    input_protocol = output_protocol = internal_protocol


if __name__ == "__main__":
    StepJob.run()
