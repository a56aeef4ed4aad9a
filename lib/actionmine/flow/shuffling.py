"""Sending rows to reducers by their contents."""

from collections.abc import Iterable, Iterator

import numpy as np
import polars as pl

from actionmine.flow.steps import Record, part_key

_PART = "␞part"


def scramble(numbers: np.ndarray) -> np.ndarray:
    """SplitMix64's finalizer: evenly spread uint64 hashes of integers."""
    mixed = numbers.astype(np.uint64) + np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ (mixed >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ (mixed >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return mixed ^ (mixed >> np.uint64(31))


def row_hashes(columns: Iterable[np.ndarray], rows: int) -> np.ndarray:
    """One hash per row of some columns of integers."""
    combined = np.zeros(rows, np.uint64)
    for column in columns:
        combined *= np.uint64(0x100000001B3)
        combined += column.astype(np.uint64)
    return scramble(combined)


def scatter(channel: str, frame: pl.DataFrame, hashes: np.ndarray, parts: int) -> Iterator[Record]:
    """Split `frame` among `parts` keys, so that rows with equal hashes meet."""
    labelled = frame.with_columns(pl.Series(_PART, hashes % np.uint64(parts)))
    for (part,), rows in labelled.partition_by(_PART, as_dict=True, include_key=False).items():
        yield part_key(channel, part), rows
