"""What Spark's executors run around a step. It is sent to them by value, as are the modules it imports."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from mr_jobs.runners import task_start


def run_task(step_file: str, shuffles: bool, phase: str, lines: Iterable[bytes]) -> Iterator[bytes]:
    """Run the job's mapper or reducer on one partition, as mrjob's Spark harness does."""
    from pyspark import SparkFiles

    shipped = Path(SparkFiles.getRootDirectory())
    arguments = [f"--step-file={shipped / step_file}", f"--{phase}", *["--shuffles"] * shuffles]
    job = task_start.import_step_job(shipped)(arguments)
    read, write = job.pick_protocols(0, phase)
    for key, value in (job.map_pairs if phase == "mapper" else job.reduce_pairs)(map(read, lines)):
        yield write(key, value)
