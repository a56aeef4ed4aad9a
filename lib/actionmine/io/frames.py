"""Reads typed tables, whose cells become the text that a CSV file of them would hold."""

import contextlib
import io
import json
import re
import struct
from collections.abc import Iterable, Iterator
from typing import Any

import polars as pl

from actionmine.base.errors import UserError
from actionmine.flow.places import File
from actionmine.io import limits
from actionmine.io.archives import unpacked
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
            typed = pa.array(cells, pa.large_string() if cells.dtype == object else None, from_pandas=True)
            text = arrow_text(typed)
            return text.str.to_titlecase() if pa.types.is_boolean(typed.type) else text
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


class Typed(Part):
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


class Frame(Typed):
    """A pandas or Polars frame."""

    def __init__(self, frame: Any, options: ReadOptions, name: str = "the frame") -> None:
        index = [] if isinstance(frame, pl.DataFrame) else frame.index.names
        self.extras = [own for own in index if isinstance(own, str) and own not in frame.columns]
        super().__init__(name, list(frame.columns), len(frame), options)
        self._frame = frame
        self.nested = self._those(isinstance(cell, dict) for cell in _first_cells(frame))
        self.categorical = self._those(_is_categorical(kind) for kind in frame.dtypes)
        self._index = {options.spelling.key_of(own): own for own in self.extras}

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

    def typed_cells(self, key: str) -> list[tuple[pl.Series, pl.Series]]:
        if isinstance(self._frame, pl.DataFrame):
            cells = self._frame.to_series(self._keys.index(key))
            return [(as_text(cells), cells)]
        import pyarrow as pa

        if key in self._keys:
            cells = self._frame.iloc[:, self._keys.index(key)]
        else:
            cells = self._frame.index.get_level_values(self._index[key]).to_series()
        with contextlib.suppress(pa.ArrowException, TypeError, ValueError, OverflowError):  # mixed objects
            if has_polars_type(array := pa.array(cells, from_pandas=True)):
                return [(_pandas_text(cells), pl.Series(array))]
        return []


def has_polars_type(cells: Any) -> bool:
    return not re.search(r"extension|decimal256|tz=[+-]", str(cells.type))


def open_stata(file: File, options: ReadOptions) -> Part:
    """Labelled values are read as their labels."""
    import pandas as pd

    data = io.BytesIO(b"".join(unpacked(file)))
    try:
        return Frame(pd.read_stata(data), options, file.name)
    except (ValueError, struct.error, OSError, StopIteration) as error:
        if isinstance(error, UserError):
            raise
        reason = " ".join(str(error).split())[:200]
        raise UserError(
            f"{file.name}: this Stata file cannot be read ({reason}). Export it as CSV."
        ) from None


def arrow_text(cells: Any) -> pl.Series:
    import pyarrow as pa
    import pyarrow.compute as pc

    kind = cells.type
    if isinstance(kind, pa.BaseExtensionType) or pa.types.is_dictionary(kind):
        return _pandas_text(cells.to_pandas())  # such as the intervals of `pd.cut`
    # Polars has neither wide decimals nor zones that are mere offsets.
    if pa.types.is_decimal256(kind):
        return pl.Series(cells.cast(pa.large_string()))
    if pa.types.is_timestamp(kind) and re.fullmatch(r"[+-][0-9:]+", kind.tz or ""):
        local = pl.Series(pc.local_timestamp(cells)).cast(pl.String)
        return local.str.replace(r"\.0+$", "") + kind.tz
    if pa.types.is_nested(kind) and re.search(r"decimal256|tz=[+-]", str(kind)):
        return pl.Series([_object_text(value) for value in cells.to_pylist()], dtype=pl.String)
    return as_text(pl.Series(cells))
