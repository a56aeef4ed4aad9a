"""Rules as single objects get them: with the object's own from-values and costs."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np
import polars as pl

from actionmine.advice.pricing import Pricing
from actionmine.effects.objects import Objects
from actionmine.rules.batches import RuleBatch
from actionmine.rules.term_sets import in_order
from actionmine.tables.layout import NO_TERM, Layout

Columns = dict[str, np.ndarray]


@dataclass(frozen=True, eq=False)
class Advice:
    """Each object in turn gets so many of `choices`, best first, as `counts` says."""

    counts: np.ndarray
    choices: np.ndarray
    actions: RuleBatch  # what is chosen from; only the terms that change
    own: Columns = field(default_factory=dict)  # by choice: its numbers for that object
    facts: Columns = field(default_factory=dict)  # by object

    @classmethod
    def concat(cls, parts: Sequence[Self]) -> Self:
        if len(parts) == 1:
            return parts[0]
        starts = np.cumsum([0, *(len(part.actions) for part in parts[:-1])])
        return cls(
            np.concatenate([part.counts for part in parts]),
            np.concatenate([part.choices + start for part, start in zip(parts, starts, strict=True)]),
            RuleBatch.concat([part.actions for part in parts]),
            {name: np.concatenate([part.own[name] for part in parts]) for name in parts[0].own},
            {name: np.concatenate([part.facts[name] for part in parts]) for name in parts[0].facts},
        )

    @property
    def firsts(self) -> np.ndarray:
        """By object: the place in `choices` of its best action, or -1."""
        return np.where(self.counts > 0, np.cumsum(self.counts) - self.counts, -1)

    def take(self, objects: np.ndarray) -> Self:
        counts = self.counts[objects]
        places = np.repeat(self.firsts[objects], counts) + _ranks(counts)
        actions, choices = only_chosen(self.actions, self.choices[places])
        own = {name: values[places] for name, values in self.own.items()}
        return type(self)(counts, choices, actions, own, {n: v[objects] for n, v in self.facts.items()})

    def lines(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """A line per action: the object, the rank from 1, and the place in `choices`; -1 if it has none."""
        lines = np.maximum(self.counts, 1)
        ranks = _ranks(lines)
        return np.repeat(np.arange(len(lines)), lines), ranks + 1, np.repeat(self.firsts, lines) + ranks


def _ranks(counts: np.ndarray) -> np.ndarray:
    return np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)


def merits(sort: str, actions: RuleBatch, choices: np.ndarray | slice, own: Columns) -> np.ndarray:
    """By choice, the higher the better. Where an object has a number of its own, that counts."""
    name = {"converted": "effect", "profit_per_object": "profit"}.get(sort, sort)
    if name in own:
        return own[name]
    values = actions.column("profit_per_object" if name == "profit" else name)[choices].astype(np.float64)
    return -values if name == "cost" else values


def distinct_rows(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where each distinct row first stands, and for each row, which of them it is."""
    frame = pl.DataFrame(rows, orient="row")
    first = frame.with_row_index().select(pl.col("index").min().over(frame.columns)).to_series().to_numpy()
    is_first = first == np.arange(len(rows))
    return np.flatnonzero(is_first), (np.cumsum(is_first) - 1)[first]


def attributes_in(terms: np.ndarray, layout: Layout) -> np.ndarray:
    return np.flatnonzero(np.bincount(layout.attribute_of[terms[terms != NO_TERM]]))


def terms_of(objects: Objects, layout: Layout, attributes: np.ndarray) -> np.ndarray:
    """`[object, attribute]`, with at least one column. An unknown value is the term with no value."""
    terms = np.zeros((objects.count, max(len(attributes), 1)), np.int32)
    for place, attribute in enumerate(attributes.tolist()):
        terms[:, place] = layout.offsets[attribute] + np.maximum(objects.codes[attribute], 0)
    return terms


def open_places(rules: RuleBatch, layout: Layout) -> np.ndarray:
    """A mask of the terms whose from-value is left open."""
    return (rules.after != NO_TERM) & (rules.before == layout.offsets[layout.attribute_of[rules.after]])


def only_chosen(rules: RuleBatch, choices: np.ndarray) -> tuple[RuleBatch, np.ndarray]:
    is_chosen = np.bincount(choices, minlength=len(rules)) > 0
    return rules[is_chosen], (np.cumsum(is_chosen) - 1)[choices]


def filled_in(
    rules: RuleBatch, choices: np.ndarray, layout: Layout, objects: Objects, owners: np.ndarray
) -> tuple[RuleBatch, np.ndarray]:
    """The distinct rules that result when owners fill in the open from-values, and each one's choice."""
    rules, choices = only_chosen(rules, choices)
    is_open = open_places(rules, layout)
    if not is_open.any():
        return rules, choices
    places, attributes = np.flatnonzero(is_open.any(axis=0)), attributes_in(rules.after[is_open], layout)
    columns = np.searchsorted(attributes, layout.attribute_of[rules.after]) * is_open
    held = terms_of(objects, layout, attributes)[owners[:, None], columns[:, places][choices]]
    filled = np.where(is_open[:, places][choices], held, rules.before[:, places][choices])
    firsts, chosen = distinct_rows(np.column_stack([choices, filled]))
    own = rules[choices[firsts]]
    own.before[:, places] = filled[firsts]
    return own, chosen


def priced(own: RuleBatch, choices: np.ndarray, pricing: Pricing) -> tuple[RuleBatch, np.ndarray]:
    """Those of the objects' own rules that can be had, with their costs. Any other choice becomes -1."""
    kept = pricing.price(own.with_columns(place=np.arange(len(own))), Counter(), of_objects=True)
    kept = kept[~np.isnan(kept.column("cost"))]
    places = np.full(len(own), -1)
    places[kept.column("place")] = np.arange(len(kept))
    return RuleBatch(kept.before, kept.after, kept.measures.drop("place")), places[choices]


def changes_only(rules: RuleBatch) -> RuleBatch:
    stays = rules.before == rules.after
    before, after = (in_order(np.where(stays, NO_TERM, terms)) for terms in (rules.before, rules.after))
    return RuleBatch(before, after, rules.measures)
