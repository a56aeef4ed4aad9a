"""For each object, the cheapest and then the smallest set of actions that lifts its chance to a goal.

Columns are decided one after another, for all objects at once. As in a knapsack's dynamic programme, a
partial set is dropped when another costs no more, lifts as much, and looks the same to the actions to come.
"""

import itertools
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl

from actionmine.advice.adviser import in_batches
from actionmine.advice.offers import Offer, Offers, chances_of, rise
from actionmine.advice.own_actions import (
    Advice,
    attributes_in,
    changes_only,
    distinct_rows,
    priced,
    terms_of,
)
from actionmine.effects.objects import Objects
from actionmine.flow.shuffling import row_hashes, scramble
from actionmine.rules.batches import RuleBatch
from actionmine.rules.term_sets import in_order
from actionmine.tables.layout import NO_TERM

OUTCOMES = OUT_OF_REACH, REACHED, ALREADY = "out of reach", "reached", "there already"

MOST_SETS = 200  # partial ones, for one object
_CELLS = 100_000  # objects times flexible columns, in one batch


class _Sets(NamedTuple):
    """Partial sets. `terms` and `rules` have a place for each flexible column, or -1 there."""

    owners: np.ndarray
    terms: np.ndarray
    rules: np.ndarray  # each under its first column
    logits: np.ndarray
    sizes: np.ndarray
    costs: np.ndarray

    def take(self, places: np.ndarray) -> "_Sets":
        return _Sets(*(values[places] for values in self))


