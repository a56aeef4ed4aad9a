"""What is done to rows as they are read: nested fields are taken out, and --where keeps some rows."""

import contextlib
import difflib
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from actionmine.base.cells import Spelling
from actionmine.base.distinct import DistinctCells
from actionmine.base.errors import UserError, unknown
from actionmine.flow import POSITION
from actionmine.io.tallies import SKIPPED, with_prefix

_KEPT, _TEXTS, _OBJECTS = "selection: kept", "selection: texts", "selection: objects"
_MATCHED, _SEEN, _FOUND = "selection: matched ", "selection: seen ", "selection: found "
_OFFERED = 21  # one more than a refusal lists
_COMPARED = 2000  # of a block's values, in search of the nearest
_OBJECT = r"""(?s)^\s*\[?\s*\{\s*("[^"]*"|'[^']*')\s*:.*\}\s*\]?\s*$"""


@dataclass(frozen=True)
class RowSelection:
    columns: tuple[str, ...]  # what is handed on
    fields: Mapping[str, tuple[str, ...]]  # a dotted name's column, and then its keys
    conditions: Mapping[str, tuple[str, ...]]  # by column, the values of which a row must have one
    text_column: str | None
    spelling: Spelling

    @property
    def is_idle(self) -> bool:
        return not (self.fields or self.conditions or self.text_column)

    @property
    def read_columns(self) -> list[str]:
        names = (*self.columns, *self.conditions)
        return list(dict.fromkeys(self.fields[name][0] if name in self.fields else name for name in names))

    def apply(self, frame: pl.DataFrame, tally: Counter[str]) -> pl.DataFrame:
        for name, (column, *keys) in self.fields.items():
            cells = _field_cells(frame[column], keys, self.spelling)
            tally[_FOUND + name] += cells.count()
            frame = frame.hstack([cells.alias(name)])
        if self.conditions:
            matches = [self._matches(frame[column], tally) for column in self.conditions]
            read, frame = frame.height, frame.filter(np.logical_and.reduce(matches))
            tally.update({_KEPT: frame.height, SKIPPED + "rows outside --where": read - frame.height})
        if self.text_column:
            texts = frame[self.text_column].cast(pl.String)
            tally.update({_TEXTS: int((texts != "").sum()), _OBJECTS: int(texts.str.contains(_OBJECT).sum())})
        return pl.DataFrame([frame[name] for name in (*self.columns, POSITION)])

    def check(self, tally: Mapping[str, int]) -> None:
        """The refusals that must wait until all the rows are read."""
        for name, (column, *_) in self.fields.items():
            if not tally.get(_FOUND + name):
                raise UserError(
                    f"No row has a value for the field {name!r}. Check its keys within {column!r}."
                )
        for column, values in self.conditions.items():
            for value in values:
                if not tally.get(f"{_MATCHED}{column}\n{value}"):
                    seen = with_prefix(tally, f"{_SEEN}{column}\n")
                    raise unknown(f"row with the {column!r} value", value, seen, "--where")
        if self.conditions and not tally.get(_KEPT):
            raise UserError("--where: each value is in some row, but no row meets all the conditions.")
        if 2 * tally.get(_OBJECTS, 0) > tally.get(_TEXTS, 0):
            raise UserError(
                f"The text column {self.text_column!r} holds JSON objects, not text. Name a field within it, "
                f"as in --text-column {self.text_column}.text, or save the objects as JSON lines."
            )

    def _matches(self, cells: pl.Series, tally: Counter[str]) -> np.ndarray:
        """A value matches as it is typed, even NA; no value at all matches the missing cells."""
        distinct, literal = DistinctCells([cells]), Spelling((), self.spelling.case_sensitive)
        cleaned, counts = literal.clean(distinct.cells), distinct.counts(None)
        keys, is_wanted = literal.value_keys(cleaned), np.zeros(len(counts), bool)
        for value in self.conditions[cells.name]:
            if value:
                matches = (keys == literal.value_keys(literal.clean(pl.Series([value])))[0]).fill_null(False)
            else:
                matches = self.spelling.clean(distinct.cells).is_null()
            is_wanted |= matches.to_numpy()
            tally[f"{_MATCHED}{cells.name}\n{value}"] += int(counts[matches.to_numpy()].sum())
            if not tally[f"{_MATCHED}{cells.name}\n{value}"]:
                tally.update(f"{_SEEN}{cells.name}\n{seen}" for seen in _offered(cleaned, value))
        return is_wanted[distinct.places[0]]


def _offered(cells: pl.Series, value: str) -> list[str]:
    """What a refusal might offer in place of `value`."""
    short = cells.filter(cells.str.len_bytes() <= 100).unique().bottom_k(_COMPARED).sort().to_list()
    by_key = {cell.lower(): cell for cell in short}
    return [*short[:_OFFERED], *(by_key[key] for key in difflib.get_close_matches(value.lower(), by_key))]


def _field_cells(objects: pl.Series, keys: list[str], spelling: Spelling) -> pl.Series:
    from actionmine.io.json_values import cell_of, decode_object

    def field(cell: str | None) -> str | None:
        value: Any = None
        with contextlib.suppress(ValueError):  # a cell that is no object has no fields
            value = decode_object(cell.encode()) if cell else None
        for key in keys:
            own = value if isinstance(value, dict) else {}
            value = own[key] if key in own else next((own[k] for k in own if spelling.key_of(k) == key), None)
        return value if value is None or isinstance(value, str) else cell_of(value)

    return pl.Series(list(map(field, objects.cast(pl.String).to_list())), dtype=pl.String)
