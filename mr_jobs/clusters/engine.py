"""What the Hadoop and Spark engines share."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

from mrjob.job import MRJob
from mrjob.parse import is_uri
from mrjob.setup import parse_legacy_hash_path

from actionmine.errors import UserError
from actionmine.flow import Dataset, Engine, Step
from actionmine.flow.engine import LIGHT_BYTES, Progress
from actionmine.flow.spool import Spool, file_in
from actionmine.flow.steps import channel_of
from actionmine.flow.tasks import REPORT, StoredRecord, raise_first_error
from mr_jobs.clusters.hdfs import Hdfs, find_hadoop
from mr_jobs.clusters.shipping import archive_code
from mr_jobs.one_machine import _ONE_THREAD
from mr_jobs.protocols import PackedProtocol

DEFAULT_TASKS = 8  # on a cluster of unknown size


def lines_of(records: Iterable[StoredRecord]) -> Iterator[bytes]:
    return (PackedProtocol().write_stored(*record) for record in records)


class ClusterDataset(Dataset):
    """A job's output. It stays on the cluster, and a channel comes to the driver only when asked for."""

    def __init__(self, spool: Spool, sizes: dict[str, int]) -> None:
        super().__init__()
        self.sizes = sizes  # of each channel
        self._spool = spool
        self._fetched: set[str] = set()

    @property
    def size(self) -> int:
        return sum(self.sizes.values())

    def records(self, *channels: str) -> list[StoredRecord]:
        if missing := {channel for channel in channels if self._may_hold(channel)} - self._fetched:
            self._fetch(missing)
        return super().records(*channels)

    def check(self) -> None:
        raise_first_error(self.values(REPORT))

    def _may_hold(self, channel: str) -> bool:
        return channel in self.sizes

    def _fetch(self, channels: set[str]) -> None:
        """Call `keep` with at least these channels."""
        raise NotImplementedError

    def keep(self, channels: set[str], lines: Iterable[bytes]) -> None:
        """Take in these channels, which `lines` hold in full."""
        channels = channels - self._fetched
        records, held = list(self._records), 0
        for line in lines:
            key, stored = PackedProtocol().read(line)
            if channel_of(key) in channels:
                held += stored.size
                records.append((key, stored if held <= LIGHT_BYTES else self._filed(stored.pickled())))
        self._records = sorted(records, key=lambda record: record[0])
        self._fetched |= channels

    def _filed(self, pickled: bytes) -> Any:
        return file_in(self._spool.folder, pickled)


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
        self.options["cmdenv"] = _ONE_THREAD | self.options["cmdenv"]
        self.archives = [parse_legacy_hash_path("archive", name) for name in self.options["upload_archives"]]
        for archive in self.archives:
            if not is_uri(archive["path"]) and not Path(archive["path"]).is_file():
                raise UserError(f"--archives: there is no file {archive['path']}. See `actionmine pack -h`.")
        tasks = job.options.num_cores or self._count("mapreduce.job.maps") or self._default_tasks()
        self.reducers = self._count("mapreduce.job.reduces") or tasks
        super().__init__(tasks, progress, self.options["local_tmp_dir"])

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

    def _launch(self, step: Step, dataset: Dataset) -> Dataset:
        if not isinstance(dataset, ClusterDataset) and not dataset.records(*step.reads):
            return Dataset()
        self.progress.begin(step.name)
        step.warm_up()
        return self._run_on_cluster(step, dataset, archive_code(self.spool.folder))

    def _run_on_cluster(self, step: Step, dataset: Dataset, code: Path) -> Dataset:
        raise NotImplementedError
