"""The action rules of one run, with all that is needed to apply them."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Self, overload

import numpy as np
import polars as pl

from actionmine.advice.evidence import Evidence
from actionmine.advice.pricing import Pricing
from actionmine.base.forks import refuse_if_forked
from actionmine.effects.forecasts import Forecast
from actionmine.io.origin import Origin
from actionmine.rules import notation
from actionmine.rules.aims import Aim
from actionmine.rules.batches import RuleBatch
from actionmine.rules.notation import spell
from actionmine.rules.records import Rule, flat_frame, record_lines
from actionmine.tables.layout import Layout
from actionmine.tweets.recipe import TweetRecipe

if TYPE_CHECKING:
    import pandas as pd

_BATCH = 10_000


@dataclass(frozen=True, eq=False)
class MinedRules(Sequence[Rule]):
    """Action rules, best first, with all that is needed to apply them to new objects."""

    batch: RuleBatch
    layout: Layout
    aim: Aim
    tweets: TweetRecipe | None  # how tweets become rows, if the input was tweets
    settings: dict[str, Any]  # the thresholds in force and the rows mined, as JSON values
    summary: list[str] = field(default_factory=list)  # what was read and found, or why nothing was
    pricing: Pricing | None = None
    forecast: Forecast | None = None  # None where gains are raw: under --paper, and in version 1 files
    evidence: Evidence | None = None  # these two are for the report, and are never saved
    origin: Origin | None = None

    @property
    def decision(self) -> dict[str, str]:
        return self.aim.record

    @property
    def is_plan(self) -> bool:
        return self.batch.has("rank")

    def __len__(self) -> int:
        return len(self.batch)

    @overload
    def __getitem__(self, index: int) -> Rule: ...

    @overload
    def __getitem__(self, index: "slice | Sequence[int] | np.ndarray | pl.Series | pd.Series") -> Self: ...

    def __getitem__(self, index: Any) -> "Rule | Self":
        """By a number, a slice, a list of numbers, or a mask such as `rules.to_pandas().gain > 0.3`."""
        if isinstance(index, slice):
            return replace(self, batch=self.batch[index])
        if np.ndim(index):
            which = np.asarray(index) if len(index) else slice(0)
            return replace(self, batch=self.batch[np.arange(len(self))[which]])
        place = range(len(self))[index]
        return next(iter(self[place : place + 1]))

    def __iter__(self) -> Iterator[Rule]:
        for batch in self._batches():
            lines = record_lines(batch, self.layout, self.decision).splitlines()
            texts = spell(self.layout, notation.NOTATION, batch.after, batch.before)
            yield from map(Rule.from_record, map(json.loads, lines), texts)

    def __repr__(self) -> str:
        change = "{attribute}, {from}→{to}".format_map(self.decision)
        more = ["..."] if len(self) > 10 else []
        return "\n  ".join([f"{len(self):,} action rules for ({change})", *map(str, self[:10]), *more])

    def to_polars(self) -> pl.DataFrame:
        """One row per rule, with the columns of the CSV output."""
        refuse_if_forked()
        return flat_frame(self.batch, self.layout, self.decision)

    def to_pandas(self) -> "pd.DataFrame":
        return self.to_polars().to_pandas()

    def _batches(self) -> Iterator[RuleBatch]:
        refuse_if_forked()
        return (self.batch[start : start + _BATCH] for start in range(0, max(len(self), 1), _BATCH))
