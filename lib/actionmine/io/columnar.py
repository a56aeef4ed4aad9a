"""Reads Parquet and ORC, a group of rows at a time, and only the columns in use."""

import contextlib
import re
import tempfile
from abc import abstractmethod
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import IO, Any

import polars as pl

from actionmine.base.errors import UserError
from actionmine.flow import Block
from actionmine.flow.places import File
from actionmine.io import limits
from actionmine.io.archives import is_packed, is_transfer_failure, unpacked, unpacker
from actionmine.io.files import LocalFile
from actionmine.io.frames import Typed, arrow_text, has_polars_type
from actionmine.io.options import ReadOptions
from actionmine.io.parts import PartRequest, Piece, frames_of

_CELL_BYTES = 8  # a guess, by which tasks get like shares
_GROUP_POSITIONS = 1 << 28  # at least the rows of an ORC stripe, which only reading it tells


class _Columnar(Typed):
    kind: str

    def __init__(self, file: File, options: ReadOptions) -> None:
        import pyarrow as pa

        self._file = file
        with self._opened() as table:
            schema, self._group_rows = self._described(table)
        self._written = [name for name in schema.names if not name.startswith("__index_level_")]
        names = self._written
        # Old Hive keeps a table's names in its metastore alone.
        if len(options.columns) == len(names) and all(re.fullmatch(r"_col\d+", name) for name in names):
            names, options = list(options.columns), replace(options, columns=())
        super().__init__(file.name, names, sum(self._group_rows), options)
        by_pandas = (schema.pandas_metadata or {}).get("columns", ())
        categories = {column["field_name"] for column in by_pandas if column["pandas_type"] == "categorical"}
        self.nested = self._those(pa.types.is_struct(schema.field(name).type) for name in self._written)
        self.categorical = self._those(name in categories for name in self._written)

    @abstractmethod
    def _reader(self, stream: IO[bytes]) -> Any: ...

    @abstractmethod
    def _described(self, table: Any) -> tuple[Any, list[int]]:
        """Its Arrow schema, and about how many rows each group has."""

    @abstractmethod
    def _batches(self, table: Any, groups: range, names: list[str]) -> Iterator[Any]: ...

    def pieces(self, request: PartRequest) -> Iterator[Piece]:
        if not (request.is_large and isinstance(self._file, LocalFile)) or is_packed(self._file):
            yield from self.frames(request, range(len(self._group_rows)))
            return
        first = rows = 0
        for end, own in enumerate(self._group_rows, 1):
            rows += own
            if rows >= limits.BLOCK_ROWS or end == len(self._group_rows):
                yield _Groups(self, request, range(first, end), rows)
                first, rows = end, 0

    def frames(self, request: PartRequest, groups: range) -> Iterator[pl.DataFrame]:
        names = {key: self._written[place] for key, place in self._places(request).items()}
        offset = self._offset(groups.start)
        with self._opened() as table:
            for batch in self._batches(table, groups, list(names.values())):
                cells = {key: arrow_text(batch.column(name)) for key, name in names.items()}
                yield request.frame(cells, offset, batch.num_rows)
                offset += batch.num_rows

    def typed_cells(self, key: str) -> list[tuple[pl.Series, pl.Series]]:
        name = self._written[self._keys.index(key)]
        with self._opened() as table:
            batches = self._batches(table, range(len(self._group_rows)), [name])
            arrays = filter(has_polars_type, (batch.column(name) for batch in batches))
            return [(arrow_text(cells), pl.Series(cells)) for cells in arrays]

    def _offset(self, group: int) -> int:
        return sum(self._group_rows[:group])

    @contextlib.contextmanager
    def _opened(self) -> Iterator[Any]:
        import pyarrow as pa

        with _seekable(self._file) as stream:
            try:
                yield self._reader(stream)
            except (pa.ArrowException, OSError) as error:
                if is_transfer_failure(error):
                    raise
                raise UserError(
                    f"{self._file.name}: the {self.kind} file is truncated or damaged ({error}). "
                    "Write it again."
                ) from None


class Parquet(_Columnar):
    kind = "Parquet"

    def _reader(self, stream: IO[bytes]) -> Any:
        import pyarrow.parquet as pq

        return pq.ParquetFile(stream, pre_buffer=False, buffer_size=1 << 20)

    def _described(self, table: Any) -> tuple[Any, list[int]]:
        return table.schema_arrow, [
            table.metadata.row_group(at).num_rows for at in range(table.num_row_groups)
        ]

    def _batches(self, table: Any, groups: range, names: list[str]) -> Iterator[Any]:
        for group in groups:  # given all at once, Arrow keeps the pages that it has read
            yield from table.iter_batches(limits.BLOCK_ROWS, [group], names)


class Orc(_Columnar):
    kind = "ORC"

    def _reader(self, stream: IO[bytes]) -> Any:
        from pyarrow import orc

        return orc.ORCFile(stream)

    def _described(self, table: Any) -> tuple[Any, list[int]]:
        return table.schema, [-(-table.nrows // table.nstripes) for _ in range(table.nstripes)]

    def _batches(self, table: Any, groups: range, names: list[str]) -> Iterator[Any]:
        # By place, since Arrow takes a dot in a name for a nested field.
        places = [table.schema.get_field_index(name) for name in names or self._written[:1]]
        for group in groups:
            stripe = table.read_stripe(group, places)
            yield from (
                stripe.slice(at, limits.BLOCK_ROWS) for at in range(0, len(stripe), limits.BLOCK_ROWS)
            )

    def _offset(self, group: int) -> int:
        return group * _GROUP_POSITIONS


@dataclass(frozen=True)
class _Groups(Block):
    part: _Columnar
    request: PartRequest
    groups: range
    rows: int

    @property
    def bytes_elsewhere(self) -> int:
        return 1 + self.rows * len(self.request.keys) * _CELL_BYTES

    def frames(self, key: str, tally: Counter[str]) -> Iterator[tuple[str, pl.DataFrame]]:
        return frames_of(self.part.frames(self.request, self.groups), key, tally)


@contextlib.contextmanager
def _seekable(file: File) -> Iterator[IO[bytes]]:
    """The file itself, or else a copy, which waits on disk if it is large."""
    with file.open() as stream:
        if stream.seekable() and not unpacker(stream.read(16), file.name):
            yield stream
            return
    with tempfile.SpooledTemporaryFile(limits.LINE_BYTES) as copy:
        for chunk in unpacked(file):
            copy.write(chunk)
        yield copy
