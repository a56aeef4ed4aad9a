"""The engine of `-r spark`: one Spark application for the whole run, with cached RDDs between steps."""

import contextlib
import itertools
import logging
import os
import shlex
import signal
import subprocess
import warnings
from collections import Counter
from collections.abc import Iterator
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from mrjob.job import MRJob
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
    from mrjob.spark import harness
    from mrjob.spark.runner import SparkMRJobRunner
    from py4j.protocol import Py4JError
    from pyspark import SparkContext, StorageLevel, cloudpickle
    from pyspark.java_gateway import launch_gateway
except ModuleNotFoundError:
    raise UserError('-r spark needs pyspark. Install it with `pip install ".[spark]"` in a clone.') from None

# Executors must be able to unpickle these before our code is on their path.
for _module in (routing, spark_tasks, task_start):
    cloudpickle.register_pickle_by_value(_module)

# pyspark warns of pandas versions, though none of its pandas support is used.
warnings.filterwarnings("ignore", category=FutureWarning, module="pyspark")

# py4j would print a traceback for Ctrl-C through the root logger.
logging.getLogger().addHandler(logging.NullHandler())

# On one machine, nothing needs to listen to the network, and a failed task gets a second try.
_ONE_MACHINE = {
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.ui.enabled": "false",
    "spark.driver.memory": "2g",
    "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1",
}


class _Runner(SparkMRJobRunner):
    """mrjob's Spark runner would start one application per job. This one keeps an application open."""

    @property
    def is_local(self) -> bool:
        return not self._spark_executors_have_own_wd()

    def _spark_master(self) -> str:
        return self._opts["spark_master"] or "local[*,4]"  # every core, and four tries for each task

    def _default_python_bin(self, local: bool = False) -> list[str]:
        return super()._default_python_bin(local or self.is_local)

    def _py_files(self) -> list[str]:
        return self._opts["py_files"]

    def _spark_upload_args(self) -> list[str]:
        return []

    def _get_step(self, step_num: int) -> dict[str, Any]:
        return {"type": "streaming"}

    def launch_jvm(self, log: Path) -> Any:
        self._upload_mgr = None
        with save_current_environment(), log.open("wb") as file:
            os.environ["PYSPARK_SUBMIT_ARGS"] = shlex.join([*self._spark_submit_args(0), "pyspark-shell"])
            if self.is_local:
                os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
            try:
                return launch_gateway(popen_kwargs={"stdout": file, "stderr": file})
            except RuntimeError:
                raise ClusterError(f"Spark did not start:\n{log.read_text()[-1500:].strip()}") from None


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
    def __init__(self, job: MRJob, progress: Progress) -> None:
        super().__init__(job, progress, _Runner)
        self._numbers = itertools.count()
        self._cleanup = contextlib.ExitStack()

    def _check_options(self) -> None:
        super()._check_options()
        if self.runner._spark_deploy_mode() != "client":
            raise UserError("--spark-deploy-mode: this command is the driver, so only `client` will do.")
        if any(self.options[name] for name in ("setup", "upload_files", "upload_dirs")):
            raise UserError(
                "--setup, --files and --dirs do not work with -r spark. Use --python-bin, --cmdenv, "
                "--py-files or --archives."
            )

    def _default_tasks(self) -> int:
        return usable_cores() if self.runner.is_local else DEFAULT_TASKS

    def close(self) -> None:
        try:
            self._cleanup.close()
        finally:
            super().close()

    @cached_property
    def _context(self) -> Any:
        self.options["jobconf"] = {
            **(_ONE_MACHINE if self.runner.is_local else {}),
            "spark.app.name": "actionmine",
            "spark.ui.showConsoleProgress": "false",
            **self.options["jobconf"],
        }
        gateway = self.runner.launch_jvm(self.spool.folder / "spark.log")
        self._cleanup.callback(_end_jvm, gateway)
        on_interrupt = signal.getsignal(signal.SIGINT)
        with save_current_environment():
            os.environ["PYSPARK_PYTHON"] = self.runner._spark_cmdenv(0)["PYSPARK_PYTHON"]
            context = SparkContext(gateway=gateway)
        signal.signal(signal.SIGINT, on_interrupt)  # Spark's handler calls the JVM in the middle of a call
        self._cleanup.callback(context.stop)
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
        make_job = partial(spark_tasks.make_job, step_file.name, step.shuffles)

        def mapped(lines: Any) -> Any:
            return harness._run_mapper(make_job, 0, lines, False)

        if isinstance(dataset, RddDataset):
            rdd = mapped(dataset.rdd)
        else:
            shares = deal(dataset.records(*step.reads), self.tasks)
            rdd = self._context.union([mapped(self._partition(list(lines_of(share)))) for share in shares])
        if not step.shuffles:
            return rdd
        route = partial(routing.reducer_of, reducers=self.reducers)
        shuffled = rdd.keyBy(spark_tasks.key_of).repartitionAndSortWithinPartitions(self.reducers, route)
        return harness._run_reducer(make_job, 0, shuffled.values())

    def _partition(self, lines: list[bytes]) -> Any:
        """A broadcast spills to disk, where `parallelize` would hold the whole input in the JVM's heap."""
        share = self._context.broadcast(lines)
        return self._context.parallelize([None], 1).flatMap(lambda _: share.value)


def _end_jvm(gateway: Any) -> None:
    """It ends, and removes its temporary files, when its standard input closes."""
    gateway.close()
    gateway.proc.stdin.close()
    try:
        gateway.proc.wait(30)
    except subprocess.TimeoutExpired:
        gateway.proc.kill()
    SparkContext._gateway = SparkContext._jvm = None
