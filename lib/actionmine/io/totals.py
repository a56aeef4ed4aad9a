"""Tells a last row of totals from a row of data, such as that of a firm called Total."""

import re
from collections.abc import Iterable, Sequence

import numpy as np
import polars as pl

from actionmine.base.numbers import MARKS, digits_of, to_numbers
from actionmine.io.headers import AMOUNT

LABEL = re.compile(r"(grand )?totals?:?|sum:?", re.IGNORECASE)


def label_of(cells: Sequence[str]) -> str | None:
    """If these trimmed cells are a label such as Total, and then only amounts."""
    label, *amounts = [cell for cell in cells if cell] or [""]
    return label if amounts and LABEL.fullmatch(label) and all(map(AMOUNT.fullmatch, amounts)) else None


def are_totals(cells: Sequence[str], label: str, tables: Iterable[pl.DataFrame]) -> bool:
    """Whether each amount is its column's sum or mean, and one a sum. `tables` end with this very row."""
    places = [place for place, cell in enumerate(cells) if cell and cell != label]
    sums, counts = np.zeros((2, len(MARKS), len(places)))
    labelled = 0
    for table in tables:
        labelled += int((table.to_series(cells.index(label)).str.strip_chars() == label).sum())
        for at, place in enumerate(places):
            for number, mark in enumerate(MARKS):
                numbers = to_numbers(table.to_series(place).str.strip_chars(), mark)
                sums[number, at] += numbers.sum()
                counts[number, at] += numbers.count()
    amounts = pl.Series([cells[place] for place in places])
    return labelled == 1 and any(map(_agree, [amounts] * len(MARKS), MARKS, sums, counts))


def _agree(amounts: pl.Series, mark: str, sums: np.ndarray, counts: np.ndarray) -> bool:
    stated = to_numbers(amounts, mark).to_numpy()
    sums, counts = sums - stated, counts - 1
    decimals = digits_of(amounts, mark).str.extract(r"\.([0-9]+)").str.len_bytes().fill_null(0).to_numpy()
    half = 0.5 * 10.0 ** -decimals.astype(float)
    # A sheet shows each cell rounded but adds them whole, so its total may be a little off.
    drift = np.minimum(half * (1 + 2 * np.sqrt(np.maximum(counts, 0))), np.abs(stated) / 500)
    is_sum = (counts > 0) & (np.abs(sums - stated) <= np.maximum(drift, half) + np.abs(stated) * 1e-9)
    is_mean = (counts > 0) & (np.abs(sums / np.maximum(counts, 1) - stated) <= half)
    return bool(is_sum.any() and (is_sum | is_mean).all())
