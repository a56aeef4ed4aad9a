"""Copies the installed dependencies into one archive, so that tasks run the driver's very versions."""

import io
import tarfile
import tempfile
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from actionmine.base.errors import UserError
from mr_jobs.runners.task_start import PACK_MARK, python_tag

_DRIVER_ONLY = {"jinja2", "matplotlib"}
_FOR_BUILDING = {".h", ".hpp", ".pxd", ".pxi", ".pyx"}  # a node's time to unpack goes by the number of files


def dependencies() -> list[metadata.Distribution]:
    """All that actionmine's tasks need, directly or not."""
    found: dict[str, metadata.Distribution] = {}
    pending = [Requirement("actionmine")]
    seen = set()
    while pending:
        wanted = pending.pop()
        name = canonicalize_name(wanted.name)
        if name in _DRIVER_ONLY or (name, *sorted(wanted.extras)) in seen:
            continue
        seen.add((name, *sorted(wanted.extras)))
        try:
            found[name] = metadata.distribution(name)
        except metadata.PackageNotFoundError:
            raise UserError(f"{name} is not installed. Run `pip install .` in a clone first.") from None
        for needed in map(Requirement, found[name].requires or ()):
            if not needed.marker or any(needed.marker.evaluate({"extra": x}) for x in {"", *wanted.extras}):
                pending.append(needed)
    return [found[name] for name in sorted(found) if name != "actionmine"]  # our code goes with each job


def _files(distribution: metadata.Distribution) -> Iterator[tuple[str, Path]]:
    if distribution.files is None:
        raise UserError(f"{distribution.name} has no list of its files. Pack from a virtual environment.")
    for file in distribution.files:
        is_test = "tests" in file.parts and file.parts[0] != "numpy"  # numpy.testing imports from its tests
        path = Path(str(distribution.locate_file(file)))
        if file.parts[0] != ".." and not is_test and file.suffix not in _FOR_BUILDING and path.is_file():
            yield str(file), path


def write_pack(target: Path) -> int:
    """Write the whole pack or nothing, and return its number of packages."""
    if not target.name.endswith((".tar.gz", ".tgz")):
        raise UserError(f"{target}: the name must end in .tar.gz, by which the cluster knows to unpack it.")
    if target.exists():
        raise UserError(f"{target} exists. Remove it, or choose another name.")
    if not target.parent.is_dir():
        raise UserError(f"{target}: there is no folder {target.parent}.")
    packed = dependencies()
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".pack-") as folder:
        partial = Path(folder, target.name)
        with tarfile.open(partial, "w:gz", compresslevel=1, dereference=True) as tar:
            mark = tarfile.TarInfo(PACK_MARK)
            mark.size = len(python_tag())
            tar.addfile(mark, io.BytesIO(python_tag().encode()))
            for distribution in packed:
                for name, path in _files(distribution):
                    tar.add(path, name)
        partial.replace(target)
    return len(packed)
