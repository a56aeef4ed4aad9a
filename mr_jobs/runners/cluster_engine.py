"""What the Hadoop and Spark engines share."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from mrjob.job import MRJob
from mrjob.parse import is_uri
from mrjob.setup import parse_legacy_hash_path

from actionmine.base.errors import UserError
from actionmine.flow import ROWS, Dataset, Engine, Step
from actionmine.flow.engine import TASK_BYTES, Progress
from actionmine.flow.places import File, Readable, RemoteFolder
from mr_jobs.runners.datasets import ClusterDataset, RemoteInput
from mr_jobs.runners.hdfs import Hdfs, find_hadoop
from mr_jobs.runners.hdfs_files import HdfsFolder, files_at
from mr_jobs.runners.one_machine import ONE_THREAD
from mr_jobs.runners.shipping import archive_code
from mr_jobs.runners.split import Split

DEFAULT_TASKS = 8  # on a cluster of unknown size
_WEB = ("http:", "https:", "ftp:")


class ClusterEngine(Engine):
    """`runner` holds mrjob's options, from the command line and mrjob.conf."""

    shares_files = False

    def __init__(self, job: MRJob, progress: Progress, runner_class: type[Any]) -> None:
        given = job._kwargs_from_switches(runner_class.OPT_NAMES)
        try:
            self.runner = runner_class(conf_paths=job.options.conf_paths, **given | {"label": "actionmine"})
        except (OSError, ValueError) as error:
            raise UserError(f"mrjob's options: {error}.") from None
        self.options: dict[str, Any] = self.runner._opts
        self.options["cmdenv"] = ONE_THREAD | self.options["cmdenv"]
        self.archives = [parse_legacy_hash_path("archive", name) for name in self.options["upload_archives"]]
        self._check_options()
        maps, reduces = self._count("mapreduce.job.maps"), self._count("mapreduce.job.reduces")
        tasks = job.options.num_cores or maps or self._default_tasks()
        self.reducers = reduces or tasks
        super().__init__(tasks, progress, self.options["local_tmp_dir"])

    def _check_options(self) -> None:
        for archive in self.archives:
            if not is_uri(archive["path"]) and not Path(archive["path"]).is_file():
                raise UserError(f"--archives: there is no file {archive['path']}. See `actionmine pack -h`.")

    def _default_tasks(self) -> int:
        raise NotImplementedError

    def _count(self, setting: str) -> int:
        """0 if it is not set. No reducers would mean a wrong result, so 0 is also no setting."""
        text = str(self.options["jobconf"].pop(setting, 0))
        if not text.isdecimal():
            raise UserError(f"--jobconf {setting}: expected a whole number, but got {text!r}.")
        return int(text)

    @cached_property
    def hdfs(self) -> Hdfs:
        return Hdfs(find_hadoop(self.options["hadoop_bin"]))

    def remote_files(self, url: str) -> Sequence[File]:
        return super().remote_files(url) if url.startswith(_WEB) else files_at(self.hdfs, url)

    def remote_folder(self, url: str) -> RemoteFolder:
        return super().remote_folder(url) if url.startswith(_WEB) else HdfsFolder(self.hdfs, url)

    def read(self, intake: Readable, columns: Sequence[str], compact: bool = False) -> Dataset:
        dataset = super().read(intake, columns, compact)
        if not intake.is_remote:
            return dataset
        files = RemoteInput(dataset.records(ROWS))
        # One task reads a whole file, as only its start tells whether a line break is inside quotes.
        # If that would leave the other tasks waiting, a first job does nothing but cut it up.
        largest = max(stored.size for _, stored in files.records(ROWS))
        if largest <= max(TASK_BYTES, 1.5 * files.size / self.tasks):
            return files
        rows = self.run(Split(), Split.input_of(files))
        assert isinstance(rows, ClusterDataset)
        rows.is_input = True
        return rows

    def _launch(self, step: Step, dataset: Dataset) -> Dataset:
        if not isinstance(dataset, ClusterDataset) and not dataset.records(*step.reads):
            return Dataset()
        self.progress.begin(step.name)
        step.warm_up()
        return self._run_on_cluster(step, dataset, archive_code(self.spool.folder))

    def _run_on_cluster(self, step: Step, dataset: Dataset, code: Path) -> ClusterDataset:
        raise NotImplementedError
