"""A run's private folder on the cluster."""

import secrets
import tempfile
import time
from functools import cached_property
from pathlib import Path

from mr_jobs.runners.hdfs import Hdfs, NoSuchPath

_PRIVATE = ("-D", "fs.permissions.umask-mode=077")


class RunFolder:
    """`parent` is a URL, or a path that Hadoop looks up: on its default file system, in the user's home."""

    def __init__(self, hdfs: Hdfs, parent: str, scratch: Path) -> None:
        self._hdfs, self._parent, self._scratch = hdfs, parent.rstrip("/"), scratch
        self._mark = secrets.token_hex(4)
        self.run_name = f"actionmine {self._mark}"  # `hadoop job -list` shows 20 letters of a job's name
        self._may_exist = False

    @cached_property
    def url(self) -> str:
        return self._hdfs.url_of(f"{self._parent}/actionmine.{time.strftime('%Y%m%d.%H%M%S')}.{self._mark}")

    def put(self, local: Path, name: str) -> str:
        """Upload a file or folder, and return its URL."""
        if self._may_exist:
            self._hdfs.upload(local, f"{self.url}/{name}", settings=_PRIVATE)
        else:
            with tempfile.TemporaryDirectory(dir=self._scratch) as whole:  # making it costs no JVM of its own
                Path(whole, name).symlink_to(local.resolve())
                self._make_from(Path(whole))
        return f"{self.url}/{name}"

    def _make_from(self, local: Path) -> None:
        url = self.url
        self._may_exist = True  # Ctrl-C may come when it has just been made
        try:
            try:
                self._hdfs.upload(local, url, settings=_PRIVATE)
            except NoSuchPath:
                # Not private, for the folders above it may be everyone's, as /user is.
                self._hdfs.fs("-mkdir", "-p", url.rpartition("/")[0])
                self._hdfs.upload(local, url, settings=_PRIVATE)
        except Exception:
            self._may_exist = False
            self._hdfs.try_to_remove(url)
            raise

    def remove(self) -> None:
        if self._may_exist:
            self._hdfs.remove(self.url)
