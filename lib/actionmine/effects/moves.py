"""Which changes of a column may be advised at all."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from actionmine.base.errors import UserError, unknown
from actionmine.base.options import names, text
from actionmine.tables.columns import Column
from actionmine.tables.layout import Layout

Limits = tuple[tuple[str, str], ...]  # each column with its direction

NOT_ALLOWED = "changes that are not allowed"

_DIRECTION = re.compile(r"up|down|[+-][1-9]\d{0,3}")
_GRADES = {
    word: rank
    for rank, words in enumerate(
        ["none,never", "very low,vlow", "low,small,short,rarely", "medium,med,mid,middle,moderate,sometimes",
         "high,big,large,long,often", "very high,vhigh,always"]
    )
    for word in words.split(",")
}  # fmt: skip


def limits(value: Any) -> Limits:
    """`price=down,size=+1`, a list of such, or a mapping from a column to its direction."""
    if isinstance(value, Mapping):
        pairs = [(name, f"{way:+d}" if isinstance(way, int) else way) for name, way in value.items()]
    else:
        items = value if isinstance(value, list | tuple) else names(value)
        pairs = [item if isinstance(item, tuple) else text(item).rpartition("=")[::2] for item in items]
    parsed = tuple((text(name), text(way).lower().replace("−", "-")) for name, way in pairs)
    if not all(name and _DIRECTION.fullmatch(way) for name, way in parsed):
        raise ValueError("COLUMN=up, COLUMN=down, COLUMN=+1 or COLUMN=-1")
    return parsed


@dataclass(frozen=True, eq=False)
class Moves:
    """By term: its place in its column's order, and the least and most by which a change may raise that."""

    places: np.ndarray
    least: np.ndarray
    most: np.ndarray

    @classmethod
    def of(cls, layout: Layout, given: Limits) -> Self:
        moves = cls(*(np.full(layout.term_count, start) for start in (0.0, -np.inf, np.inf)))
        flexible = range(layout.stable_count, len(layout.attributes))
        ways = {
            a: "down" for a in flexible if layout.attributes[a].kind == "topic"
        }  # a trouble is only removed
        by_key = {layout.spelling.key_of(layout.attributes[a].name): a for a in flexible}
        for name, way in given:
            if (attribute := by_key.get(layout.spelling.key_of(name))) is None:
                known = [layout.attributes[a].name for a in flexible]
                raise unknown("flexible column", name, known, "--move")
            if ways.setdefault(attribute, way) != way:
                raise UserError(f"--move: {name!r} has two directions. Give one.")
        for attribute, way in ways.items():
            terms = slice(*layout.offsets[attribute : attribute + 2])
            moves.places[terms] = [np.nan, *_places(layout.attributes[attribute])]
            farthest = float({"up": "inf", "down": "-inf"}.get(way, way))
            moves.least[terms], moves.most[terms] = min(farthest, 0), max(farthest, 0)
        return moves

    @property
    def has_limits(self) -> bool:
        return bool(np.isfinite(self.least).any() or np.isfinite(self.most).any())

    def allows(self, before: np.ndarray, after: np.ndarray) -> np.ndarray:
        """Term by term. From an unknown value, no direction can be vouched for."""
        rise = self.places[after] - self.places[before]
        is_free = np.isinf(self.least[after]) & np.isinf(self.most[after])
        return is_free | (before == after) | ((rise >= self.least[after]) & (rise <= self.most[after]))


def _places(column: Column) -> np.ndarray:
    if column.kind not in ("text", "words"):
        return np.arange(len(column))
    values = [value.lower().replace("_", " ") for value in column.values]
    for keys in ([_GRADES.get(value) for value in values], [_first_number(value) for value in values]):
        if None not in keys and len(set(keys)) == len(keys):
            return np.argsort(np.argsort(np.array(keys, np.float64)))
    raise UserError(
        f"--move: the values of {column.name!r} have no order that can be read from them. Number them, as in "
        "'1 basic' and '2 plus', or forbid changes with `never` in --costs."
    )


def _first_number(value: str) -> float | None:
    """Of a value such as `(30, 60]`, `10-19` or `under 10`."""
    if not (
        found := re.search(r"(?:(?<!\w)-)?(?:\d+(?:\.\d+)?|\binf\b)", re.sub(r",(?=\d{3}\b)", "", value))
    ):
        return None
    before = value[: found.start()]
    return float(found[0]) + 1e-6 * (
        bool(re.search(">|over|more", before)) - bool(re.search("<|under|less", before))
    )
