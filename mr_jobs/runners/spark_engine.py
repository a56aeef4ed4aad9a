"""The engine of `-r spark`: one Spark application for the whole run, with cached RDDs between steps."""

import contextlib
import itertools
import logging
import os
import signal
import subprocess
import threading
import warnings
from collections import Counter
from collections.abc import Iterator
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from mrjob.util import save_current_environment

from actionmine.base.errors import UserError
from actionmine.flow import Dataset, Step
from actionmine.flow.engine import Progress, deal, usable_cores
from actionmine.flow.spool import dumps
from actionmine.flow.tasks import REPORT
from mr_jobs.runners import routing, spark_tasks, task_start
from mr_jobs.runners.cluster_engine import DEFAULT_TASKS, ClusterEngine
from mr_jobs.runners.datasets import ClusterDataset, lines_of
from mr_jobs.runners.hdfs import ClusterError
from mr_jobs.runners.shipping import refuse_unfit_nodes

try:
    from py4j.protocol import Py4JError
    from pyspark import SparkContext, StorageLevel, cloudpickle
    from pyspark.java_gateway import launch_gateway

    from mr_jobs.runners.spark_settings import SparkSettings
except ModuleNotFoundError:
    raise UserError('-r spark needs pyspark. Install it with `pip install ".[spark]"` in a clone.') from None

# Executors must be able to unpickle these before our code is on their path.
for _module in (routing, spark_tasks, task_start):
    cloudpickle.register_pickle_by_value(_module)

# pyspark warns of pandas versions, though none of its pandas support is used.
warnings.filterwarnings("ignore", category=FutureWarning, module="pyspark")

log = logging.getLogger("mrjob.spark")

# py4j would print a traceback for Ctrl-C through the root logger.
logging.getLogger().addHandler(logging.NullHandler())


class RddDataset(ClusterDataset):
    def __init__(self, engine: "SparkEngine", rdd: Any, sizes: dict[str, int]) -> None:
        super().__init__(engine.spool, sizes)
        self.rdd = rdd
        self._engine = engine

    def _fetch(self, channels: set[str]) -> None:
        with self._engine.failures_explained():
            lines = self.rdd.filter(partial(spark_tasks.is_in, channels))
            self.keep(channels, lines.toLocalIterator(prefetchPartitions=True))


class SparkEngine(ClusterEngine):
    def __init__(self, options: dict[str, Any], tasks: int, reducers: int, progress: Progress) -> None:
        super().__init__(options, tasks, reducers, progress)
        self._numbers = itertools.count()
        self._cleanup = contextlib.ExitStack()

    @cached_property
    def _settings(self) -> SparkSettings:
        return SparkSettings(self.options)

    def _check_options(self) -> None:
        super()._check_options()
        _ = self._settings

    def _default_tasks(self) -> int:
        return usable_cores() if self._settings.is_one_machine else DEFAULT_TASKS

    def close(self) -> None:
        try:
            self._cleanup.close()
        finally:
            super().close()

    @cached_property
    def _context(self) -> Any:
        on_interrupt = signal.getsignal(signal.SIGINT)
        with save_current_environment():
            os.environ.update(self._settings.environment(self.file_systems))
            gateway = _start_jvm(self.spool.folder / "spark.log")
            self._cleanup.callback(_end_jvm, gateway)
            context = SparkContext(gateway=gateway)
        if threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGINT, on_interrupt)  # Spark's would call the JVM in the middle of a call
        self._cleanup.callback(context.stop)
        # `hadoop fs` would otherwise read as whoever runs the executor.
        context.environment.setdefault("HADOOP_USER_NAME", context.sparkUser())
        for number, archive in enumerate(self.archives):
            path = archive["path"]
            url = path if "://" in path else Path(path).absolute().as_uri()
            context.addArchive(f"{url}#{archive['name'] or f'archive-{number}'}")
        return context

    @contextlib.contextmanager
    def failures_explained(self) -> Iterator[None]:
        try:
            yield
        except Py4JError as error:
            log.info("%s", error)
            refuse_unfit_nodes(str(error))
            lines = [line for line in str(error).splitlines() if not line.startswith("\t")]
            cause = "\n".join(lines[1:]).partition("Driver stacktrace")[0].strip()
            raise ClusterError(f"Spark failed{cause[-3000:] or ': its JVM ended.'}") from None

    def _run_on_cluster(self, step: Step, dataset: Dataset, code: Path) -> ClusterDataset:
        with self.failures_explained():
            # Python workers live on from step to step, until their environment changes.
            if self._context.environment.get(task_start.CODE_VARIABLE) != code.name:
                self._context.environment[task_start.CODE_VARIABLE] = code.name
                self._context.addFile(code.as_uri())
            rdd = self._output(step, dataset).persist(StorageLevel.DISK_ONLY)
            summaries = rdd.mapPartitions(partial(spark_tasks.summarize, REPORT)).collect()
        output = RddDataset(self, rdd, sum((sizes for sizes, _ in summaries), Counter()))
        output.keep({REPORT}, (line for _, reports in summaries for line in reports))
        output.check()
        return output

    def _output(self, step: Step, dataset: Dataset) -> Any:
        step_file = self.spool.folder / f"step-{next(self._numbers)}"
        step_file.write_bytes(dumps(step))
        self._context.addFile(step_file.as_uri())
        run_task = partial(spark_tasks.run_task, step_file.name, step.shuffles)

        def mapped(lines: Any) -> Any:
            return lines.mapPartitions(partial(run_task, "mapper"))

        if isinstance(dataset, RddDataset):
            rdd = mapped(dataset.rdd)
        else:
            shares = deal(dataset.records(*step.reads), self.tasks)
            rdd = self._context.union([mapped(self._partition(list(lines_of(share)))) for share in shares])
        if not step.shuffles:
            return rdd
        route = partial(routing.reducer_of, reducers=self.reducers)
        shuffled = rdd.keyBy(spark_tasks.key_of).repartitionAndSortWithinPartitions(self.reducers, route)
        return shuffled.values().mapPartitions(partial(run_task, "reducer"))

    def _partition(self, lines: list[bytes]) -> Any:
        """A broadcast spills to disk, where `parallelize` would hold the whole input in the JVM's heap."""
        share = self._context.broadcast(lines)
        return self._context.parallelize([None], 1).flatMap(lambda _: share.value)


def _start_jvm(log_file: Path) -> Any:
    try:
        with log_file.open("wb") as file:
            return launch_gateway(popen_kwargs={"stdout": file, "stderr": file})
    except RuntimeError:
        said = log_file.read_text(errors="replace")
    if "HADOOP_CONF_DIR" in said:
        raise UserError(
            "Spark on YARN needs the cluster's settings. Set HADOOP_CONF_DIR to the folder that holds its "
            "yarn-site.xml."
        )
    cause = "\n".join(line for line in said.splitlines() if not line.startswith("\t"))
    raise ClusterError(f"Spark did not start:\n{cause[-1500:].strip()}")


def _end_jvm(gateway: Any) -> None:
    """It ends, and removes its temporary files, when its standard input closes."""
    gateway.close()
    gateway.proc.stdin.close()
    try:
        gateway.proc.wait(30)
    except subprocess.TimeoutExpired:
        gateway.proc.kill()
    SparkContext._gateway = SparkContext._jvm = None
