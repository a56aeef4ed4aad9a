"""A few tweets from each side of the first rules, the same whatever the runner and the rows' order."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np
import polars as pl

from actionmine.advice.mined_rules import MinedRules
from actionmine.flow import Dataset, Engine, Record, Step, stable_hash
from actionmine.rules.aims import UNWANTED, WANTED, Aim
from actionmine.tables.holdout import MINED
from actionmine.tables.layout import NO_TERM, Layout
from actionmine.tables.profile import decided_rows
from actionmine.tweets.recipe import TEXT, TweetRecipe

FIRST_RULES = 6
_EACH = 2
_EXAMPLES = "examples"

Rules = TypeVar("Rules", bound=MinedRules)
Side = tuple[int, ...]  # a kind of row, then terms


def sides_of(rules: MinedRules) -> list[tuple[Side, Side]]:
    """The from-side and the to-side of each of the first rules."""
    batch = rules.batch[:FIRST_RULES]
    absent = {NO_TERM, *rules.layout.offsets.tolist()}
    return [
        (
            (UNWANTED, *(term for term in before if term not in absent)),
            (WANTED, *(term for term in after if term not in absent)),
        )
        for before, after in zip(batch.before.tolist(), batch.after.tolist(), strict=True)
    ]


@dataclass
class ChooseExamples(Step):
    """rows → examples: for each side, the texts of its mined tweets with the lowest hashes."""

    name = "choose examples"
    light = True

    sides: list[Side]
    layout: Layout
    aim: Aim
    recipe: TweetRecipe

    def map(self, records: Iterator[Record]) -> Iterator[Record]:
        layout = self.layout
        attributes = {int(layout.attribute_of[term]) for side in self.sides for term in side[1:]}
        for _, frame in records:
            rows = decided_rows(frame, layout.decision.name, layout.spelling).filter(pl.col(MINED) > 0)
            rows = self.recipe.add_keyword(rows)
            kinds = self.aim.kinds[layout.decision.encode(rows[layout.decision.name], layout.spelling)]
            columns = {a: layout.attributes[a] for a in attributes}
            terms = {
                a: layout.offsets[a] + c.encode(rows[c.name], layout.spelling) for a, c in columns.items()
            }
            for side in self.sides:
                matches = [terms[int(layout.attribute_of[term])] == term for term in side[1:]]
                texts = rows[TEXT].filter(np.logical_and.reduce([kinds == side[0], *matches]))
                yield _EXAMPLES, (side, _lowest(texts))


def _lowest(texts: pl.Series) -> list[str]:
    distinct = texts.unique()
    return distinct.gather(np.argsort(stable_hash(distinct))[:_EACH]).to_list()


def with_examples(engine: Engine, rules: Rules, rows: Dataset) -> Rules:
    sides = sorted({side for pair in sides_of(rules) for side in pair})
    if not (rules.tweets and sides):
        return rules
    found: dict[Side, list[str]] = {side: [] for side in sides}
    for side, texts in engine.run(ChooseExamples(sides, rules.layout, rules.aim, rules.tweets), rows).values(
        _EXAMPLES
    ):
        found[side] += texts
    return replace(
        rules, examples={side: _lowest(pl.Series(t, dtype=pl.String)) for side, t in found.items()}
    )
