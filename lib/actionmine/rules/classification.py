"""The classification rules that LERS finds."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import polars as pl

from actionmine.io.results import Result
from actionmine.rules import notation
from actionmine.rules.notation import as_json, json_lines, spell
from actionmine.rules.term_sets import TermSets
from actionmine.tables.layout import Layout

if TYPE_CHECKING:
    import pandas as pd

_BATCH = 100_000


@dataclass(frozen=True)
class ClassificationRule:
    terms: dict[str, str]
    decision: dict[str, str]  # `attribute` and `value`
    hits: int
    matches: int


@dataclass(frozen=True, eq=False)
class ClassificationRules(Sequence[ClassificationRule]):
    """Sets of terms, each with the class that it leads to."""

    sets: TermSets
    classes: np.ndarray
    layout: Layout
    summary: list[str]

    def in_order(self, merits: np.ndarray) -> Self:
        """By falling merit, then rising matches, then class and text."""
        texts = spell(self.layout, notation.CONDITIONS, self.sets.terms)
        keys = pl.DataFrame([-merits, self.sets.matches, self.classes, texts.alias("text")], orient="col")
        return self[keys.select(pl.arg_sort_by(keys.columns)).to_series().to_numpy()]

    def __len__(self) -> int:
        return len(self.sets)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice | np.ndarray):
            return type(self)(self.sets[index], self.classes[index], self.layout, self.summary)
        return next(iter(self[np.array([index])]))

    def __iter__(self) -> Iterator[ClassificationRule]:
        for part in self._parts():
            yield from (ClassificationRule(**json.loads(line)) for line in part._record_lines().splitlines())

    def __repr__(self) -> str:
        return f"{len(self):,} classification rules for {self.layout.decision.name}"

    def to_polars(self) -> pl.DataFrame:
        return pl.DataFrame(
            {
                "hits": self.sets.hits,
                "matches": self.sets.matches,
                "decision": self.layout.decision.decode(self.classes),
                "terms": spell(self.layout, notation.CONDITIONS, self.sets.terms),
            }
        )

    def to_pandas(self) -> "pd.DataFrame":
        return self.to_polars().to_pandas()

    def as_result(self) -> Result:
        return Result(
            lambda: (part.to_polars() for part in self._parts()),
            self.summary,
            json_lines=lambda: (part._record_lines() for part in self._parts()),
            is_in_memory=True,
        )

    def _parts(self) -> Iterator[Self]:
        return (self[start : start + _BATCH] for start in range(0, max(len(self), 1), _BATCH))

    def _record_lines(self) -> bytes:
        decision = self.layout.decision
        return json_lines(
            '{"terms":{',
            spell(self.layout, notation.JSON_CONDITIONS, self.sets.terms),
            f'}},"decision":{{"attribute":{json.dumps(decision.name, ensure_ascii=False)},"value":',
            as_json(decision.decode(self.classes)),
            '},"hits":',
            pl.Series(self.sets.hits),
            ',"matches":',
            pl.Series(self.sets.matches),
            "}",
        )