class SetFinder:
    def __init__(self, offers: Offers, goal: float) -> None:
        self._offers, self._goal, self._layout = offers, goal, offers.layout
        self._targets = {term for terms in offers.groups for term in terms}
        self._attributes = attributes_in(np.array(sorted(self._targets), np.int64), offers.layout)
        self._place_of = {attribute: place for place, attribute in enumerate(self._attributes.tolist())}
        pricing = offers.pricing
        self._pricing = pricing and replace(pricing, benefit=None, worth=None, max_cost=None)
        self._max_cost = np.inf if not pricing or pricing.max_cost is None else pricing.max_cost
        # Unless a change can earn money, more changes never cost less.
        self._may_earn = bool(
            pricing and (pricing.utilities or any((c.cost or 0) < 0 for c in pricing.costs))
        )
        steps = (
            self._places([t for _, t in step.changes]) for step in (pricing.meta_actions if pricing else ())
        )
        self._sharing_steps = {place for places in steps if len(set(places)) > 1 for place in places}

    def advise(self, objects: Objects) -> Advice:
        return in_batches(self._advise, objects, max(200, _CELLS // max(1, len(self._attributes))))

    def _advise(self, objects: Objects) -> Advice:
        logits, held = (
            self._offers.forecast.model.logits(objects),
            terms_of(objects, self._layout, self._attributes),
        )
        chances = chances_of(logits)
        offers = self._helpful(objects, logits, chances)
        firsts = sorted(offers)
        hopes = [self._hope(offers[first], objects.count) for first in firsts]
        owners = np.flatnonzero(chances < self._goal)
        nothing, zeros = np.full((len(owners), held.shape[1]), -1, np.int32), np.zeros(len(owners))
        sets, is_exact = (
            _Sets(owners, nothing, nothing, logits[owners], zeros, zeros),
            np.ones(objects.count, np.bool_),
        )
        for step, first in enumerate(firsts):
            longer = _joined([self._with(sets, offer, objects, held) for offer in offers[first]])
            hope = sum(hopes[step + 1 :], np.full(objects.count, 1e-9))
            sets, longer = (
                s.take(chances_of(s.logits + hope[s.owners]) >= self._goal) for s in (sets, longer)
            )
            later = [offer.terms for other in firsts[step + 1 :] for offer in offers[other]]
            sets = self._undominated(_joined([sets, self._with_costs(longer, held)]), self._seen_by(later))
            sets = self._best_of(sets, is_exact)
        sets = sets.take(self._suffices(sets))
        sets = sets.take(np.diff(sets.owners, prepend=-1) > 0)
        counts = np.bincount(sets.owners, minlength=objects.count)
        actions, choices = self._as_actions(sets, held)
        own = {"effect": rise(chances[sets.owners], sets.logits)}
        own |= self._offers.profits(objects, sets.owners, own["effect"], sets.costs)
        outcomes = np.where(chances >= self._goal, OUTCOMES.index(ALREADY), counts).astype(np.uint8)
        return Advice(
            counts,
            choices,
            changes_only(actions),
            own,
            {"chance": chances, "until": outcomes, "exact": is_exact},
        )

    def _places(self, terms: list[int] | tuple[int, ...]) -> list[int]:
        attributes = self._layout.attribute_of[list(terms)].tolist()
        return [self._place_of[attribute] for attribute in attributes if attribute in self._place_of]

    def _helpful(self, objects: Objects, logits: np.ndarray, chances: np.ndarray) -> dict[int, list[Offer]]:
        """By their first columns, and even those that nobody here can take, so that batches do not matter."""
        found = {offer.terms: offer for offer in self._offers.to_all(objects)}
        by_first: dict[int, list[Offer]] = {}
        for terms in self._offers.groups:
            _, owners, rules, lifts = found.get(terms) or Offer(terms, *np.zeros((3, 0), np.int64))
            helps = rise(chances[owners], logits[owners] + lifts) > 0
            offer = Offer(terms, owners[helps], rules[helps], lifts[helps])
            by_first.setdefault(self._places(terms)[0], []).append(offer)
        return by_first

    def _hope(self, offers: list[Offer], count: int) -> np.ndarray:
        """By object, the most that one of these could lift it, whatever else has changed."""
        model, hope = self._offers.forecast.model, np.zeros(count)
        for terms, owners, _, lifts in offers:
            own = set(self._layout.attribute_of[list(terms)].tolist())
            others = self._place_of.keys() - own
            slack = sum(
                abs(model.products[p]) for p in model.touching(own) if any(f.attribute in others for f in p)
            )
            hope[owners] = np.maximum(hope[owners], lifts + slack)
        return hope

    def _with(self, sets: _Sets, offer: Offer, objects: Objects, held: np.ndarray) -> _Sets:
        """Those of the sets that can take the offer too, with it."""
        forecast, places = self._offers.forecast, self._places(offer.terms)
        rules = np.full(objects.count, -1)
        rules[offer.owners] = offer.rules
        sets = sets.take(np.flatnonzero(rules[sets.owners] >= 0))
        named, stays = sets.terms[:, places], held[:, places][sets.owners] == offer.terms
        barred = [other for term in offer.terms for other in forecast.possible.partners(term) & self._targets]
        fits = ((named == NO_TERM) | (stays & (named == offer.terms))).all(axis=1)
        fits &= ~np.isin(sets.terms, barred).any(axis=1)
        sets, stays = sets.take(np.flatnonzero(fits)), stays[fits]
        changed = objects.take(sets.owners, forecast.needs(offer.terms))
        codes, numbers = dict(changed.codes), dict(changed.numbers)
        for attribute in codes.keys() & self._place_of.keys():
            terms = sets.terms[:, self._place_of[attribute]]
            codes[attribute] = np.where(terms >= 0, terms - self._layout.offsets[attribute], codes[attribute])
            if attribute in numbers:
                numbers[attribute] = np.where(terms >= 0, forecast.typical[terms], numbers[attribute])
        lifts = self._offers.lifts(Objects(changed.count, codes, numbers), offer.terms, rules[sets.owners])
        sets.terms[:, places], sets.rules[:, places[0]] = offer.terms, rules[sets.owners]
        return sets._replace(logits=sets.logits + lifts, sizes=sets.sizes + (~stays).sum(axis=1))

    def _with_costs(self, sets: _Sets, held: np.ndarray) -> _Sets:
        if not (self._pricing and len(sets.owners)):
            return sets
        actions, choices = self._as_actions(sets, held)
        costs = np.append(actions.column("cost"), np.nan)[choices]
        return sets._replace(costs=costs).take(costs <= (np.inf if self._may_earn else self._max_cost))

    def _as_actions(self, sets: _Sets, held: np.ndarray) -> tuple[RuleBatch, np.ndarray]:
        """The distinct ones, priced as wholes since one step may cause several changes; and each set's."""
        before = np.where(sets.terms == NO_TERM, NO_TERM, held[sets.owners])
        firsts, choices = distinct_rows(np.hstack([before, sets.rules]))
        numbers = pl.Series("rules", in_order(sets.rules[firsts]).astype(np.int64) + 1).arr.to_list()
        measures = numbers.list.eval(pl.element().filter(pl.element() > 0)).to_frame()
        actions = RuleBatch(in_order(before[firsts]), in_order(sets.terms[firsts]), measures)
        return priced(actions, choices, self._pricing) if self._pricing else (actions, choices)

    def _seen_by(self, later: list[tuple[int, ...]]) -> list[int]:
        """The places that can alter the effect, the cost or the possibility of these offers."""
        forecast, terms = self._offers.forecast, sorted(set(itertools.chain(*later)))
        seen = {self._place_of[a] for a in forecast.needs(terms) if a in self._place_of}
        seen.update(
            self._places([t for term in terms for t in forecast.possible.partners(term) & self._targets])
        )
        return sorted(seen | self._sharing_steps if seen & self._sharing_steps else seen)

    @staticmethod
    def _undominated(sets: _Sets, seen: list[int]) -> _Sets:
        kinds = row_hashes((scramble(sets.terms[:, place]) for place in seen), len(sets.owners))
        order = _cheapest_first(sets, kinds)
        owners, kinds = sets.owners[order], kinds[order]
        groups = np.cumsum((owners != np.roll(owners, 1)) | (kinds != np.roll(kinds, 1)))
        # Whole numbers that rise from group to group, so that one running maximum serves them all.
        heights = (groups << 32) + (sets.logits[order].clip(-100, 100) * 1e7).round().astype(np.int64)
        return sets.take(order[heights > np.append(-(1 << 32), np.maximum.accumulate(heights)[:-1])])

    def _best_of(self, sets: _Sets, is_exact: np.ndarray) -> _Sets:
        """Cheapest first, and none dearer than one that suffices. Marks who loses some to the limit."""
        sets = sets.take(_cheapest_first(sets))
        if not self._may_earn:
            suffices = self._suffices(sets)
            earlier = np.cumsum(suffices) - suffices
            sets = sets.take(earlier == earlier[np.searchsorted(sets.owners, sets.owners)])
        ranks = np.arange(len(sets.owners)) - np.searchsorted(sets.owners, sets.owners)
        if (ranks < MOST_SETS).all():
            return sets
        is_exact[sets.owners[ranks == MOST_SETS]] = False
        by_chance = np.empty_like(ranks)
        by_chance[np.lexsort([-sets.logits, sets.owners])] = ranks
        is_few = np.bincount(sets.owners)[sets.owners] <= MOST_SETS
        return sets.take(is_few | (np.minimum(ranks, by_chance) < MOST_SETS // 2))

    def _suffices(self, sets: _Sets) -> np.ndarray:
        return (chances_of(sets.logits) >= self._goal) & (sets.costs <= self._max_cost)


def _joined(parts: list[_Sets]) -> _Sets:
    return _Sets(*map(np.concatenate, zip(*parts, strict=True)))


def _cheapest_first(sets: _Sets, *within: np.ndarray) -> np.ndarray:
    """An order by owner; then by cost, size and falling chance."""
    keys = pl.DataFrame([sets.owners, *within, sets.costs, sets.sizes, -sets.logits.round(9)], orient="col")
    return keys.select(pl.arg_sort_by(keys.columns, maintain_order=True)).to_series().to_numpy()
