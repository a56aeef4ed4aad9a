"""The options that say which columns are used, and how."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from actionmine.base.options import Options, names, number, one_of, option, text, whole
from actionmine.tables.dates import DATE_ORDERS, Day

Cuts = tuple[tuple[str, tuple[float, ...]], ...]


def _cut(typed: str, wanted: str) -> float:
    if re.fullmatch(r"\d{4}-\d\d-\d\d", typed):
        try:
            return Day.of(typed)
        except ValueError:
            raise ValueError("dates that exist, as YEAR-MONTH-DAY") from None
    return float(number(typed, wanted))


def cuts(value: Any) -> Cuts:
    """`age=30,60,income=1e4`, or a mapping from a column to its cuts."""
    wanted = "COLUMN=CUT,CUT,... such as age=30,60"
    if isinstance(value, str):
        entries = [entry.rpartition("=") for entry in re.split(r",(?=[^,]*=)", value)]
        pairs = [(column, points) for column, _, points in entries]
    else:
        pairs = list(value.items() if isinstance(value, Mapping) else value)
    parsed = []
    for pair in pairs:
        if len(pair) != 2 or not text(pair[0]) or not (typed := names(pair[1])):
            raise ValueError(wanted)
        if any(re.fullmatch(r"0\d\d", point) for point in typed):
            raise ValueError("cuts without thousands separators")
        parsed.append((text(pair[0]), tuple(sorted({_cut(point, wanted) for point in typed}))))
    return tuple(parsed)


@dataclass(frozen=True, kw_only=True)
class ColumnOptions(Options):
    """Columns."""

    decision: str | None = option(None, text, "COLUMN", "the column to explain (for tweets: sentiment)")
    stable: tuple[str, ...] = option((), names, "A,B", "columns that cannot be changed", repeat=True)
    flexible: tuple[str, ...] = option(
        (), names, "A,B|all", "columns that can be changed (default: all the others)", repeat=True
    )
    ignore: tuple[str, ...] = option((), names, "A,B", "columns to leave out", repeat=True)
    bins: int = option(5, whole(2, 1000), "N", "intervals for a column of over 10 numbers (default: 5)")
    cuts: Cuts = option((), cuts, "COLUMN=10,100", "cut a column at these numbers or dates", repeat=True)
    categorical: tuple[str, ...] = option((), names, "A,B|all", "columns never to bin", repeat=True)
    decimal: str | None = option(None, one_of(".", ","), ".|,", "the decimal mark, where it is ambiguous")
    date_order: str | None = option(
        None, one_of(*DATE_ORDERS), "dmy|mdy", "how to read 01/02/2024, where it is ambiguous"
    )
