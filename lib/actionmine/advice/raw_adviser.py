"""Chooses each object's best actions from rules with raw gains, which are the same for all whom they fit."""

import numpy as np
import polars as pl

from actionmine.advice.matching import RuleIndex
from actionmine.advice.mined_rules import MinedRules
from actionmine.advice.own_actions import (
    Advice,
    attributes_in,
    changes_only,
    distinct_rows,
    filled_in,
    merits,
    only_chosen,
    open_places,
    priced,
    terms_of,
)
from actionmine.effects.objects import Objects
from actionmine.rules.batches import RuleBatch


class RawAdviser:
    def __init__(self, mined: MinedRules, sort: str, top: int) -> None:
        self._layout, self._sort, self._top = mined.layout, sort, top
        self._attributes = attributes_in(mined.batch.after, mined.layout)
        rules = mined.batch.with_columns(rule=np.arange(1, len(mined) + 1))[mined.batch.column("gain") > 0]
        # Only a from-value that is left open makes a rule's cost differ from object to object.
        self._pricing = mined.pricing if open_places(rules, mined.layout).any() else None
        self._rules = rules if self._pricing else rules[self._worthwhile(rules)]
        self._index = RuleIndex(self._rules, mined.layout, self._attributes)

    def warm_up(self) -> None:
        if len(self._attributes):
            list(self._index.matches(self._layout.offsets[self._attributes][None].astype(np.int32), 1, False))

    def advise(self, objects: Objects) -> Advice:
        terms = terms_of(objects, self._layout, self._attributes)
        firsts, kinds = distinct_rows(terms)
        tiny = len(firsts) * (len(self._rules) + 20) < 50_000
        owners, choices, actions = [np.zeros(0, np.int64)], [np.zeros(0, np.int64)], [self._rules[:0]]
        for pairs in self._index.matches(terms[firsts], None if self._pricing else self._top, tiny):
            owner = pairs[:, 0]
            own, chosen = filled_in(self._rules, pairs[:, 1], self._layout, objects, firsts[owner])
            if self._pricing:
                owner, own, chosen = self._best(owner, *priced(own, chosen, self._pricing))
            owners.append(owner)
            choices.append(chosen + sum(map(len, actions)))
            actions.append(own)
        counts = np.bincount(np.concatenate(owners), minlength=len(firsts))
        return Advice(counts, np.concatenate(choices), changes_only(RuleBatch.concat(actions))).take(kinds)

    def _best(
        self, owners: np.ndarray, own: RuleBatch, chosen: np.ndarray
    ) -> tuple[np.ndarray, RuleBatch, np.ndarray]:
        order = self._worthwhile(own)
        ranks = np.full(len(own) + 1, -1)
        ranks[order] = np.arange(len(order))
        own, ranks = own[order], ranks[chosen]
        changes = np.append(distinct_rows(changes_only(own).after)[1], -1)
        best = (
            pl.DataFrame({"owner": owners, "rank": ranks, "changes": changes[ranks]})
            .filter(pl.col("rank") >= 0)
            .sort("owner", "rank")
            .unique(["owner", "changes"], keep="first", maintain_order=True)
            .filter(pl.int_range(pl.len()).over("owner") < self._top)
        )
        return best["owner"].to_numpy(), *only_chosen(own, best["rank"].to_numpy())

    def _worthwhile(self, rules: RuleBatch) -> np.ndarray:
        """Best first, those that steps trigger and that earn more than they cost, as far as is known."""
        passes = np.ones(len(rules), np.bool_)
        if rules.has("cost"):
            passes &= ~np.isnan(rules.column("cost"))
        if rules.has("profit"):
            passes &= rules.column("profit_per_object") > 0
        order = np.lexsort([rules.column("rule"), -merits(self._sort, rules, slice(None), {})])
        return order[passes[order]]
