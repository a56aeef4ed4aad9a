"""The action rules of one run, as the Python API and the commands hand them out."""

import json
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING, Any, overload

import numpy as np
import polars as pl

from actionmine.costs.pricing import Pricing
from actionmine.io.atomic import write_whole
from actionmine.io.results import Result, made_ahead
from actionmine.rules import notation
from actionmine.rules.batches import RuleBatch
from actionmine.rules.notation import spell
from actionmine.rules.records import Rule, flat_frame, readable_frame, record_lines
from actionmine.tables.layout import Layout
from actionmine.tweets.recipe import TweetRecipe

if TYPE_CHECKING:
    import pandas as pd

_BATCH = 10_000


@dataclass(frozen=True, eq=False)
class RuleSet(Sequence[Rule]):
    """Action rules, best first, with all that is needed to apply them to new objects."""

    batch: RuleBatch
    layout: Layout
    source_code: int
    target_code: int
    tweets: TweetRecipe | None  # how tweets become rows, if the input was tweets
    settings: dict[str, Any]  # the thresholds in force and the rows mined, as JSON values
    summary: list[str] = field(default_factory=list)  # what was read and found, or why nothing was
    pricing: Pricing | None = None
    examples: dict[tuple[int, ...], list[str]] = field(default_factory=dict)  # of tweets; never saved

    @property
    def decision(self) -> dict[str, str]:
        column = self.layout.decision
        source, target = column.values[self.source_code - 1], column.values[self.target_code - 1]
        return {"attribute": column.name, "from": source, "to": target}

    def __len__(self) -> int:
        return len(self.batch)

    @overload
    def __getitem__(self, index: int) -> Rule: ...

    @overload
    def __getitem__(
        self, index: "slice | Sequence[int] | np.ndarray | pl.Series | pd.Series"
    ) -> "RuleSet": ...

    def __getitem__(self, index: Any) -> "Rule | RuleSet":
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

    def _repr_html_(self) -> str:
        from actionmine.report.rules import notebook_table

        return notebook_table(self)

    def to_polars(self) -> pl.DataFrame:
        """One row per rule, with the columns of the CSV output."""
        return flat_frame(self.batch, self.layout, self.decision)

    def to_pandas(self) -> "pd.DataFrame":
        return self.to_polars().to_pandas()

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the file that `actionmine.load_rules` and `actionmine recommend` read."""
        write_whole(path, self._saved())

    def report(self, path: str | os.PathLike[str]) -> None:
        """Write one HTML page that opens offline."""
        write_whole(path, self._page())

    def recommend(self, objects: Any, **options: Any) -> pl.DataFrame:
        """The best actions for each object of a frame or file, with the options of `actionmine recommend`."""
        from actionmine.api import recommend

        return recommend(objects, self, **options)

    def as_result(self, save: str | None = None, report: str | None = None) -> Result:
        return Result(
            lambda: (flat_frame(batch, self.layout, self.decision) for batch in self._batches()),
            self.summary,
            readable=lambda: (readable_frame(batch, self.layout, self.decision) for batch in self._batches()),
            json_lines=lambda: made_ahead(
                partial(record_lines, layout=self.layout, decision=self.decision), self._batches()
            ),
            files={path: make for path, make in ((save, self._saved), (report, self._page)) if path},
            is_in_memory=True,
        )

    def _saved(self) -> bytes:
        from actionmine.rules.storage import to_bytes

        return to_bytes(self)

    def _page(self) -> bytes:
        from actionmine.report.rules import rules_report

        return rules_report(self)

    def _batches(self) -> Iterator[RuleBatch]:
        return (self.batch[start : start + _BATCH] for start in range(0, max(len(self), 1), _BATCH))
