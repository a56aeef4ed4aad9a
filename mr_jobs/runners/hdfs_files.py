"""Input files and output folders that users name by URL."""

import re
from pathlib import Path, PurePosixPath

from actionmine.base.errors import UserError
from mr_jobs.runners.fetching import HdfsFile, in_batches
from mr_jobs.runners.hdfs import ClusterError, Hdfs, literal


def _parts(url: str) -> tuple[str, ...]:
    return PurePosixPath(url.partition("://")[2].partition("/")[2]).parts


def files_at(hdfs: Hdfs, url: str) -> list[HdfsFile]:
    """Every file that a name, a folder or a glob stands for. As on disk, a name wins over a glob."""
    listed = hdfs.list(literal(url), "-R") if re.search(r"[\[{\\]", url) else []
    listed = listed or hdfs.list(url, "-R")
    found = {name: size for name, size in listed if size is not None}
    return in_batches(hdfs, {name: found[name] for name in sorted(found, key=_parts)})


class HdfsFolder:
    def __init__(self, hdfs: Hdfs, url: str) -> None:
        if literal(url) != url:
            raise UserError(f"--output-dir {url}: Hadoop would take this for a glob. Leave out *?[]{{}}\\.")
        self._hdfs, self._url = hdfs, url if url.endswith("/") else f"{url}/"

    def names(self) -> list[str]:
        listed = [_parts(name) for name, _ in self._hdfs.list(self._url)]
        if _parts(self._url) in listed:
            raise UserError(f"--output-dir {self._url[:-1]}: this is a file. Name a new or empty folder.")
        return [parts[-1] for parts in listed]

    def put(self, local: Path, name: str, overwrite: bool) -> None:
        self._hdfs.fs("-mkdir", "-p", self._url)
        try:  # it writes beside the target, then renames
            self._hdfs.upload(local, self._url + name, *["-f"] * overwrite)
        except ClusterError:
            if overwrite or not any(held.startswith(name) for held in self.names()):
                raise
            raise UserError(
                f"--output-dir {self._url}: another run has written there. Name another."
            ) from None

    def remove(self, name: str) -> None:
        self._hdfs.fs("-rm", "-f", self._url + name)
