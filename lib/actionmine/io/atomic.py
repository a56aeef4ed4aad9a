"""Files appear whole or not at all."""

import contextlib
import os
import secrets
import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import Self

from actionmine.base.errors import UserError
from actionmine.io.files import is_url, local_path

Contents = bytes | Iterable[bytes]


def is_device(path: Path) -> bool:
    """Such as /dev/null or a pipe, which is written to and never replaced."""
    return path.exists() and not path.is_file() and not path.is_dir()


def check_writable(name: str | os.PathLike[str], where: str = "") -> Path:
    """The file that `name` means, if it could be written now."""
    name = os.fspath(name)
    where = f"{where} {name}".strip()
    if is_url(name):
        raise UserError(f"{where}: only a local path will do here.")
    path = local_path(name)
    try:
        if is_device(path):
            return path
        path = Path(os.path.realpath(path))  # a link stays a link
        if path.is_dir() or name.endswith(os.sep):
            raise UserError(f"{where}: is a folder. Name a file.")
        folder = next(parent for parent in path.parents if parent.exists())
    except OSError as error:
        raise UserError(f"{where}: {error.strerror}. Choose another path.") from None
    if not folder.is_dir():
        raise UserError(f"{where}: {folder} is not a folder. Choose another path.")
    if not os.access(folder, os.W_OK | os.X_OK) or (path.exists() and not os.access(path, os.W_OK)):
        raise UserError(f"{where}: there is no permission to write it. Choose another path.")
    return path


class Staging:
    """Writes files beside their targets. They take the targets' place together, on success only."""

    def __init__(self) -> None:
        self._staged: list[tuple[Path, Path]] = []
        self._new_folders: list[Path] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        try:
            if failure is None:
                for draft, target in self._staged:
                    draft.replace(target)
        finally:
            for draft, _target in self._staged:
                draft.unlink(missing_ok=True)
            for folder in reversed(self._new_folders):
                with contextlib.suppress(OSError):  # it holds the result
                    folder.rmdir()

    def write(self, name: str | os.PathLike[str], contents: Contents) -> None:
        target = check_writable(name)
        chunks = [contents] if isinstance(contents, bytes) else contents
        if is_device(target):
            with target.open("wb") as device:
                device.writelines(chunks)
            return
        self._new_folders += [folder for folder in reversed(target.parents) if not folder.exists()]
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = target.with_name(f".actionmine-draft-{secrets.token_hex(8)}")
        self._staged.append((draft, target))
        try:
            with draft.open("xb") as file:
                if target.exists():
                    shutil.copymode(target, draft)
                file.writelines(chunks)
                file.flush()
                os.fsync(file.fileno())
        except OSError as error:
            error.filename = error.filename or os.fspath(name)
            raise


def write_whole(path: str | os.PathLike[str], data: Contents) -> None:
    with Staging() as staging:
        staging.write(path, data)
