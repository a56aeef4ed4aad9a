"""The shapes that recommendations take: a JSON line per object, or a row per action."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from actionmine.advice.adviser import Advice
from actionmine.rules import notation
from actionmine.rules.notation import as_json, json_lines, spell
from actionmine.tables.layout import Layout

NONE = "none"
_MEASURES = ("gain", "gain_low", "gain_high", "confidence", "support", "cost", "profit_per_object", "steps")
_FLAGS = ("circular", "approximate")
RESERVED = ("row", "rank", "advice", "actions", "rule", "profit", *_MEASURES, *_FLAGS)


@dataclass(frozen=True, eq=False)
class AdvisedBlock:
    rows_read: int
    rows: np.ndarray  # the advised ones among them
    ids: pl.Series | None
    advice: Advice

    def texts(self, layout: Layout) -> pl.Series:
        """By action. One more, at the end, stands for action -1."""
        actions = self.advice.actions
        return spell(layout, notation.CHANGES, actions.after, actions.before).extend_constant(NONE, 1)

    def flat(self, first_row: int, layout: Layout, changed: np.ndarray) -> pl.DataFrame:
        """With a column of new values for each `changed` attribute."""
        objects, ranks, chosen = self.advice.ranked()
        after, details = self.advice.actions.after, self._measures()
        for attribute in changed:
            column, offset = layout.attributes[attribute], layout.offsets[attribute]
            codes = np.where(layout.attribute_of[after] == attribute, after - offset, 0).max(
                axis=1, initial=0
            )
            details = details.hstack([column.decode(codes).alias(f"new {column.name}")])
        details = details.with_columns(pl.col(pl.List(pl.String)).list.join("; "))
        details = pl.concat([details, details.clear(1)]).insert_column(0, self.texts(layout).alias("advice"))
        rank = pl.Series("rank", ranks).set(pl.Series(chosen < 0), None)
        return self._names(first_row)[objects].hstack([rank, *details[chosen % details.height]])

    def json_lines(self, first_row: int, layout: Layout) -> bytes:
        advice, actions = self.advice, self.advice.actions
        if not len(self.rows):
            return b""
        changes = spell(layout, notation.JSON_CHANGES, actions.after, actions.before)
        records = (
            '{"changes":[' + changes + "]," + self._measures().to_struct().struct.json_encode().str.slice(1)
        )
        counts = np.diff(advice.starts)
        chosen = pl.DataFrame(
            {"kind": np.repeat(np.arange(len(counts)), counts), "of": records.gather(advice.choices)}
        )
        lists = chosen.group_by("kind", maintain_order=True).agg(pl.col("of").str.join(","))["of"]
        has_any = counts[advice.kinds] > 0
        best = np.append(advice.choices, -1)[np.where(has_any, advice.starts[advice.kinds], -1)]
        return json_lines(
            self._names(first_row).to_struct().struct.json_encode().str.strip_suffix("}"),
            ',"advice":',
            as_json(self.texts(layout)).gather(best),
            ',"actions":[',
            lists.extend_constant("", 1).gather(
                np.where(has_any, np.cumsum(counts > 0)[advice.kinds] - 1, -1)
            ),
            "]}",
        )

    def _names(self, first_row: int) -> pl.DataFrame:
        return pl.DataFrame(
            [pl.Series("row", self.rows + first_row), *([] if self.ids is None else [self.ids])]
        )

    def _measures(self) -> pl.DataFrame:
        measures = self.advice.actions.measures
        shown = measures.select("rule", *(name for name in (*_MEASURES, *_FLAGS) if name in measures.columns))
        return shown.rename({"profit_per_object": "profit"}, strict=False)
