"""Reads typed tables, whose cells become the text that a CSV file of them would hold."""

import contextlib
import io
import json
from collections.abc import Iterable, Iterator
from typing import IO, Any

import polars as pl

from actionmine.base.errors import UserError
from actionmine.flow.places import File
from actionmine.io import limits
from actionmine.io.archives import is_transfer_failure, unpacked, unpacker
from actionmine.io.options import ReadOptions
from actionmine.io.parts import Part, PartRequest, Piece, check_names, column_name


def as_text(cells: pl.Series) -> pl.Series:
    kind, cells = cells.dtype, cells.alias("")  # Polars takes some names, such as ^a$, for patterns
    if kind.is_float():
        # A column of whole numbers turns to floats as soon as one is missing.
        return cells.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    if kind == pl.Datetime:
        return cells.cast(pl.String).str.replace(r"\.0+($|[+-])", "$1").str.strip_suffix(" 00:00:00")
    if kind.is_nested() or kind in (pl.Object, pl.Duration, pl.Binary):
        return pl.Series([_object_text(value) for value in cells.to_list()], dtype=pl.String)
    return cells.cast(pl.String)


def _object_text(value: Any) -> str | None:
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=str)
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    if isinstance(value, float):
        return str(value).removesuffix(".0")
    return None if value is None else str(value).encode(errors="replace").decode()


def _pandas_text(cells: Any) -> pl.Series:
    import pandas as pd
    import pyarrow as pa

    if isinstance(cells.dtype, pd.CategoricalDtype):
        codes = pl.Series(cells.cat.codes.to_numpy())
        return _pandas_text(pd.Series(cells.cat.categories)).gather(codes.set(codes < 0, None))
    if cells.dtype.kind in "biufM" or pd.api.types.is_string_dtype(cells.dtype):
        with contextlib.suppress(pa.ArrowException, TypeError, ValueError, OverflowError):  # mixed objects
            typed = pl.Series(
                pa.array(cells, pa.large_string() if cells.dtype == object else None, from_pandas=True)
            )
            text = as_text(typed)
            return text.str.to_titlecase() if typed.dtype == pl.Boolean else text
    values = zip(cells.tolist(), cells.isna().tolist(), strict=True)
    return pl.Series([None if absent else _object_text(value) for value, absent in values], dtype=pl.String)


def _first_cells(frame: Any) -> Iterator[Any]:
    """Each column's first value, where its type allows an object."""
    for place, kind in enumerate(frame.dtypes):
        if isinstance(frame, pl.DataFrame):
            yield {} if kind == pl.Struct else None
        else:
            yield next(iter(frame.iloc[:, place].dropna()), None) if str(kind) == "object" else None


def _is_categorical(kind: Any) -> bool:
    return isinstance(kind, pl.Categorical | pl.Enum) or str(kind) == "category"


class _Typed(Part):
    decimal_mark = "."

    def __init__(self, name: str, names: list[Any], rows: int, options: ReadOptions) -> None:
        if options.columns:
            raise UserError(f"--columns is for files with no header, but {name} names its own columns.")
        self.name = name
        self._names = [column_name(name) for name in names]
        check_names(self._names, name, options)
        self._keys = [options.spelling.key_of(name) for name in self._names]
        self.columns = [name for name in self._names if name]
        self.has_rows = rows > 0

    def _those(self, flags: Iterable[bool]) -> list[str]:
        return [name for name, flag in zip(self._names, flags, strict=True) if name and flag]

    def _places(self, request: PartRequest) -> dict[str, int]:
        wanted = set(request.keys.values())
        return {key: place for place, key in enumerate(self._keys) if key in wanted}


class Frame(_Typed):
    """A pandas or Polars frame."""

    def __init__(self, frame: Any, options: ReadOptions) -> None:
        index = [] if isinstance(frame, pl.DataFrame) else frame.index.names
        self.extras = [name for name in index if isinstance(name, str) and name not in frame.columns]
        super().__init__("the frame", list(frame.columns), len(frame), options)
        self._frame = frame
        self.nested = self._those(isinstance(cell, dict) for cell in _first_cells(frame))
        self.categorical = self._those(_is_categorical(kind) for kind in frame.dtypes)
        self._index = {options.spelling.key_of(name): name for name in self.extras}

    def pieces(self, request: PartRequest) -> Iterator[Piece]:
        places = self._places(request)
        for start in range(0, len(self._frame), limits.BLOCK_ROWS):
            if isinstance(self._frame, pl.DataFrame):
                rows = self._frame.slice(start, limits.BLOCK_ROWS)
                cells = {key: as_text(rows.to_series(place)) for key, place in places.items()}
            else:
                rows = self._frame.iloc[start : start + limits.BLOCK_ROWS]
                cells = {key: _pandas_text(rows.iloc[:, place]) for key, place in places.items()}
                for key in self._index.keys() & request.keys.values() - places.keys():
                    cells[key] = _pandas_text(rows.index.get_level_values(self._index[key]).to_series())
            yield request.frame(cells, start, len(rows))


class Parquet(_Typed):
    def __init__(self, file: File, options: ReadOptions) -> None:
        self._file = file
        with self._opened() as table:
            self._written = [
                name for name in table.schema_arrow.names if not name.startswith("__index_level_")
            ]
            super().__init__(file.name, self._written, table.metadata.num_rows, options)
            self._declare(table.schema_arrow)

    def _declare(self, schema: Any) -> None:
        import pyarrow as pa

        kinds = [schema.field(name).type for name in self._written]
        by_pandas = (schema.pandas_metadata or {}).get("columns", ())
        categories = {column["field_name"] for column in by_pandas if column["pandas_type"] == "categorical"}
        self.nested = self._those(map(pa.types.is_struct, kinds))
        self.categorical = self._those(name in categories for name in self._written)

    def pieces(self, request: PartRequest) -> Iterator[Piece]:
        names = {key: self._written[place] for key, place in self._places(request).items()}
        offset = 0
        with self._opened() as table:
            for batch in table.iter_batches(limits.BLOCK_ROWS, columns=list(names.values())):
                cells = {key: _arrow_text(batch.column(name)) for key, name in names.items()}
                yield request.frame(cells, offset, batch.num_rows)
                offset += batch.num_rows

    @contextlib.contextmanager
    def _opened(self) -> Iterator[Any]:
        import pyarrow as pa
        import pyarrow.parquet as pq

        with self._file.open() as stream:
            try:
                yield pq.ParquetFile(_seekable(self._file, stream), pre_buffer=False, buffer_size=1 << 20)
            except (pa.ArrowException, OSError) as error:
                if is_transfer_failure(error):
                    raise
                raise UserError(
                    f"{self._file.name}: the Parquet file is truncated or damaged ({error}). Write it again."
                ) from None


def _arrow_text(cells: Any) -> pl.Series:
    import pyarrow as pa

    if isinstance(cells.type, pa.BaseExtensionType) or pa.types.is_dictionary(cells.type):
        return _pandas_text(cells.to_pandas())  # such as the intervals of `pd.cut`
    return as_text(pl.Series(cells))


def _seekable(file: File, stream: IO[bytes]) -> IO[bytes]:
    if stream.seekable() and not unpacker(stream.read(16), file.name):
        return stream
    return io.BytesIO(b"".join(unpacked(file)))
