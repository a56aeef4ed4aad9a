"""How much memory a job asks YARN for. A container holds Hadoop's JVM, Python, and at times `hadoop fs`."""

import re
from typing import Any

from actionmine.base.errors import UserError

PHASES = ("map", "reduce")
LEAST_MEGABYTES = 2048  # YARN allows 2.1 times this in virtual memory, most of which the libraries reserve

# Left to itself, a JVM reserves over a gigabyte beside its heap, which YARN counts.
SMALL_JVM = "-XX:CompressedClassSpaceSize=96m -XX:ReservedCodeCacheSize=64m"

_HEAP_MEGABYTES = 768
_ROUND_TO = 512
_INCLUDED_BYTES = 64 << 20  # what a container of the least size has room for
_BYTES_PER_BYTE = 8  # packed, unpacked and decoded, with the arrays that work on them

_KILLED = re.compile(r"running (\S+ )?beyond|OutOfMemoryError|subprocess failed with code 137")
_OFFERED = re.compile(r"maxContainerCapability: ?<memory:(\d+)")


class Containers:
    """Asks by the size of a task's data, and for more once YARN has killed a task. --jobconf wins."""

    def __init__(self, jobconf: dict[str, Any]) -> None:
        self._jobconf = jobconf
        self._least = LEAST_MEGABYTES
        self._most: int | None = None  # the cluster's largest, once it has told us
        self._asked = 0

    def settings(self, task_bytes: int) -> dict[str, Any]:
        """For tasks that each hold this much of the step and its input."""
        extra = _BYTES_PER_BYTE * max(0, task_bytes - _INCLUDED_BYTES) >> 20
        wanted = max(self._least, LEAST_MEGABYTES + -(-extra // _ROUND_TO) * _ROUND_TO)
        self._asked = min(wanted, self._most or wanted)
        settings = {}
        for phase in PHASES:
            given = self._jobconf.get(f"mapreduce.{phase}.memory.mb", self._asked)
            if not str(given).isdecimal():
                raise UserError(
                    f"--jobconf mapreduce.{phase}.memory.mb: expected megabytes, but got {given!r}."
                )
            heap = int(given) * _HEAP_MEGABYTES // LEAST_MEGABYTES
            settings[f"mapreduce.{phase}.memory.mb"] = given
            settings[f"mapreduce.{phase}.java.opts"] = f"-Xmx{heap}m -Xms{min(heap, 128)}m {SMALL_JVM}"
        return settings

    def resized(self, log: str) -> bool:
        """Given a failed job's log, whether to run it again. Raises if memory is short for good."""
        offered = _OFFERED.search(log)
        if not offered and not _KILLED.search(log):
            return False
        if any(f"mapreduce.{phase}.memory.mb" in self._jobconf for phase in PHASES):
            fault = f"are above the cluster's limit of {offered[1]} MB" if offered else "are too small"
            raise UserError(
                f"The containers that --jobconf asks for {fault}. Change mapreduce.map.memory.mb and "
                "mapreduce.reduce.memory.mb, or leave them out."
            )
        if offered and self._most is None:
            self._most = int(offered[1])
        elif self._most is None or self._asked < self._most:
            self._least = 2 * self._asked
        else:
            raise UserError(
                f"A task needs more memory than this cluster's largest container, {self._most} MB. Raise "
                "--num-cores or --min-support, or mine fewer columns."
            )
        return self._least <= 64 * LEAST_MEGABYTES
