"""The engine of `-r hadoop`: one streaming job per step, with the data in HDFS between them."""

import itertools
import re
import shutil
import sys
import tempfile
from functools import cached_property
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

from mrjob.job import MRJob
from mrjob.parse import is_uri

from actionmine.base.errors import UserError
from actionmine.flow import Dataset, Step
from actionmine.flow.engine import LIGHT_BYTES, Progress, deal, usable_cores
from actionmine.flow.spool import dumps
from mr_jobs.runners import task_start
from mr_jobs.runners.cluster_engine import DEFAULT_TASKS, ClusterEngine
from mr_jobs.runners.datasets import ClusterDataset, lines_of
from mr_jobs.runners.hadoop_runner import Counters, StreamingRunner
from mr_jobs.runners.hdfs import LOOPBACK, ClusterError, literal
from mr_jobs.runners.step_job import ERROR_COUNTERS, SIZE_COUNTERS, StepJob

_MINIMUM_SPLIT = "mapreduce.input.fileinputformat.split.minsize"


class HdfsDataset(ClusterDataset):
    """A job's output folder. `sizes` is empty if Hadoop lost the job's counters."""

    def __init__(self, engine: "HadoopEngine", folder: str, sizes: dict[str, int]) -> None:
        super().__init__(engine.spool, sizes)
        self.folder = folder
        self._engine = engine

    @property
    def size(self) -> int:
        return super().size or self._size_in_hdfs

    @cached_property
    def _size_in_hdfs(self) -> int:
        return self._engine.hdfs.size(self.folder)

    def _may_hold(self, channel: str) -> bool:
        return not self.sizes or channel in self.sizes

    def _fetch(self, channels: set[str]) -> None:
        # A fetch costs a JVM or even a job, so it brings the small channels along.
        bulk = {channel for channel, size in self.sizes.items() if size > LIGHT_BYTES} - channels
        channels = channels | self.sizes.keys() - bulk
        folder = self._engine.select(self.folder, channels) if bulk else self.folder
        with self._engine.hdfs.open(f"{literal(folder)}/part-*") as lines:
            self.keep(channels, lines)


