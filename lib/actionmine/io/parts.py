"""What the reader of every format provides."""

import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

import polars as pl

from actionmine.base.distinct import compacted
from actionmine.base.errors import UserError
from actionmine.flow import POSITION, Block
from actionmine.io import limits
from actionmine.io.options import ReadOptions

Piece = pl.DataFrame | Block


@dataclass(frozen=True)
class PartRequest:
    """What is asked of one part."""

    keys: dict[str, str]  # each wanted column's name, and the key that it is matched by
    first_position: int
    shares_files: bool
    compact: bool = False
    keeps_empty_rows: bool = False

    def frame(self, cells: Mapping[str, pl.Series], offset: int, rows: int) -> pl.DataFrame:
        """From cells by key. `offset` rises through the part by at least the number of rows."""
        absent = pl.repeat(None, rows, dtype=pl.String, eager=True)
        positions = pl.int_range(rows, dtype=pl.UInt64, eager=True) + (self.first_position + offset)
        columns = {name: cells.get(key, absent) for name, key in self.keys.items()}
        if self.compact:
            columns = {name: compacted(column) for name, column in columns.items()}
        return pl.DataFrame(columns | {POSITION: positions})


class Part(ABC):
    """One file, folder of documents or frame, whose layout is known. A file's part is picklable."""

    name: str
    columns: Sequence[str]
    extras: Sequence[str] = ()  # columns that are read only when a user names them
    nested: Collection[str] = ()  # columns of JSON objects, whose fields can be named with dots
    categorical: Collection[str] = ()  # columns that the format declares to be categories
    has_rows = True
    is_posts = False
    is_remote = False
    is_sparse = False  # a column that it lacks is a missing cell, and no mistake
    decimal_mark: str | None = None
    delimiter: str | None = None

    @abstractmethod
    def pieces(self, request: PartRequest) -> Iterator[Piece]:
        """In input order."""

    def check_has(self, keys: Mapping[str, str], options: ReadOptions) -> None:
        own = {options.spelling.key_of(name) for name in (*self.columns, *self.extras)}
        lacking = [column for column, key in keys.items() if key not in own]
        if lacking and not self.is_sparse:
            raise UserError(
                f"{self.name}: has no column {lacking[0]!r}, which another input has. Its columns are "
                f"{', '.join(map(repr, self.columns[:20]))}. Give files with the same columns, in any order."
            )


def column_name(written: object) -> str:
    return unicodedata.normalize("NFC", str(written).strip())


def check_names(names: Sequence[str], where: str, options: ReadOptions, advice: str = "") -> None:
    if len(names) > limits.COLUMNS:
        raise UserError(
            f"{where}: has {len(names):,} columns, and the limit is {limits.COLUMNS:,}. "
            "Keep only those that you mine."
        )
    seen: dict[str, str] = {}
    for name in filter(None, names):
        key = options.spelling.key_of(name)
        if key in seen:
            cure = "Rename one" if seen[key] == name else "Rename one, or give --case-sensitive"
            raise UserError(f"{where}: duplicate column names, {seen[key]!r} and {name!r}. {cure}.{advice}")
        seen[key] = name


def check_one_kind(parts: Sequence[Part]) -> None:
    if len(names := {part.is_posts: part.name for part in parts}) > 1:
        raise UserError(f"{names[True]} holds posts, but {names[False]} holds a table. Read them apart.")


def bad_line(name: str, line: int, fault: str, cure: str = "Mend it") -> UserError:
    return UserError(f"{name}, line {line}: {fault}. {cure}, or skip such lines with --skip-bad.")
