"""The report's table of all rules. The page holds them as numbers, and draws one screen at a time."""

import math
from typing import Any

import numpy as np
import polars as pl

from actionmine.advice.examples import MOST_GROUPS
from actionmine.report.rule_measures import Measure, measures_of
from actionmine.report.rule_words import Wording
from actionmine.rules.batches import RuleBatch

MOST_RULES = 250_000

Options = list[tuple[int | str, str]]  # of a menu: each value with its text


class RuleTable:
    def __init__(self, words: Wording) -> None:
        self._words, self._batch = words, words.rules.batch[:MOST_RULES]
        numbers, before, after = self._batch.actions()
        self._numbers = numbers[:, : int(self._batch.lengths.max())]
        self._pairs = list(zip(before[:-1].tolist(), after[:-1].tolist(), strict=True))
        self._changes = [(old, new) for old, new in self._pairs if old != new]
        self._columns = {name: n for n, name in enumerate(sorted({words.name(t) for _, t in self._changes}))}
        pricing = words.rules.pricing
        self._steps = [step.name for step in pricing.meta_actions] if pricing else []

    def groups(self) -> list[dict[str, Any]]:
        """A menu for each stable column. One of very many values offers only those that rules name."""
        layout, menus = self._words.layout, []
        for attribute, column in enumerate(layout.attributes[: layout.stable_count]):
            first = int(layout.offsets[attribute])
            terms = list(range(first + 1, first + len(column) + 1))
            if len(column) > MOST_GROUPS:
                terms = [*(new for _, new in self._pairs if first < new <= terms[-1]), first]
            if len(terms) > 1:
                options = [(term, self._words.group_name(term)) for term in terms]
                menus.append({"attribute": attribute, "name": column.name, "options": options})
        return menus

    def controls(self) -> dict[str, Any]:
        words, measures = self._words, measures_of(self._words)
        sides: dict[str, Options] = {
            side: [(t, f"{words.name(t)}: {value}") for t in sorted(set(terms)) if (value := words.value(t))]
            for side, terms in zip(("from", "to"), zip(*self._changes, strict=True), strict=True)
        }
        ways = {"-": "highest first", "": "lowest first"}
        return {
            "changed": [(number, name) for name, number in self._columns.items()],
            "sides": sides,
            "steps": list(enumerate(self._steps)),
            "has_circular": self._batch.has("circular") and self._batch.measures["circular"].any(),
            "measures": measures,
            "sorts": [(sign + m.key, f"{m.name}, {way}") for m in measures for sign, way in ways.items()],
        }

    def data(self) -> dict[str, Any]:
        return {
            "actions": [self._action(old, new) for old, new in self._pairs],
            "width": self._numbers.shape[1],
            "rules": self._numbers.ravel().tolist(),
            "notes": self._notes(),
            "columns": [_column(self._batch, measure) for measure in measures_of(self._words)],
        }

    def _action(self, old: int, new: int) -> dict[str, Any]:
        words = self._words
        name, source, target = words.name(new), words.value(old), words.value(new)
        is_stable = new < words.layout.first_flexible_term
        if is_stable:
            text = f"{name} is {words.group_name(new)}"
        elif words.layout.is_topic[new]:
            text = "".join(words.action(((old, new),)))
        elif old == new:
            text = f"{name} stays {target}"
        else:
            text = f"{name}: {source or 'any'} → {target}"
        return {
            "text": text,
            "attribute": int(words.layout.attribute_of[new]),
            "column": self._columns.get(name),
            "from": old,
            "to": new,
            "isStable": is_stable,
            "isOpen": not words.layout.split(old)[1],
        }

    def _notes(self) -> dict[str, list[Any]]:
        """The distinct pairs of steps and circularity, and which each rule has."""
        absent = {"steps": pl.lit([], pl.List(pl.String)), "circular": pl.lit(False)}
        notes = self._batch.measures.with_columns(
            **{name: column for name, column in absent.items() if not self._batch.has(name)}
        ).select("steps", "circular")
        distinct = notes.unique(maintain_order=True).with_row_index()
        numbers = notes.join(distinct, on=notes.columns, how="left", nulls_equal=True, maintain_order="left")

        def text(steps: list[str] | None, is_circular: bool) -> str:
            by = "no steps trigger it" if steps is None else steps and "by " + ", ".join(steps)
            return " · ".join(filter(None, [str(by or ""), "circular" * is_circular]))

        return {
            "of": numbers["index"].to_list(),
            "texts": list(map(text, distinct["steps"].to_list(), distinct["circular"])),
            "steps": [list(map(self._steps.index, steps or ())) for steps in distinct["steps"].to_list()],
            "isCircular": distinct["circular"].to_list(),
        }


def _column(batch: RuleBatch, measure: Measure) -> dict[str, Any]:
    """Rounded as it is shown, so that a limit keeps just the rules that a reader would expect."""
    scale = 100 if measure.form == "points" else 1
    decimals = {"count": 0, "money": 2, "ratio": 2}.get(measure.form)
    if decimals is None:
        typical = scale * float(np.median(np.abs(batch.column(measure.key))))
        decimals = min(4, max(1, 1 - math.floor(math.log10(typical or 1))))

    def values(key: str) -> list[float | None]:
        rounded = (scale * batch.measures[key].cast(pl.Float64)).round(decimals) + 0.0
        return (rounded if decimals or rounded.has_nulls() else rounded.cast(pl.Int64)).to_list()

    column = {"key": measure.key, "name": measure.name, "form": measure.form, "decimals": decimals}
    if batch.has(f"{measure.key}_low"):
        column |= {"lows": values(f"{measure.key}_low"), "highs": values(f"{measure.key}_high")}
    return column | {"values": values(measure.key)}
