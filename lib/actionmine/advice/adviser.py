"""Chooses each object's best actions by what they would do for it."""

from collections.abc import Callable, Iterator

import numpy as np

from actionmine.advice.offers import Offers, chances_of, rise
from actionmine.advice.own_actions import (
    Advice,
    attributes_in,
    changes_only,
    filled_in,
    merits,
    only_chosen,
    open_places,
    priced,
)
from actionmine.effects.objects import Objects
from actionmine.rules.batches import RuleBatch
from actionmine.tables.layout import Layout

# An effect is worth naming from one point, or, where the rule's own is small, from a quarter of that.
_LEAST_EFFECT, _LEAST_SHARE = 0.01, 0.25
_PAIRS = 5_000_000  # of an object and an offer, held at once
_LEAST_BATCH = 2000


def in_batches(advise: Callable[[Objects], Advice], objects: Objects, size: int) -> Advice:
    if objects.count <= size:
        return advise(objects)
    batches = np.array_split(np.arange(objects.count), -(-objects.count // size))
    return Advice.concat([advise(objects.take(rows)) for rows in batches])


class Adviser:
    def __init__(
        self, offers: Offers, is_plan: bool, sort: str, top: int, least_effect: float | None
    ) -> None:
        self._offers, self._is_plan, self._sort, self._top = offers, is_plan, sort, top
        usual = np.minimum(_LEAST_EFFECT, _LEAST_SHARE * offers.rules.column("effect"))
        least = usual if least_effect is None else np.full_like(usual, least_effect)
        self._least = np.maximum(least, np.finfo(float).tiny)

    def advise(self, objects: Objects) -> Advice:
        size = max(_LEAST_BATCH, _PAIRS // max(1, len(self._offers.groups)))
        return in_batches(self._advise, objects, size)

    def _advise(self, objects: Objects) -> Advice:
        offers = self._offers
        logits = offers.forecast.model.logits(objects)
        chances = chances_of(logits)
        owners, choices, effects = map(
            np.concatenate, zip(*self._effects(objects, logits, chances), strict=True)
        )
        actions, choices = filled_in(offers.rules, choices, offers.layout, objects, owners)
        own, passes = {"effect": effects}, np.ones(len(owners), np.bool_)
        if offers.pricing:
            if open_places(offers.rules, offers.layout).any():
                actions, choices = priced(actions, choices, offers.pricing)
            costs = np.append(actions.column("cost"), np.nan)[choices]
            own |= offers.profits(objects, owners, effects, costs)
            passes = own["profit"] > 0 if "profit" in own and not self._is_plan else ~np.isnan(costs)
            owners, choices, own = owners[passes], choices[passes], {n: v[passes] for n, v in own.items()}
        keys = [
            merits(self._sort, actions, choices, own),
            own["effect"],
            -1.0 * actions.column("rule")[choices],
        ]
        best = _best_apart(
            objects.count, owners, keys, _columns_changed(actions, offers.layout), choices, self._top
        )
        actions, choices = only_chosen(actions, choices[best])
        counts, own = np.bincount(owners[best], minlength=objects.count), {n: v[best] for n, v in own.items()}
        return Advice(counts, choices, changes_only(actions), own, {"chance": chances})

    def _effects(
        self, objects: Objects, logits: np.ndarray, chances: np.ndarray
    ) -> Iterator[tuple[np.ndarray, ...]]:
        """Owners, rules and effects. A plan's counts hold only if all whom it reaches take it."""
        yield np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros(0)
        offer = self._offers.of_plan if self._is_plan else self._offers.to_all
        for _, owners, rules, lifts in offer(objects):
            effects = rise(chances[owners], logits[owners] + lifts)
            kept = slice(None) if self._is_plan else np.flatnonzero(effects >= self._least[rules])
            yield owners[kept], rules[kept], effects[kept]


def _columns_changed(actions: RuleBatch, layout: Layout) -> np.ndarray:
    """`[word, action]`: a bit for each attribute that it changes."""
    numbers, places = np.nonzero(actions.before != actions.after)
    terms = actions.after[numbers, places]
    bits = np.searchsorted(attributes_in(terms, layout), layout.attribute_of[terms])
    words = np.zeros((bits.max(initial=0) // 64 + 1, len(actions)), np.int64)
    np.bitwise_or.at(words, (bits // 64, numbers), 1 << bits % 64)
    return words


def _best_apart(
    count: int, owners: np.ndarray, keys: list[np.ndarray], changed: np.ndarray, choices: np.ndarray, top: int
) -> np.ndarray:
    """Each owner's places with the highest keys, in order, less those that change a column again."""
    left, rounds = np.arange(len(owners)), [np.zeros(0, np.int64)]
    while len(left) and len(rounds) <= top:
        best = left
        for key in keys:
            highest, own, values = np.full(count, -np.inf), owners[best], key[best]
            np.maximum.at(highest, own, values)
            best = best[values == highest[own]]
        rounds.append(best)
        for word in changed if len(rounds) <= top else ():
            taken = np.zeros(count, np.int64)
            taken[owners[best]] = word[choices[best]]
            left = left[taken[owners[left]] & word[choices[left]] == 0]
    places = np.concatenate(rounds)
    return places[np.argsort(owners[places], kind="stable")]
