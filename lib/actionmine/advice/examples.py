"""Counts the rows behind the first rules, group by group, and picks texts that show them.

Both are the same whatever the runner and the order of the rows.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeVar

import numpy as np
import polars as pl

from actionmine.advice.evidence import EVERYONE, Evidence, Quote, RuleEvidence, RuleKey, keys_of
from actionmine.advice.mined_rules import MinedRules
from actionmine.effects.objects import Objects
from actionmine.effects.possible import Possible
from actionmine.flow import Dataset, Engine, Record, Step, stable_hash
from actionmine.rules.aims import UNWANTED, WANTED, Aim
from actionmine.tables.holdout import MINED
from actionmine.tables.layout import Layout
from actionmine.tables.profile import decided_rows
from actionmine.tweets.recipe import TEXT, TweetRecipe

FIRST_RULES = 30
MOST_GROUPS = 100  # of one column; one with more values is not counted by group
QUOTES = 3  # of each rule and group

_EXAMPLES = "examples"
_TERSE = 60  # characters, below which a text seldom explains itself
_MERITS = ("is_unnamed", "clutter", "hash", TEXT)  # less is better

Rules = TypeVar("Rules", bound=MinedRules)


@dataclass
class ChooseExamples(Step):
    """rows → examples: for one frame, counts by rule and group, and the best texts of each."""

    name = "choose examples"
    light = True

    rules: list[RuleKey]
    layout: Layout
    aim: Aim
    recipe: TweetRecipe | None
    possible: Possible | None  # None where gains are raw
    is_plan: bool

    @cached_property
    def grouping(self) -> list[int]:
        stable = self.layout.attributes[: self.layout.stable_count]
        return [a for a, column in enumerate(stable) if 1 < len(column) <= MOST_GROUPS]

    @property
    def groups(self) -> list[int]:
        offsets = self.layout.offsets.tolist()
        return [EVERYONE, *(term for a in self.grouping for term in range(offsets[a] + 1, offsets[a + 1]))]

    def map(self, records: Iterator[Record]) -> Iterator[Record]:
        layout = self.layout
        for _, frame in records:
            rows = decided_rows(frame, layout.decision.name, layout.spelling).filter(pl.col(MINED) > 0)
            rows = self.recipe.complete(rows) if self.recipe else rows
            objects = Objects.read(rows, dict(enumerate(layout.attributes)), layout.spelling)
            kinds = self.aim.kinds[layout.decision.encode(rows[layout.decision.name], layout.spelling)]
            weights, is_unwanted = rows[MINED].to_numpy(), kinds == UNWANTED
            texts = self._texts(rows[TEXT], objects) if self.recipe else None
            masks, quotes = [np.ones(rows.height, np.bool_), is_unwanted], []
            for rule, (having, reached) in zip(self.rules, self._masks(objects), strict=True):
                masks += [having, reached, reached & is_unwanted]
                if texts is not None:
                    changed = objects.having(layout, [after for _, after in rule]) & (kinds == WANTED)
                    quotes += self._quotes(rule, texts.filter(masks[-1]), texts.filter(changed))
            yield _EXAMPLES, (np.array([self._counts(objects, weights, mask) for mask in masks]), quotes)

    def best(self, texts: pl.DataFrame) -> pl.DataFrame:
        """The best few distinct texts of everyone, and of each group."""
        groups = [str(attribute) for attribute in self.grouping]
        ranked = texts.sort(*_MERITS, *groups)
        is_new = pl.col("hash").is_first_distinct()
        is_best = is_new & (is_new.cum_sum() <= QUOTES)
        return ranked.filter(pl.any_horizontal(is_best, *(is_best.over(group) for group in groups)))

    def _masks(self, objects: Objects) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """For each rule, the objects that have its changes' from-values, and those that it reaches."""
        is_free = np.ones(objects.count, np.bool_)
        for rule in self.rules:
            changes = tuple(pair for pair in rule if pair[0] != pair[1])
            reached = objects.having(self.layout, [before for before, _ in rule]) & is_free
            if self.possible:
                reached &= self.possible.reached(objects, changes)
            if self.is_plan:
                is_free &= ~reached
            yield objects.having(self.layout, [before for before, _ in changes]), reached

    def _counts(self, objects: Objects, weights: np.ndarray, mask: np.ndarray) -> np.ndarray:
        rows = np.flatnonzero(mask)
        by_value = (
            np.bincount(objects.codes[a][rows], weights[rows], len(self.layout.attributes[a]) + 1)[1:]
            for a in self.grouping
        )
        return np.concatenate([[weights[rows].sum()], *by_value]).astype(np.int64)

    def _texts(self, texts: pl.Series, objects: Objects) -> pl.DataFrame:
        """A text that raises one topic shows it better than a text that raises five."""
        clutter = (texts.str.len_chars() < _TERSE).to_numpy().astype(np.int32)
        for attribute, column in enumerate(self.layout.attributes):
            if column.kind == "topic":
                clutter += objects.codes[attribute] == len(column)
        terms = {str(a): objects.codes[a].astype(np.int64) + self.layout.offsets[a] for a in self.grouping}
        return pl.DataFrame({TEXT: texts, "clutter": clutter, "hash": stable_hash(texts), **terms})

    def _quotes(self, rule: RuleKey, before: pl.DataFrame, after: pl.DataFrame) -> list[pl.DataFrame]:
        """Once a topic is gone there is nothing to quote."""
        terms = [old for old, new in rule if old != new and self.layout.is_topic[old]]
        names = self.layout.terms["value"].gather(terms).drop_nulls().to_list()
        is_unnamed = ~pl.col(TEXT).str.contains_any(names or [""], ascii_case_insensitive=True)
        sides = before, after.clear() if terms else after
        return [self.best(side.with_columns(is_unnamed=is_unnamed)) for side in sides]


def with_examples(engine: Engine, rules: Rules, rows: Dataset) -> Rules:
    if not (keys := keys_of(rules.batch[:FIRST_RULES])):
        return rules
    possible = rules.forecast.possible if rules.forecast else None
    step = ChooseExamples(keys, rules.layout, rules.aim, rules.tweets, possible, rules.is_plan)
    counts, quotes = zip(*engine.run(step, rows).values(_EXAMPLES), strict=True)
    sizes, unwanted, *by_rule = np.sum(counts, axis=0)
    sides = [
        [Quote(text, tuple(groups)) for text, *groups in best.select(TEXT, pl.exclude(_MERITS)).iter_rows()]
        for best in (step.best(pl.concat(side)) for side in zip(*quotes, strict=True))
    ] or [[]] * (2 * len(keys))
    found = {
        key: RuleEvidence(*by_rule[3 * n : 3 * n + 3], *sides[2 * n : 2 * n + 2])
        for n, key in enumerate(keys)
    }
    return replace(rules, evidence=Evidence(step.groups, sizes, unwanted, found))
