"""Which of the files that a name stands for are data. Local paths and URLs follow the same rules."""

import fnmatch
import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from actionmine.base.errors import UserError
from actionmine.flow import Engine
from actionmine.flow.places import File
from actionmine.io import files
from actionmine.io.tallies import SKIPPED

Steps = tuple[str, ...]  # a path's folders, and then its name

_MARKERS = re.compile(r"_(SUCCESS|metadata|common_metadata|logs|_MACOSX|(started|committed)_\d+)")
# Such a table keeps its deleted and overwritten rows in files, and only its log tells which they are.
_LOGGED_TABLES = {
    "a Delta table": r"_delta_log(/|$)",
    "a Hudi table": r"\.hoodie(/|$)",
    "an Iceberg table": r"metadata/[^/]+\.metadata\.json(\.gz)?$",
    "a transactional Hive table": r"(delete_)?delta_0\d{6}_\d{7}[^/]*/|base_0\d{6}(_v\d+)?/",
}
_LOG = re.compile("|".join(f"(?P<kind{n}>{sign})" for n, sign in enumerate(_LOGGED_TABLES.values())))


@dataclass(frozen=True)
class Listed:
    file: File
    steps: Steps
    depth: int  # how many of the last steps are below what the user named


def list_inputs(names: Sequence[str], engine: Engine) -> tuple[list[Listed], Counter[str]]:
    """Each file once, in order, and a tally of what was passed over."""
    found: dict[object, Listed] = {}
    hidden: set[Steps] = set()
    repeats = 0
    for name in names:
        if name == "-":
            found[len(found)] = Listed(files.standard_input(engine.spool.folder), (), 0)
            continue
        lister = _remote if files.is_url(name) else _local
        if not (own := list(lister(name, engine, hidden))):
            raise UserError(f"{name}: the folder holds no files, or only hidden ones.")
        for identity, listed in own:
            repeats += identity in found
            found.setdefault(identity, listed)
    if len(found) > 1:  # as when a shell has expanded `table/*.parquet`
        local = (listed for listed in found.values() if not files.is_url(listed.file.name))
        _refuse_logs_beside({Path(*listed.steps[:-1]) for listed in local if listed.steps})
    skipped = {
        "files named more than once": repeats,
        "files and folders whose names start with _": len(hidden),
    }
    return list(found.values()), +Counter({SKIPPED + reason: count for reason, count in skipped.items()})


def _local(name: str, engine: Engine, hidden: set[Steps]) -> Iterator[tuple[object, Listed]]:
    if not (matches := files.matching_paths(name)):
        raise _absent(name)
    typed = files.local_path(name).parts
    for match in matches:
        for path in files.entries_under(match) if match.is_dir() else [match]:
            if _is_data(name, path.parts, typed, hidden):
                file = files.local_file(path, engine.spool.folder)
                steps = Path(os.path.abspath(path)).parts  # noqa: PTH100 - it leaves links as they are
                yield file.path, Listed(file, steps, len(path.parts) - len(match.parts))


def _remote(url: str, engine: Engine, hidden: set[Steps]) -> Iterator[tuple[object, Listed]]:
    if not (matches := engine.remote_files(url)):
        raise _absent(url)
    typed = _url_steps(url)
    for file in matches:
        if _is_data(url, steps := _url_steps(file.name), typed, hidden):
            yield (file.name.split("/")[2], steps), Listed(file, steps, len(steps) - len(typed))


def _url_steps(url: str) -> Steps:
    return tuple(filter(None, url.partition("://")[2].split("/")[1:]))


def _absent(name: str) -> UserError:
    return UserError(f"{name}: there is no such file or folder. Check the path.")


def _is_data(name: str, steps: Steps, typed: Steps, hidden: set[Steps]) -> bool:
    """What is hidden is read only if the user spells it out, or starts a pattern with its first sign."""
    for at, step in enumerate(steps):
        if step in typed and at < len(steps) - 1 and not _LOG.match(step):
            continue
        if log := _LOG.match("/".join(steps[at:])):
            raise _logged_table(name, log)
        if step in typed or not files.is_hidden(step):
            continue
        if not any(own[0] == step[0] and own[0] in "._" and fnmatch.fnmatchcase(step, own) for own in typed):
            if step.startswith("_") and not _MARKERS.fullmatch(step):
                hidden.add(steps[: at + 1])
            return False
    return True


def _refuse_logs_beside(folders: set[Path]) -> None:
    tables = set()
    for folder in folders:
        while "=" in folder.name:
            folder = folder.parent
        tables |= {folder, folder.parent} if folder.name == "data" else {folder}
    for table in sorted(tables):
        signs = (path for sign in ("_delta_log", ".hoodie", "metadata/*.json") for path in table.glob(sign))
        for path in signs:
            if log := _LOG.match(path.relative_to(table).as_posix()):
                raise _logged_table(str(table), log)


def _logged_table(name: str, log: re.Match[str]) -> UserError:
    kind = next(kind for number, kind in enumerate(_LOGGED_TABLES) if log[f"kind{number}"])
    return UserError(
        f"{name}: holds {kind}, whose files include rows that were deleted or overwritten. Export its "
        "current rows as Parquet, or in Python load it as a frame."
    )
