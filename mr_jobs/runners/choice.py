"""Picks the engine for `-r`."""

import signal

from mrjob.job import MRJob

from actionmine.base.errors import UserError
from actionmine.flow import Engine
from actionmine.flow.engine import Progress
from mr_jobs.runners.one_machine import InlineEngine, LocalEngine


def make_engine(job: MRJob, progress: Progress) -> Engine:
    # Polars' handler makes the system resume a wait after Ctrl-C, so Python would see it only afterwards.
    signal.siginterrupt(signal.SIGINT, True)
    options = job.options
    runner = options.runner or "inline"
    if options.num_cores is not None and options.num_cores < 1:
        raise UserError(f"--num-cores: expected 1 or more, but got {options.num_cores}.")
    if runner == "inline":
        return InlineEngine(options.num_cores or 1, progress, options.local_tmp_dir)
    if runner == "local":
        return LocalEngine(options.num_cores, progress, options.local_tmp_dir)
    # Imported here, since mrjob's cluster runners load pyspark.
    if runner == "hadoop":
        from mr_jobs.runners.hadoop_engine import HadoopEngine

        return HadoopEngine(job, progress)
    if runner == "spark":
        from mr_jobs.runners.spark_engine import SparkEngine

        return SparkEngine(job, progress)
    raise UserError(f"-r: expected inline, local, hadoop or spark, but got {runner!r}.")
