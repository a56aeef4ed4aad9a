"""Where a command's result goes."""

import contextlib
import dataclasses
import fcntl
import os
import sys
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import IO

from actionmine.base.errors import UserError
from actionmine.base.options import Options, one_of, option, output_path, path, switch
from actionmine.flow import Engine
from actionmine.io import files
from actionmine.io.atomic import Staging
from actionmine.io.destinations import check_apart, local_inputs, paths_of
from actionmine.io.results import Result

_EXTENSIONS = {"jsonl": "jsonl", "csv": "csv", "text": "txt"}
_IN_MEMORY_BYTES = 16 << 20


@dataclasses.dataclass(frozen=True, kw_only=True)
class OutputOptions(Options):
    """Output."""

    format: str | None = option(
        None, one_of(*_EXTENSIONS), "jsonl|csv|text", "default: text on a terminal, else jsonl"
    )
    overwrite: bool = switch("replace an earlier result in --output-dir")
    timings: str | None = option(None, output_path, "FILE", "write each step's and task's seconds, as JSON")


class Delivery:
    """Checks the destinations before the work starts, and writes to them after it ends."""

    def __init__(
        self,
        command: str,
        engine: Engine,
        inputs: Sequence[str],
        options: Options,
        output: OutputOptions,
        folder: str | None,
        out: IO[bytes] | None,
    ) -> None:
        self._format = output.format or "jsonl"
        self._out, self._overwrite = out, output.overwrite
        self._scratch = engine.spool.folder
        self._folder = folder
        self._remote = engine.remote_folder(folder) if folder and files.is_url(folder) else None
        self._name = f"actionmine-{command}.{_EXTENSIONS[self._format]}"
        self._stale: list[str] = []  # this command's earlier results in other formats
        read = [*inputs, *(name for _, name in paths_of(options, path))]
        written = [*paths_of(options, output_path), *paths_of(output, output_path)]
        if folder:
            held = self._remote.names() if self._remote else _local_names(folder)
            self._check_free(held)
            ours = [f"actionmine-{command}.{extension}" for extension in _EXTENSIONS.values()]
            self._stale = [name for name in ours if name in held and name != self._name]
            targets = [f"{folder.rstrip('/')}/{name}" for name in [self._name, *self._stale]]
            if self._remote:
                _check_remote_apart(targets, folder, inputs)
            else:
                _check_outside_inputs(folder, inputs)
                written += [("--output-dir", target) for target in targets]
        check_apart(written, read, uses_stdout=out is getattr(sys.stdout, "buffer", sys.stdout))

    @contextlib.contextmanager
    def claimed(self) -> Iterator[None]:
        """Keeps other runs out of a local folder. On a cluster, the later of two results is refused."""
        if self._remote or not self._folder:
            yield
            return
        with _locked(self._folder):
            self._check_free(_local_names(self._folder))  # another run may have ended meanwhile
            yield

    def _check_free(self, held: list[str]) -> None:
        if not self._overwrite and any(not name.startswith(".") for name in held):
            raise UserError(
                f"--output-dir {self._folder}: the folder already holds files. Name a new one, or give "
                "--overwrite, which replaces an earlier result and leaves other files alone."
            )

    def deliver(self, result: Result) -> None:
        """Raises BrokenPipeError, with every file in place, if the reader of standard output has left."""
        chunks = result.chunks(self._format)
        finished = self._scratch / "result"
        reader_left = False
        with (
            Staging() as staging,
            tempfile.SpooledTemporaryFile(_IN_MEMORY_BYTES, dir=str(self._scratch)) as held,
        ):
            if self._out and (self._folder or not result.is_in_memory):
                for chunk in chunks:  # all of it first, so that a late error prints none
                    held.write(chunk)
                chunks = _from_start(held)
            if self._remote:
                with finished.open("wb") as file:
                    file.writelines(chunks)
            elif self._folder:
                staging.write(files.local_path(self._folder) / self._name, chunks)
            for name, contents in result.files.items():
                staging.write(name, contents())
            if self._remote:
                self._remote.put(finished, self._name, self._overwrite)
            if self._out:
                reader_left = not _print(_from_start(held) if self._folder else chunks, self._out)
        for name in self._stale:
            if self._remote:
                self._remote.remove(name)
            elif self._folder:
                (files.local_path(self._folder) / name).unlink(missing_ok=True)
        if reader_left:
            raise BrokenPipeError


@contextlib.contextmanager
def _locked(name: str) -> Iterator[None]:
    """The lock is on the folder itself and ends with the process, so a killed run leaves none behind."""
    folder = files.local_path(name).absolute()
    made = [own for own in (folder, *folder.parents) if not own.exists()]
    folder.mkdir(parents=True, exist_ok=True)
    with contextlib.ExitStack() as leaving:
        descriptor = os.open(folder, os.O_RDONLY)
        leaving.callback(os.close, descriptor)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise UserError(
                f"--output-dir {name}: another run is writing there. Name another folder."
            ) from None
        except OSError:  # some network file systems have no locks
            pass
        try:
            yield
        finally:
            with contextlib.suppress(OSError):  # it holds the result
                for own in made:
                    own.rmdir()


def _from_start(file: IO[bytes]) -> Iterator[bytes]:
    file.seek(0)
    return iter(lambda: file.read(1 << 20), b"")


def _print(chunks: Iterable[bytes], out: IO[bytes]) -> bool:
    """False if the reader left before the end."""
    try:
        for chunk in chunks:
            rest = memoryview(chunk)
            while rest:  # under PYTHONUNBUFFERED, a write may take only a part
                rest = rest[out.write(rest) :]
        out.flush()
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), out.fileno())  # or Python tries again at exit
        if not isinstance(error, BrokenPipeError):
            raise
        return False
    return True


def _local_names(folder: str) -> list[str]:
    try:
        return [entry.name for entry in files.local_path(folder).iterdir()]
    except FileNotFoundError:
        return []
    except OSError as error:
        raise UserError(f"--output-dir {folder}: {error.strerror}. Name a new or empty folder.") from None


def _check_outside_inputs(folder: str, inputs: Sequence[str]) -> None:
    target = files.local_path(folder).resolve()
    for match in local_inputs(inputs):
        if match.is_dir() and target.is_relative_to(match.resolve()):
            raise _inside_input(folder, str(match))


def _check_remote_apart(targets: list[str], folder: str, inputs: Sequence[str]) -> None:
    def place(url: str) -> Path:  # a URL may leave out its host
        return Path("/", url.partition("://")[2].partition("/")[2])

    for url in filter(files.is_url, inputs):
        if any(
            place(target).is_relative_to(place(url)) or place(target).match(str(place(url)))
            for target in targets
        ):
            raise _inside_input(folder, url)


def _inside_input(folder: str, name: str) -> UserError:
    return UserError(f"--output-dir {folder}: the result would be part of the input {name}. Choose another.")
