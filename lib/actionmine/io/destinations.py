"""Checks, before the work starts, that no output would destroy an input or another output."""

import contextlib
import os
import stat
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO

from actionmine.base.errors import UserError
from actionmine.base.options import Options, Parser, flag_of
from actionmine.io import files
from actionmine.io.atomic import check_writable, is_device


def paths_of(options: Options, parser: Parser) -> list[tuple[str, str]]:
    """The (flag, path) of each option with this parser: `path` or `output_path`."""
    return [
        (flag_of(field), name)
        for field, name in options.all_values()
        if isinstance(name, str) and field.metadata["parse"] is parser
    ]


def _identity(file: Path | IO[str]) -> tuple[int, int] | None:
    """Equal for two names of one ordinary file, links included."""
    with contextlib.suppress(OSError, ValueError, AttributeError):
        status = file.stat() if isinstance(file, Path) else os.fstat(file.fileno())
        if stat.S_ISREG(status.st_mode):
            return status.st_dev, status.st_ino
    return None


def local_inputs(names: Sequence[str]) -> Iterator[Path]:
    return (match for name in names if not files.is_url(name) for match in files.matching_paths(name))


def check_apart(written: list[tuple[str, str]], read: Sequence[str], uses_stdout: bool) -> None:
    """No destination may be an input, or another destination."""
    inputs = {_identity(sys.stdin)} if "-" in read else set()
    for match in local_inputs(read):
        inputs.update(map(_identity, files.entries_under(match) if match.is_dir() else [match]))
    inputs.discard(None)
    stdout = _identity(sys.stdout) if uses_stdout else None
    if stdout in inputs:
        raise UserError("Standard output is redirected to an input file. Send it to another file.")
    taken: dict[object, str] = {stdout: "standard output"} if stdout else {}
    targets = [check_writable(name, flag) for flag, name in written]
    for (flag, name), target in zip(written, targets, strict=True):
        if any(target in other.parents for other in targets):
            raise UserError(f"{flag} {name}: is a folder that other output goes into. Name a file.")
        if _identity(target) in inputs:
            raise UserError(f"{flag} {name}: this is an input, and would be lost. Choose another path.")
        key = _identity(target) or target
        if key in taken and not is_device(target):
            raise UserError(f"{flag} {name}: {taken[key]} goes to the same file. Choose another path.")
        taken[key] = flag
