"""What a pipeline tells the readers about its input, beside the user's options."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

import polars as pl

Sample = Sequence[Mapping[str, Any]]  # a JSON file's first objects


@dataclass(frozen=True)
class ParsedPosts:
    frame: pl.DataFrame  # the format's columns and the extra fields, all String, in input order
    notices: int  # lines that hold no post and are no fault, such as word of a deletion
    bad_lines: list[tuple[int, str]]  # the 0-based number of each line that could not be read, and why


class PostFormat(Protocol):
    """One service's JSON, in which a line may hold one post, a page of them, or none. It is picklable."""

    @property
    def columns(self) -> Sequence[str]: ...

    def fields(self, sample: Sample) -> list[str]:
        """The fields that a user may name beside `columns`, such as a label that was added."""

    def parse(self, lines: bytes, extra: Sequence[str]) -> ParsedPosts:
        """A block of JSON lines, as `columns` and the `extra` fields."""


class PostExport(Protocol):
    """One tool's CSV of posts. It is picklable."""

    @property
    def columns(self) -> Sequence[str]:
        """In lower case."""

    @property
    def reads(self) -> Sequence[str]: ...

    def restore(self, cells: pl.DataFrame) -> pl.DataFrame:
        """From the tool's columns in `reads`, null where the file lacks one, to `columns`."""


@dataclass(frozen=True)
class Purpose:
    post_format: Callable[[Sample], PostFormat | None] | None = None
    post_export: Callable[[Sequence[str]], PostExport | None] | None = None  # from a table's columns
    usual_names: Mapping[str, Sequence[str]] = field(default_factory=dict)  # for --where: a name's aliases
    text_column: str | None = None  # the column that is read as prose, if there is one
    takes_lines: bool = False  # a file that is no table may be one text per line
    keeps_empty_rows: bool = False  # as when each row gets an answer


PLAIN = Purpose()  # every input is a table
