"""A block's distinct cells. Work on text is done once for each, and for all columns in one call."""

from collections.abc import Sequence

import numpy as np
import polars as pl

_GLANCE = 1024  # cells


def compacted(cells: pl.Series) -> pl.Series:
    """As an Enum, a byte or two per cell, if its cells repeat enough."""
    if cells.dtype != pl.String or len(cells) < 100:
        return cells
    if len(cells) >= 8 * _GLANCE:  # a glance spares most columns one of the two passes, or both
        glanced = cells.gather_every(len(cells) // _GLANCE).drop_nulls()
        seen = glanced.unique()
        if len(seen) > 0.97 * _GLANCE and len(seen) > 0.97 * len(glanced):
            return cells
        if 0 < 16 * len(seen) <= _GLANCE:
            coded = cells.cast(pl.Enum(seen), strict=False)
            if coded.null_count() == cells.null_count():
                return coded
    distinct = cells.unique().drop_nulls()
    return cells.cast(pl.Enum(distinct)) if 8 * len(distinct) <= len(cells) else cells


class DistinctCells:
    """Row r of column c is `cells[spans[c]][places[c][r]]`. Columns are Strings or `compacted`."""

    def __init__(self, columns: Sequence[pl.Series]) -> None:
        parts, self.places = [], []
        for column in map(compacted, columns):
            if isinstance(column.dtype, pl.Enum):
                parts.append(column.dtype.categories)
                physical = column.to_physical()
                if column.has_nulls():
                    physical = physical.cast(pl.UInt32).fill_null(len(parts[-1]))
                    parts[-1] = parts[-1].extend_constant(None, 1)
                self.places.append(physical.to_numpy())
            else:
                parts.append(column)
                self.places.append(np.arange(len(column)))
        ends = np.cumsum([len(part) for part in parts]).tolist()
        self.spans = [slice(end - len(part), end) for part, end in zip(parts, ends, strict=True)]
        self.cells = pl.concat(parts, rechunk=True)

    def column_numbers(self) -> np.ndarray:
        """The column of each of `cells`."""
        sizes = [span.stop - span.start for span in self.spans]
        return np.repeat(np.arange(len(sizes), dtype=np.uint32), sizes)

    def counts(self, weights: np.ndarray | None) -> np.ndarray:
        """The rows that have each of `cells`."""
        pairs = zip(self.places, self.spans, strict=True)
        counts = [np.bincount(places, weights, span.stop - span.start) for places, span in pairs]
        return np.concatenate(counts).astype(np.uint32)
