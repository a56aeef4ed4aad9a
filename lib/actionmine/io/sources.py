"""Opens whatever users name as input."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from actionmine.errors import unknown
from actionmine.flow import POSITION, ROWS, Engine, Record, part_key
from actionmine.options import names, option
from actionmine.tables.cells import CellOptions


@dataclass(frozen=True, kw_only=True)
class ReadOptions(CellOptions):
    """Input."""

    columns: tuple[str, ...] = option((), names, "A,B", "the column names, for files with no header")


class Source:
    columns: list[str]
    is_api_tweets = False

    def __init__(self, frame: pl.DataFrame) -> None:
        self._frame = frame
        self.columns = frame.columns

    def find(self, name: str) -> str | None:
        """The column that a user means by `name`, if there is one."""
        return next((column for column in self.columns if column.lower() == name.lower()), None)

    def column(self, name: str, flag: str) -> str:
        """The column that a user means by `name`, given to `flag`; refused with the nearest names."""
        if (column := self.find(name)) is None:
            raise unknown("column", name, self.columns, flag)
        return column

    def blocks(self, columns: Sequence[str], shares_files: bool) -> Iterator[Record]:
        """ROWS records: frames, or Blocks that give frames, of these String columns and POSITION."""
        frame = self._frame[list(columns)].with_columns(
            pl.int_range(pl.len(), dtype=pl.UInt64).alias(POSITION)
        )
        for number, block in enumerate(frame.iter_slices(100_000)):
            yield part_key(ROWS, number), block


def open_source(inputs: Any, options: ReadOptions, engine: Engine) -> Source:
    """`inputs` is a path, several paths, or a pandas or Polars frame."""
    if isinstance(inputs, pl.DataFrame):
        return Source(inputs.cast(pl.String))
    paths = inputs if isinstance(inputs, list) else [inputs]
    return Source(pl.concat([pl.read_csv(path, infer_schema=False) for path in paths]))
