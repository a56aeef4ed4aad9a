"""Hive's partition folders, such as safety=high/, whose names hold a column that the files lack."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from urllib.parse import unquote

import polars as pl

from actionmine.io.listing import Listed
from actionmine.io.options import ReadOptions
from actionmine.io.parts import Part, PartRequest, Piece, column_name, reworked

_NULL = "__HIVE_DEFAULT_PARTITION__"

Cells = Mapping[str, str | None]


def _cells(folders: Sequence[str]) -> dict[str, str | None]:
    pairs = (_name_and_value(folder.encode(errors="replace").decode()) for folder in folders)
    return {column_name(name): None if value == _NULL else value for name, value in pairs if name.strip()}


def _name_and_value(folder: str) -> tuple[str, str]:
    name, sign, value = folder.partition("=")
    return (unquote(name), unquote(value)) if sign else ("", "")


class Partitions:
    """A folder gives a column if it is below what the user named, or if the files differ in it.

    Any other, as in runs/seed=1/table.csv, gives one that is read only when it is named.
    """

    def __init__(self, listing: Sequence[Listed]) -> None:
        cells = [_cells(listed.steps[:-1]) for listed in listing]
        below = {
            name for listed in listing for name in _cells(listed.steps[len(listed.steps) - listed.depth : -1])
        }
        self.names = list(dict.fromkeys(name for own in cells for name in own))
        self._shown = below | {name for name in self.names if len({own.get(name) for own in cells}) > 1}

    def own_options(self, options: ReadOptions) -> ReadOptions:
        """Hive lists a table's partition columns after its others, and --columns may do the same."""
        keys, columns = set(map(options.spelling.key_of, self.names)), list(options.columns)
        while columns and options.spelling.key_of(columns[-1]) in keys:
            columns.pop()
        return replace(options, columns=tuple(columns))

    def around(self, part: Part, listed: Listed, options: ReadOptions) -> Part:
        key_of, cells = options.spelling.key_of, _cells(listed.steps[:-1])
        own = set(map(key_of, (*part.columns, *part.extras)))
        added = {name: cells.get(name) for name in self.names if key_of(name) not in own}
        return _Partitioned(part, added, self._shown, options) if added else part


class _Partitioned(Part):
    def __init__(self, part: Part, cells: Cells, shown: set[str], options: ReadOptions) -> None:
        self.take_after(part)
        # Of posts, only the usual columns are read unasked.
        self.columns = [*part.columns, *(name for name in cells if name in shown and not part.is_posts)]
        self.extras = [*part.extras, *(name for name in cells if name not in self.columns)]
        self._part = part
        self._cells = {options.spelling.key_of(name): cell for name, cell in cells.items()}

    def pieces(self, request: PartRequest) -> Iterator[Piece]:
        own = {name: key for name, key in request.keys.items() if key not in self._cells}
        cells = {name: self._cells[key] for name, key in request.keys.items() if key in self._cells}
        for piece in self._part.pieces(replace(request, keys=own)):
            yield reworked(piece, partial(_with_cells, request, cells))


def _with_cells(request: PartRequest, cells: Cells, frame: pl.DataFrame, _: object) -> pl.DataFrame:
    added = {name: pl.repeat(cell, frame.height, dtype=pl.String, eager=True) for name, cell in cells.items()}
    return request.arranged(frame.to_dict() | added)
