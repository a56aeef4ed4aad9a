"""A table's sizes, which add up over its parts."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from actionmine.tables.folding import FoldedTable

_SLICE = 1 << 18  # of the rows, since bincount widens its input


class Totals(NamedTuple):
    class_rows: np.ndarray  # by code, of the mined rows
    term_rows: np.ndarray  # by term, of the mined rows; an attribute's first counts its missing cells
    held_rows: int

    @staticmethod
    def of(table: FoldedTable) -> "Totals":
        layout = table.layout
        class_rows, term_rows = np.zeros(len(layout.decision) + 1), np.zeros(layout.term_count)
        by_column = [class_rows, *np.split(term_rows, layout.offsets[1:-1])]
        for start in range(0, len(table.weights), _SLICE):
            rows = slice(start, start + _SLICE)
            weights = None if (table.weights[rows] == 1).all() else table.weights[rows].astype(np.float64)
            for total, codes in zip(by_column, [table.classes, *table.codes], strict=True):
                total += np.bincount(codes[rows], weights, len(total))
        return Totals(class_rows.astype(np.int64), term_rows.astype(np.int64), int(table.held.sum()))

    @staticmethod
    def sum(parts: Sequence["Totals"]) -> "Totals":
        return Totals(*(sum(each[1:], each[0]) for each in zip(*parts, strict=True)))
