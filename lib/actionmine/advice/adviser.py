"""Chooses each object's best actions."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import polars as pl

from actionmine.advice.matching import RuleIndex
from actionmine.advice.pricing import Pricing
from actionmine.rules.batches import RuleBatch
from actionmine.rules.term_sets import in_order
from actionmine.tables.layout import NO_TERM, Layout

# By --sort, the column that ranks an object's actions. Only cost rises.
MERITS = {name: name for name in ("uplift", "gain", "confidence", "support", "cost")} | {
    "profit": "profit_per_object",
    "converted": "effect",
}


@dataclass(frozen=True, eq=False)
class Advice:
    """Object o gets the actions `choices[starts[k] : starts[k + 1]]`, best first, where k is `kinds[o]`."""

    kinds: np.ndarray  # equal objects are of one kind
    starts: np.ndarray
    choices: np.ndarray
    actions: RuleBatch  # rules with the object's own from-values, less all that does not change

    def ranked(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """A line per action: the object, the rank and the action. An object with none has action -1."""
        counts = np.diff(self.starts)[self.kinds]
        lines = np.maximum(counts, 1)
        objects = np.repeat(np.arange(len(lines)), lines)
        ranks = np.arange(len(objects)) - (np.cumsum(lines) - lines)[objects]
        places = np.where(counts[objects] > 0, self.starts[self.kinds[objects]] + ranks, -1)
        return objects, ranks + 1, np.append(self.choices, -1)[places]


def distinct_rows(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where each distinct row first stands, and for each row, which of them it is."""
    frame = pl.DataFrame(rows, orient="row")
    first = frame.with_row_index().select(pl.col("index").min().over(frame.columns)).to_series().to_numpy()
    is_first = first == np.arange(len(rows))
    return np.flatnonzero(is_first), (np.cumsum(is_first) - 1)[first]


def used_attributes(rules: RuleBatch, layout: Layout) -> np.ndarray:
    return np.flatnonzero(np.bincount(layout.attribute_of[rules.after[rules.after != NO_TERM]]))


class Adviser:
    def __init__(
        self, rules: RuleBatch, layout: Layout, pricing: Pricing | None, sort: str, top: int
    ) -> None:
        self._layout, self._merit, self._top = layout, MERITS[sort], top
        self.attributes = used_attributes(rules, layout)
        rules = rules.with_columns(rule=np.arange(1, len(rules) + 1))[rules.column("gain") > 0]
        # Only a from-value that is left open makes a rule's cost differ from object to object.
        self._pricing = pricing if np.isin(rules.before, layout.offsets).any() else None
        if not self._pricing:
            rules = rules[_is_worthwhile(rules)]
            rules = rules[np.argsort(self._demerits(rules), kind="stable")]
        self._rules = rules
        self._index = RuleIndex(rules, layout, self.attributes)

    def advise(self, objects: np.ndarray, tiny: bool | None = None) -> Advice:
        """`objects[object, a]` is its term of `attributes[a]`."""
        firsts, kinds = distinct_rows(objects)
        objects = objects[firsts]
        tiny = len(objects) * (len(self._rules) + 20) < 50_000 if tiny is None else tiny
        owners, choices = [np.zeros(0, np.int64)], [np.zeros(0, np.int64)]
        actions = [self._rules[:0]]
        for pairs in self._index.matches(objects, None if self._pricing else self._top, tiny):
            own, chosen = self._own_rules(objects, pairs)
            owner = pairs[:, 0]
            if self._pricing:
                owner, own, chosen = self._best_priced(owner, own, chosen, self._pricing)
            owners.append(owner)
            choices.append(chosen + sum(map(len, actions)))
            actions.append(own)
        starts = np.searchsorted(np.concatenate(owners), np.arange(len(objects) + 1))
        return Advice(kinds, starts, np.concatenate(choices), _changes_only(RuleBatch.concat(actions)))

    def _own_rules(self, objects: np.ndarray, pairs: np.ndarray) -> tuple[RuleBatch, np.ndarray]:
        """The distinct rules that result from filling in open from-values, and each pair's."""
        owners, numbers = pairs.T
        index = self._index
        places = np.flatnonzero(index.is_open.any(axis=0))
        held = objects[owners[:, None], index.places[:, places][numbers]]
        filled = np.where(index.is_open[:, places][numbers], held, self._rules.before[:, places][numbers])
        firsts, chosen = distinct_rows(np.column_stack([numbers, filled]))
        own = self._rules[numbers[firsts]]
        own.before[:, places] = filled[firsts]
        return own, chosen

    def _best_priced(
        self, owners: np.ndarray, own: RuleBatch, chosen: np.ndarray, pricing: Pricing
    ) -> tuple[np.ndarray, RuleBatch, np.ndarray]:
        priced = pricing.price(own.with_columns(choice=np.arange(len(own))), Counter(), of_objects=True)
        priced = priced[_is_worthwhile(priced)]
        priced = priced[np.lexsort([priced.column("rule"), self._demerits(priced)])]
        ranks = np.full(len(own), -1)
        ranks[priced.column("choice")] = np.arange(len(priced))
        changes = np.append(distinct_rows(_changes_only(priced).after)[1], -1)
        best = (
            pl.DataFrame({"owner": owners, "rank": ranks[chosen], "changes": changes[ranks[chosen]]})
            .filter(pl.col("rank") >= 0)
            .sort("owner", "rank")
            .unique(["owner", "changes"], keep="first", maintain_order=True)
            .filter(pl.int_range(pl.len()).over("owner") < self._top)
        )
        used, chosen = np.unique(best["rank"].to_numpy(), return_inverse=True)
        kept = priced[used]
        return (
            best["owner"].to_numpy(),
            RuleBatch(kept.before, kept.after, kept.measures.drop("choice")),
            chosen,
        )

    def _demerits(self, rules: RuleBatch) -> np.ndarray:
        return rules.column(self._merit) * (1 if self._merit == "cost" else -1)


def _is_worthwhile(rules: RuleBatch) -> np.ndarray:
    """Some steps trigger it, and it is expected to earn more than it costs, as far as either is known."""
    passes = np.ones(len(rules), np.bool_)
    if "cost" in rules.measures.columns:
        passes &= ~np.isnan(rules.column("cost"))
    if "profit" in rules.measures.columns:
        passes &= rules.column("profit_per_object") > 0
    return passes


def _changes_only(rules: RuleBatch) -> RuleBatch:
    stays = rules.before == rules.after
    before, after = (in_order(np.where(stays, NO_TERM, terms)) for terms in (rules.before, rules.after))
    return RuleBatch(before, after, rules.measures)
