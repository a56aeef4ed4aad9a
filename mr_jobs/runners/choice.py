"""Picks the engine for `-r`."""

import signal
from typing import Any

from actionmine.base.errors import UserError
from actionmine.flow import Engine
from actionmine.flow.engine import Progress
from mr_jobs.runners.flags import MAPS, REDUCES, take_count, with_current_names
from mr_jobs.runners.one_machine import InlineEngine, LocalEngine


def make_engine(runner: str, options: dict[str, Any], progress: Progress, pipeline: str) -> Engine:
    """`options` are mrjob's. Local workers import the module `pipeline` while the driver reads."""
    # Polars' handler makes the system resume a wait after Ctrl-C, so Python would see it only afterwards.
    signal.siginterrupt(signal.SIGINT, True)
    if options["num_cores"] is not None and options["num_cores"] < 1:
        raise UserError(f"--num-cores: expected 1 or more, but got {options['num_cores']}.")
    jobconf = with_current_names(options["jobconf"])
    maps, reducers = take_count(jobconf, MAPS), take_count(jobconf, REDUCES)
    tasks = options["num_cores"] or maps
    if runner == "inline":
        return InlineEngine(tasks or 1, progress, options["local_tmp_dir"], reducers)
    if runner == "local":
        return LocalEngine(tasks, progress, options["local_tmp_dir"], reducers, pipeline)
    # Imported here, since they load pyspark.
    if runner == "hadoop":
        from mr_jobs.runners.hadoop_engine import HadoopEngine

        return HadoopEngine(options | {"jobconf": jobconf}, tasks, reducers, progress)
    from mr_jobs.runners.spark_engine import SparkEngine

    return SparkEngine(options | {"jobconf": jobconf}, tasks, reducers, progress)
