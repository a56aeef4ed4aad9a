"""Intervals, classes and counts as a reader would say them."""

from collections.abc import Iterable
from dataclasses import replace

import polars as pl

from actionmine.tables.columns import Column
from actionmine.tables.layout import Layout

_NUMBER = r"(-?\d+(?:\.\d+)?(?:e[+-]?\d+)?)"
_DATE = r"(\d{4}-\d\d-\d\d(?: [\d:.]+)?)"
_INTERVALS = {
    r"\(-inf, ?inf[\])]": "any",
    rf"\(-inf, ?{_NUMBER}\]": "up to $1",
    rf"\({_NUMBER}, ?inf[\])]": "over $1",
    rf"\({_NUMBER}, ?{_NUMBER}\]": "over $1 up to $2",
    rf"[\[(]-inf, ?{_NUMBER}\)": "under $1",
    rf"\[{_NUMBER}, ?inf\)": "$1 or more",
    rf"\[{_NUMBER}, ?{_NUMBER}\)": "$1 to under $2",
    rf"\(-inf, {_DATE}\]": "until $1",
    rf"\({_DATE}, inf\]": "after $1",
    rf"\({_DATE}, {_DATE}\]": "after $1 until $2",
}


def in_words(texts: pl.Series) -> pl.Series:
    """`(57, inf]` becomes `over 57`, wherever it stands, and whoever cut the column."""
    for interval, words in _INTERVALS.items():
        texts = texts.str.replace_all(interval, words)
    return texts


def worded(layout: Layout) -> Layout:
    """For printing only."""

    def reworded(column: Column) -> Column:
        return replace(column, values=in_words(column.values))

    return replace(
        layout, decision=reworded(layout.decision), attributes=tuple(map(reworded, layout.attributes))
    )


def listed(names: Iterable[str], link: str = "and") -> str:
    *others, last = names
    return f"{', '.join(others)} {link} {last}" if others else last


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def about(amount: float) -> str:
    """An estimated number of objects: whole, unless that would hide it."""
    return f"{amount:z,.0f}" if abs(amount) >= 1 or not amount else f"{amount:z.1f}"


def money(amount: float) -> str:
    return f"{amount:z,.0f}" if abs(amount) >= 1000 or amount == int(amount) else f"{amount:z,.2f}"
