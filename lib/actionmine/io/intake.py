"""Opens whatever users name as input."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import polars as pl

from actionmine.base.cells import commonest_spellings
from actionmine.base.errors import UserError, unknown
from actionmine.flow import ROWS, Engine, Record, part_key
from actionmine.io.files import is_url
from actionmine.io.formats import as_frame, find_inputs, input_names, open_file
from actionmine.io.options import ReadOptions
from actionmine.io.parts import Part, PartRequest, Skipped, check_one_kind
from actionmine.io.purpose import PLAIN, Purpose
from actionmine.io.remote import Remote

_POSITIONS_PER_PART = 1 << 44


class Intake:
    """One or more inputs, read as one table."""

    def __init__(self, parts: Sequence[Part], options: ReadOptions, empty_files: int = 0) -> None:
        check_one_kind(parts)
        self._parts, self._options, self._empty_files = parts, options, empty_files
        self.spelling = options.spelling
        self._key_of = options.spelling.key_of
        self.is_remote = any(isinstance(part, Remote) for part in parts)
        self.is_posts = parts[0].is_posts
        self.decimal_mark = _agreed({part.decimal_mark for part in parts})  # None where formats leave it open
        self.delimiter = _agreed({part.delimiter for part in parts})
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

    def check_new(self, name: str, flag: str) -> None:
        """Refuse a name, given to `flag`, that a column added to the input could not have."""
        if not name or self.find(name):
            raise UserError(f"{flag}: {name!r} is empty, or already a column. Choose another name.")

    def blocks(self, columns: Sequence[str], shares_files: bool, compact: bool = False) -> Iterator[Record]:
        """ROWS records: frames, or Blocks that give frames, of these String columns and POSITION.

        With `compact`, columns may be Enums instead, which are far quicker to store and to count.
        """
        keys = {column: self._key_of(column) for column in columns}
        for column in columns:
            if column.startswith("^") and column.endswith("$"):  # Polars would take it for a pattern
                raise UserError(f"The column name {column!r} may not start with ^ and end with $. Rename it.")
        for part in self._parts:
            part.check_has(keys, self._options)
        for number, part in enumerate(self._parts):
            pieces = part.pieces(PartRequest(keys, number * _POSITIONS_PER_PART, shares_files, compact))
            yield from ((part_key(part_key(ROWS, number), at), piece) for at, piece in enumerate(pieces))
        if self._empty_files:
            yield (
                part_key(ROWS, len(self._parts)),
                Skipped(Counter({"files with no rows": self._empty_files})),
            )

    def _by_key(self, names: list[str]) -> dict[str, str]:
        """In the order of first appearance, and in the commonest spelling."""
        keys = [self._key_of(name) for name in names]
        by_key = dict(zip(keys, names, strict=True))
        if len(by_key) < len(set(names)):
            spellings = commonest_spellings(pl.DataFrame({"key": keys, "spelling": names, "count": 1}))
            by_key.update(spellings.select("key", "spelling").iter_rows())
        return by_key


def _agreed(marks: set[str | None]) -> str | None:
    return marks.pop() if len(marks) == 1 else None


def open_intake(inputs: Any, options: ReadOptions, engine: Engine, purpose: Purpose = PLAIN) -> Intake:
    """`inputs` is a path, several paths, or a pandas or Polars frame."""
    if frame := as_frame(inputs, options):
        if not frame.has_rows or not frame.columns:
            raise UserError("The frame is empty. Give one with rows and named columns.")
        return Intake([frame], options)
    found = find_inputs(input_names(inputs), options, engine)
    opened: list[Part | None] = []
    first_remote = None
    for item in found:
        if isinstance(item, Part):
            opened.append(item)
        elif not is_url(item.name):
            opened.append(open_file(item, options, purpose))
        else:
            part = first_remote or open_file(item, options, purpose)
            if part and part.has_rows:
                first_remote, part = part, Remote(item, part, options, purpose)
            opened.append(part)
    if parts := [part for part in opened if part and part.has_rows]:
        return Intake(parts, options, len(found) - len(parts))
    if header := next(filter(None, opened), None):
        raise UserError(f"{header.name}: has a header but no rows. Export it again with its data.")
    fault = "is empty, or all its lines are broken" if options.skip_bad else "is empty"
    raise UserError(f"{found[0].name}: {fault}. Check the export or the command that made it.")
