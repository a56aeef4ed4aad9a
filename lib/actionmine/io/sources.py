"""Opens whatever users name as input."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from actionmine.errors import UserError, unknown
from actionmine.flow import ROWS, Block, Engine, Record, part_key
from actionmine.io.files import is_url
from actionmine.io.formats import as_frame, find_inputs, input_names, open_file
from actionmine.io.options import ReadOptions
from actionmine.io.parts import Part, Request, Skipped
from actionmine.tables.cells import commonest_spellings

__all__ = ["ReadOptions", "RemoteBlock", "Source", "open_source"]

_POSITIONS_PER_PART = 1 << 44


@dataclass(frozen=True)
class RemoteBlock(Block):
    """A whole file on a cluster, which the task reads where it lies."""

    part: Part
    request: Request
    size: int  # of the file, in bytes

    def frames(self, key: str, tally: Counter[str]) -> Iterator[tuple[str, pl.DataFrame]]:
        for number, piece in enumerate(self.part.pieces(self.request)):
            if isinstance(piece, Block):
                yield from piece.frames(part_key(key, number), tally)
            else:
                yield part_key(key, number), piece


class Source:
    """One or more inputs, read as one table."""

    def __init__(
        self,
        parts: Sequence[Part],
        options: ReadOptions,
        remote_sizes: dict[str, int] | None = None,
        empty_files: int = 0,
    ) -> None:
        self._parts = parts
        self._key_of = options.spelling.key_of
        self._remote_sizes = remote_sizes or {}
        self._empty_files = empty_files
        self.is_remote = bool(remote_sizes)
        self.is_api_tweets = parts[0].is_api_tweets
        marks = {part.decimal_mark for part in parts}
        self.decimal_mark = marks.pop() if len(marks) == 1 else None  # None where the format leaves it open
        columns = self._by_key([name for part in parts for name in part.columns])
        self.columns = list(columns.values())
        self._names = self._by_key([name for part in parts for name in part.extras]) | columns

    def find(self, name: str) -> str | None:
        """The column that a user means by `name`, if there is one."""
        return self._names.get(self._key_of(name))

    def column(self, name: str, flag: str) -> str:
        """The column that a user means by `name`, given to `flag`; refused with the nearest names."""
        if (column := self.find(name)) is not None:
            return column
        error = unknown("column", str(name), self._names.values(), flag)
        if len(self.columns) == 1:
            raise UserError(f"{error} If the file has more columns, name its --delimiter.")
        if any(column.lstrip("-").replace(".", "").isdigit() for column in self.columns):
            raise UserError(f"{error} If the file has no header, name its columns with --columns.")
        raise error

    def blocks(self, columns: Sequence[str], shares_files: bool) -> Iterator[Record]:
        """ROWS records: frames, or Blocks that give frames, of these String columns and POSITION."""
        keys = {column: self._key_of(column) for column in columns}
        for part in self._parts:
            self._check_has(part, keys)
        for number, part in enumerate(self._parts):
            key = part_key(ROWS, number)
            request = Request(keys, number * _POSITIONS_PER_PART, shares_files)
            if part.name in self._remote_sizes:
                yield key, RemoteBlock(part, request, self._remote_sizes[part.name])
            else:
                yield from ((part_key(key, at), piece) for at, piece in enumerate(part.pieces(request)))
        if self._empty_files:
            yield part_key(ROWS, len(self._parts)), Skipped(Counter({"empty files": self._empty_files}))

    def _by_key(self, names: list[str]) -> dict[str, str]:
        """In the order of first appearance, and in the commonest spelling."""
        keys = [self._key_of(name) for name in names]
        by_key = dict(zip(keys, names, strict=True))
        if len(by_key) < len(set(names)):
            spellings = commonest_spellings(pl.DataFrame({"key": keys, "spelling": names, "count": 1}))
            by_key.update(spellings.select("key", "spelling").iter_rows())
        return by_key

    def _check_has(self, part: Part, keys: dict[str, str]) -> None:
        own = {self._key_of(name) for name in (*part.columns, *part.extras)}
        lacking = [column for column, key in keys.items() if key not in own]
        if lacking and not part.is_sparse:
            raise UserError(
                f"{part.name}: has no column {lacking[0]!r}, which another input has. Its columns are "
                f"{', '.join(map(repr, part.columns[:20]))}. Give files with the same columns, in any order."
            )


def open_source(inputs: Any, options: ReadOptions, engine: Engine) -> Source:
    """`inputs` is a path, several paths, or a pandas or Polars frame."""
    if frame := as_frame(inputs, options):
        if not frame.has_rows or not frame.columns:
            raise UserError("The frame is empty. Give one with rows and named columns.")
        return Source([frame], options)
    found = find_inputs(input_names(inputs), options, engine)
    opened = [item if isinstance(item, Part) else open_file(item, options) for item in found]
    parts = [part for part in opened if part and part.has_rows]
    if not parts:
        if header := next(filter(None, opened), None):
            raise UserError(f"{header.name}: has a header but no rows. Export it again with its data.")
        raise UserError(f"{found[0].name}: is empty. Check the export or the command that made it.")
    if len(kinds := {part.is_api_tweets: part.name for part in parts}) > 1:
        raise UserError(
            f"{kinds[True]} holds the API's tweets, but {kinds[False]} holds a table. Give one kind at a time."
        )
    sizes = {item.name: item.size for item in found if not isinstance(item, Part) and is_url(item.name)}
    return Source(parts, options, sizes, len(found) - len(parts))
