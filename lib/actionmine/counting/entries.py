"""A folded table in the form that kernels read."""

from typing import NamedTuple

import numpy as np

from actionmine.base.compiled import helper
from actionmine.tables.folding import FoldedTable

DIGITS = 32  # of a weight, in binary


class Codes(NamedTuple):
    """A table's codes, [attribute, row], in the array of their width. The other two arrays are empty.

    A kernel that took just one array would be compiled again for each width.
    """

    one_byte: np.ndarray
    two_bytes: np.ndarray
    four_bytes: np.ndarray
    offsets: np.ndarray  # as in `Layout`


def codes_of(table: FoldedTable) -> Codes:
    types = (np.uint8, np.uint16, np.uint32)
    one, two, four = (table.codes if table.codes.dtype == each else np.empty((0, 0), each) for each in types)
    return Codes(one, two, four, table.layout.offsets)


@helper
def code_at(codes: Codes, attribute: int, row: np.uint32) -> np.uint32:
    if len(codes.one_byte):
        return np.uint32(codes.one_byte[attribute, row])
    if len(codes.two_bytes):
        return np.uint32(codes.two_bytes[attribute, row])
    return codes.four_bytes[attribute, row]


class Entries(NamedTuple):
    """Rows, each once for every binary 1 of its weight, so that a bitset can count them with a bit each.

    An entry's *plane* is `DIGITS * side + digit`: it stands for `2 ** digit` rows of that side. Planes rise.
    """

    rows: np.ndarray
    planes: np.ndarray


def entries_of(weights: np.ndarray, sides: np.ndarray) -> Entries:
    """`sides` sorts the rows into those that are counted apart, such as by their class."""
    digits = range(max(1, int(weights.max(initial=0)).bit_length()))
    rows = [np.flatnonzero(weights & (1 << digit) != 0).astype(np.uint32) for digit in digits]
    planes = np.concatenate([sides[own].astype(np.uint16) * DIGITS + digit for digit, own in enumerate(rows)])
    order = np.argsort(planes, kind="stable")
    return Entries(np.concatenate(rows)[order], planes[order])


def grouped_by_code(
    entries: Entries, column: np.ndarray, codes: np.ndarray
) -> tuple[Entries, np.ndarray, np.ndarray]:
    """The entries in order of their code and then plane, and where those of each of `codes` start and end."""
    own = column[entries.rows]
    order = np.argsort(own, kind="stable")
    rising, codes = own[order], codes.astype(column.dtype)
    starts, ends = np.searchsorted(rising, codes), np.searchsorted(rising, codes, side="right")
    return Entries(entries.rows[order], entries.planes[order]), starts, ends
