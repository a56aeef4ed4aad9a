"""Between series of strings, or of lists of them, and arrays of numbers."""

import numpy as np
import polars as pl


def flatten(lists: pl.Series) -> tuple[np.ndarray, pl.Series]:
    """Every item of a List(String) series, and the row that each came from."""
    lengths = lists.list.len().fill_null(0).to_numpy()
    flat = lists.filter(lengths > 0).explode().cast(pl.String)
    rows = np.repeat(np.arange(len(lists), dtype=np.int32), lengths)
    return (rows[flat.is_not_null().to_numpy()], flat.drop_nulls()) if flat.has_nulls() else (rows, flat)


def nested(items: pl.Series, rows: np.ndarray, height: int) -> pl.Series:
    """Undoes `flatten`. `rows` must rise."""
    if not height:
        return pl.Series(items.name, [], pl.List(items.dtype))
    starts = np.searchsorted(rows, np.arange(height + 1))
    spans = pl.DataFrame({"start": starts[:-1], "length": np.diff(starts)})
    return spans.select(pl.lit(items.implode()).list.slice("start", "length").alias(items.name)).to_series()


def encode(strings: pl.Series) -> tuple[pl.Series, np.ndarray]:
    """The distinct strings, in no fixed order, and each string's place among them (-1 for null)."""
    groups = strings.to_frame("term").with_row_index("at").drop_nulls().group_by("term").agg("at")
    places = np.full(len(strings), -1, np.int32)
    numbers = np.repeat(np.arange(groups.height, dtype=np.int32), groups["at"].list.len().to_numpy())
    places[groups["at"].explode(empty_as_null=False).to_numpy()] = numbers
    return groups["term"].alias(strings.name), places


def positions(strings: pl.Series, distinct: pl.Series) -> np.ndarray:
    """Each string's place in `distinct`, or -1."""
    places = distinct.to_frame("term").with_row_index("place")
    found = strings.to_frame("term").join(places, on="term", how="left", maintain_order="left")
    return found["place"].cast(pl.Int32).fill_null(-1).to_numpy()
