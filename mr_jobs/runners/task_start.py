"""The first thing that runs on a node: it makes our code importable, with the standard library alone."""

import contextlib
import os
import platform
import select
import shutil
import site
import sys
import sysconfig
import tarfile
import tempfile
import time
import traceback
from pathlib import Path
from typing import Any

CODE_VARIABLE = "ACTIONMINE_CODE"  # the name of the shipped archive, which is a digest of its sources
CACHE_VARIABLE = "ACTIONMINE_CACHE"
CRASH_VARIABLE = "ACTIONMINE_CRASH"  # the URL at which a task that crashes leaves its traceback
PACK_MARK = "actionmine-pack.txt"  # in a pack's top folder; holds the `python_tag` it was made for
UNUSED_SECONDS = 7 * 24 * 3600
# `hadoop fs` would reserve a quarter of the node's memory, and YARN would kill the container for it.
SMALL_CLIENT = "-Xms32m -Xmx192m -XX:CompressedClassSpaceSize=64m -XX:ReservedCodeCacheSize=32m"

# Hadoop tells the driver nothing of a failed task but its exit status.
MISSING_PACKAGE, WRONG_PACK, OLD_PYTHON = 71, 72, 73


class UnfitNode(Exception):
    def __str__(self) -> str:
        return f"unfit node, code {self.args[0]}: {self.args[1]}"


def python_tag() -> str:
    """What compiled packages must have been built for."""
    return f"{sys.implementation.cache_tag} {sysconfig.get_platform().split('-')[0]} {platform.machine()}"


def cache_folder() -> Path:
    """A folder that outlives the task and that nobody else can put code in."""
    folder = Path(os.environ.get(CACHE_VARIABLE) or f"/tmp/actionmine-cache-{os.getuid()}")
    with contextlib.suppress(OSError):
        folder.mkdir(mode=0o700, exist_ok=True)
        status = folder.lstat()
        if status.st_uid == os.getuid() and not status.st_mode & 0o022:
            return folder
    return Path(tempfile.mkdtemp(dir=Path.cwd()))


def unpack_code(archive: Path) -> Path:
    """Unpack once per node and version, at a fixed path, where Python's and Numba's caches then last."""
    cache = cache_folder()
    code = cache / archive.stem
    if not code.exists():
        for other in cache.glob("code-*"):
            with contextlib.suppress(OSError):
                if time.time() - other.stat().st_mtime > UNUSED_SECONDS:
                    shutil.rmtree(other)
    # File by file, since other tasks may be using the folder, and a cleaner of /tmp may have thinned it.
    with tarfile.open(archive) as tar:
        for member in tar:
            target = code / member.name
            if not target.exists() and (packed := tar.extractfile(member)):
                target.parent.mkdir(parents=True, exist_ok=True)
                with tempfile.NamedTemporaryFile(dir=target.parent, delete=False) as partial:
                    shutil.copyfileobj(packed, partial)
                os.utime(partial.name, (time.time(), member.mtime))  # Numba's cache checks it
                Path(partial.name).replace(target)
    code.touch()
    return code


def import_step_job(shipped: Path) -> Any:
    """Return `StepJob`, given the folder with the job's files."""
    if sys.version_info < (3, 11):  # noqa: UP036 (this runs on whatever Python a node has)
        raise UnfitNode(OLD_PYTHON, sys.version)
    if "mr_jobs.runners.step_job" not in sys.modules:
        for mark in shipped.glob(f"*/{PACK_MARK}"):
            if mark.read_text() != python_tag():
                raise UnfitNode(WRONG_PACK, f"packed for {mark.read_text()}, but this is {python_tag()}")
            sys.path.insert(0, str(mark.parent))
            site.addsitedir(str(mark.parent))  # mrjob needs the .pth file of setuptools
        os.environ["HADOOP_CLIENT_OPTS"] = f"{os.environ.get('HADOOP_CLIENT_OPTS', '')} {SMALL_CLIENT}"
        os.environ.pop("NUMBA_CACHE_DIR", None)  # the shipped cache lies beside the code
        sys.path.insert(0, str(unpack_code(shipped / os.environ[CODE_VARIABLE])))
    try:
        from mr_jobs.runners.step_job import StepJob
    except ModuleNotFoundError as error:
        raise UnfitNode(MISSING_PACKAGE, str(error)) from error
    return StepJob


def report_status(seconds: float) -> None:
    """Hadoop kills a silent task. A process reports for it, as compiled code can starve a thread."""
    ended, alive = os.pipe()
    if os.fork():
        os.close(ended)
        return
    for descriptor in (alive, 0, 1):
        os.close(descriptor)
    try:
        while not select.select([ended], [], [], seconds)[0]:
            os.write(2, b"reporter:status:working\n")
    finally:
        os._exit(0)


def leave_traceback() -> None:
    """For the driver, which cannot read the logs on a node."""
    text = traceback.format_exc()
    with contextlib.suppress(Exception):
        from mr_jobs.runners.hdfs import Hdfs, find_hadoop

        Path("traceback").write_text(text)
        Hdfs(find_hadoop()).upload(Path("traceback"), os.environ[CRASH_VARIABLE])


def main() -> None:
    """Run one Hadoop streaming task."""
    timeout = int(os.environ.get("mapreduce_task_timeout", "0")) / 1000  # noqa: SIM112
    report_status(min(30, timeout / 10) or 30)
    # Whatever a library prints must not end up among the records.
    records = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    # `hadoop fs` would otherwise read as the NodeManager's user.
    os.environ.setdefault("HADOOP_USER_NAME", os.environ.get("mapreduce_job_user_name", ""))  # noqa: SIM112
    try:
        job = import_step_job(Path.cwd())(sys.argv[1:])
        job.sandbox(sys.stdin.buffer, records, sys.stderr.buffer).execute()
    except (UnfitNode, ModuleNotFoundError) as error:
        print(error, file=sys.stderr)
        sys.exit(error.args[0] if isinstance(error, UnfitNode) else MISSING_PACKAGE)
    except Exception:
        leave_traceback()
        raise
    records.close()


if __name__ == "__main__":
    main()