class HadoopEngine(ClusterEngine):
    def __init__(self, job: MRJob, progress: Progress) -> None:
        super().__init__(job, progress, StreamingRunner)
        self._folder = self.runner._hadoop_tmp_dir
        self._folder_exists = False
        self._numbers = itertools.count()
        self._uploaded: WeakKeyDictionary[Dataset, dict[tuple[str, ...], str]] = WeakKeyDictionary()

    def _default_tasks(self) -> int:
        return usable_cores() if self.hdfs.is_loopback else DEFAULT_TASKS

    def close(self) -> None:
        try:
            if self._folder_exists and {"ALL", "TMP", "HADOOP_TMP"} & set(self.options["cleanup"]):
                self.hdfs.remove(self._folder)
        except ClusterError as error:  # it must not hide why the run ended
            print(error, file=sys.stderr)
        finally:
            super().close()

    def _new_url(self) -> str:
        return f"{self._folder}/{next(self._numbers)}"

    @cached_property
    def _job_options(self) -> dict[str, Any]:
        """The runner's options for every job. Makes the run's folder and uploads the archives, once."""
        options: dict[str, Any] = self.options | {
            "hadoop_bin": self.hdfs.command,
            "hadoop_streaming_jar": self._streaming_jar(),
            "bootstrap_mrjob": False,
        }
        if self.hdfs.is_loopback:
            options["python_bin"] = options["python_bin"] or [sys.executable]
            options["cmdenv"].setdefault(task_start.CACHE_VARIABLE, str(LOOPBACK / "task-cache"))
            options["hadoop_log_dirs"] = [str(node) for node in LOOPBACK.glob("nodes/*")]
        self._folder_exists = True  # Ctrl-C may come when it has just been made
        try:
            self.hdfs.make_private_folder(self._folder)
        except (ClusterError, UserError):
            self._folder_exists = False
            raise
        options["upload_archives"] = [self._in_hdfs(**archive) for archive in self.archives]
        return options

    def _streaming_jar(self) -> str:
        jar = self.options["hadoop_streaming_jar"]
        if not jar and self.hdfs.is_loopback:
            jar = next(LOOPBACK.glob("jars/hadoop-streaming-*.jar"), None)
        if not (jar := jar or self.runner.get_hadoop_streaming_jar()):
            raise UserError("Hadoop's streaming jar was not found. Name it with --hadoop-streaming-jar.")
        return str(jar)

    def _in_hdfs(self, path: str, name: str | None, type: str) -> str:
        """An archive's URL and, after `#`, its name in a task's folder."""
        safe_name = re.sub(r"[^\w.-]", "_", Path(path).name, flags=re.ASCII)
        url = path if is_uri(path) else f"{self._new_url()}-{safe_name}"
        if url != path:
            self.hdfs.upload(Path(path), url)
        return f"{url}#{name or safe_name}"

    def _run_on_cluster(self, step: Step, dataset: Dataset, code: Path) -> ClusterDataset:
        user_files = self._job_options["upload_files"]
        folder = self._new_url()
        with tempfile.TemporaryDirectory(dir=self.spool.folder) as name:
            stage = Path(name)
            (stage / "step").write_bytes(dumps(step))
            shutil.copy(code, stage)
            shutil.copy(task_start.__file__, stage)
            input_path, splitting = self._input(step, dataset, stage, folder)
            self.hdfs.upload(stage, folder)
        reducers = self.reducers if step.shuffles else 0
        arguments = ["--step-file=step", f"--hadoop-reducers={reducers}", *["--shuffles"] * step.shuffles]
        counters = self._run_job(
            step.name,
            splitting | {"mapreduce.job.reduces": reducers},
            input_paths=[input_path],
            output_dir=f"{folder}/output",
            steps=StepJob(arguments)._steps_desc(),
            extra_args=arguments,
            mr_job_script=f"{folder}/task_start.py",
            upload_files=[*user_files, f"{folder}/step", f"{folder}/{code.name}"],
            cmdenv=self.options["cmdenv"] | {task_start.CODE_VARIABLE: code.name},
        )
        output = HdfsDataset(self, f"{folder}/output", counters.get(SIZE_COUNTERS, {}))
        if ERROR_COUNTERS in counters or not output.sizes:
            output.check()
        return output

    def _input(self, step: Step, dataset: Dataset, stage: Path, folder: str) -> tuple[str, dict[str, int]]:
        """The folder to read, and the settings that split it. The driver's records go into `stage`."""
        if isinstance(dataset, HdfsDataset):
            return dataset.folder, {"mapreduce.job.maps": self.tasks, _MINIMUM_SPLIT: 1 << 18}
        uploaded = self._uploaded.setdefault(dataset, {})
        if step.reads not in uploaded:
            uploaded[step.reads] = f"{folder}/input"
            (stage / "input").mkdir()
            for number, share in enumerate(deal(dataset.records(*step.reads), self.tasks)):
                with (stage / "input" / f"share-{number}").open("wb") as file:
                    file.writelines(line + b"\n" for line in lines_of(share))
        return uploaded[step.reads], {_MINIMUM_SPLIT: sys.maxsize}  # one mapper per share

    def select(self, folder: str, channels: set[str]) -> str:
        """Copy some channels to a folder of their own, so that the driver need not read past the rest."""
        output = self._new_url()
        command = ["sed", "-nE", f"/^({'|'.join(map(re.escape, sorted(channels)))})/p"]
        steps = [{"type": "streaming", "mapper": {"type": "command", "command": command}}]
        self._run_job("select", {}, input_paths=[folder], output_dir=output, steps=steps, upload_archives=[])
        return output

    def _run_job(self, name: str, settings: dict[str, Any], **job: Any) -> Counters:
        jobconf = {
            "mapreduce.job.name": f"actionmine {name}",
            **self.options["jobconf"],
            **settings,
            "mapreduce.output.fileoutputformat.compress": "false",  # the driver reads the bytes as they are
        }
        phases = 2 if settings.get("mapreduce.job.reduces") else 1
        self.progress.begin(name, 100)
        shown = 0

        def show(mapped: int, reduced: int) -> None:
            nonlocal shown
            while shown < (mapped + reduced) // phases:
                shown += 1
                self.progress.advance()

        runner = StreamingRunner(conf_paths=[], **self._job_options | job | {"jobconf": jobconf})
        return runner.run_step(self.hdfs, show)
