"""The archive that takes our code to the nodes, and what to say when a node cannot run it."""

import hashlib
import re
import sys
import tarfile
from pathlib import Path
from typing import Any, cast

import actionmine
import mr_jobs
from actionmine.base.compiled import Kernel
from actionmine.base.errors import UserError
from mr_jobs.runners import task_start

_ADVICE = {
    task_start.MISSING_PACKAGE: "The nodes' Python lacks a package that actionmine needs. Run `actionmine "
    "pack packages.tar.gz` and add `--archives packages.tar.gz`, or name a Python that has them all with "
    "--python-bin.",
    task_start.WRONG_PACK: "The pack in --archives was made for another Python version or kind of machine "
    "than the nodes have. Run `actionmine pack` with a Python like theirs, or name one with --python-bin.",
    task_start.OLD_PYTHON: "The nodes' Python is older than 3.11. Name a newer one with --python-bin.",
}


def archive_code(folder: Path) -> Path:
    """Write our packages and this process's compiled kernels to a file that is named by their digest."""
    files = dict(sorted({**_sources(), **_compiled_kernels()}.items()))
    digest = hashlib.sha256()
    for name, path in files.items():
        digest.update(name.encode() + hashlib.sha256(path.read_bytes()).digest())
    archive = folder / f"code-{digest.hexdigest()[:24]}.bin"  # Spark would unpack a .tar by itself
    if not archive.exists():
        with tarfile.open(archive, "w", dereference=True) as tar:
            for name, path in files.items():
                tar.add(path, name, filter=_anonymous)
    return archive


def _sources() -> dict[str, Path]:
    roots = [Path(package.__path__[0]) for package in (actionmine, mr_jobs)]
    return {
        str(path.relative_to(root.parent)): path
        for root in roots
        for path in root.rglob("*")
        if path.is_file() and path.parent.name != "__pycache__"
    }


def _compiled_kernels() -> dict[str, Path]:
    """Numba's cache files, from wherever it keeps them here to where it will look first on a node."""
    modules = [module for name, module in list(sys.modules.items()) if name.startswith("actionmine.")]
    kernels = [value for module in modules for value in vars(module).values() if isinstance(value, Kernel)]
    files = {}
    for dispatcher in filter(None, (cast(Any, kernel._compiled) for kernel in kernels)):
        *package, module = dispatcher.__module__.split(".")
        for path in Path(dispatcher.stats.cache_path).glob(f"{module}.{dispatcher.__name__}-*.nb[ic]"):
            files["/".join([*package, "__pycache__", path.name])] = path
    return files


def _anonymous(member: tarfile.TarInfo) -> tarfile.TarInfo:
    member.uid = member.gid = 0
    member.uname = member.gname = ""
    member.mode = 0o644
    return member


def refuse_unfit_nodes(log: str) -> None:
    """Raise the remedy, if a failed job's log shows that the nodes could not start our code."""
    for status in re.findall(r"(?:subprocess failed with|unfit node,) code (\d+)", log):
        if int(status) in _ADVICE:
            raise UserError(_ADVICE[int(status)])
    if module := re.search(r"^ModuleNotFoundError: (.*)", log, re.MULTILINE):  # Spark shows tracebacks
        raise UserError(f"{module[1]}. {_ADVICE[task_start.MISSING_PACKAGE]}")
    if missing := re.search(r'Cannot run program "([^"]+)"', log):
        raise UserError(f"The nodes cannot run {missing[1]}. Name their Python with --python-bin.")
