"""Steps that show how a cluster treats them, and a command that runs them."""

import ctypes
import os
import sys
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from actionmine.base.errors import UserError
from actionmine.base.options import Options, group
from actionmine.flow import ROWS, TALLY, Step, part_key
from actionmine.io.options import ReadOptions
from mr_jobs.command import Command

AWKWARD = "a\tb\nc\r\x00\udcff é"


class Spread(Step):
    """Every share sends an awkward value to each of `keys` keys; both phases name their process."""

    name = "spread"
    reads = ("share",)

    def __init__(self, keys):
        self.keys = keys

    def map(self, records):
        for _, number in records:
            print("a library that prints")
            yield TALLY, Counter(shares=1)
            for key in range(self.keys):
                yield part_key("sum", key), (number, AWKWARD, task())

    def reduce(self, key, values):
        numbers, texts, mappers = zip(*values, strict=True)
        yield key, {"sum": sum(numbers), "texts": set(texts), "mappers": set(mappers), "reducer": task()}


def task():
    if "pyspark" in sys.modules:
        from pyspark import TaskContext

        return TaskContext.get().partitionId()
    return os.environ["mapreduce_task_id"]  # noqa: SIM112


class Total(Step):
    name = "total"
    reads = ("sum",)

    def map(self, records):
        return (("total", value["sum"]) for _, value in records)

    def reduce(self, key, values):
        yield key, sum(values)


class Bulky(Step):
    name = "bulky"
    reads = ("share",)

    def map(self, records):
        for key, number in records:
            yield f"{ROWS}/{key}", np.zeros(40 << 20, np.uint8)
            print("an unfinished line", end="", flush=True)
            yield "small", number


@dataclass
class Fail(Step):
    name = "fail"
    reads = ("share",)
    by_user: bool

    def map(self, records):
        for _, number in records:
            raise UserError(f"row {number}:\nno good") if self.by_user else ZeroDivisionError("a fault")
        yield from ()

    def reduce(self, key, values):
        yield from ()


@dataclass
class Silent(Step):
    """Sleeps without releasing the GIL."""

    name = "silent"
    reads = ("share",)
    seconds: int
    mark: Path | None = None

    def map(self, records):
        if self.mark:
            self.mark.write_text(str(os.getpid()))
        ctypes.PyDLL(None).sleep(self.seconds)
        return records


@dataclass
class Greedy(Step):
    """Takes this much memory and, in a container that is too small for it, waits to be killed."""

    name = "greedy"
    reads = ("share",)
    megabytes: int

    def map(self, records):
        container = int(os.environ["mapreduce_map_memory_mb"])  # noqa: SIM112
        held = np.ones(self.megabytes << 20, np.uint8)
        time.sleep(60 * (container < self.megabytes))
        yield from (("container", container * int(held[0])) for _ in records)


class WhoRuns(Step):
    name = "who runs"
    reads = ("share",)

    def map(self, records):
        return (("user", os.environ["HADOOP_USER_NAME"]) for _ in records)


class CountRows(Step):
    name = "count rows"
    light = True

    def map(self, records):
        yield "count", sum(frame.height for _, frame in records)


@dataclass(frozen=True, kw_only=True)
class ProbeOptions(Options):
    read: ReadOptions = group(ReadOptions)


class Probe(Command):
    NAME, EXAMPLE, OPTIONS = "probe", "", ProbeOptions

    def produce(self, engine, intake, options):
        engine.run(Silent(100, Path(os.environ["MARK"])), shares(engine, 1))


def shares(engine, count):
    return engine.put((part_key("share", number), number + 1) for number in range(count))
