"""Which rules with effects are open to which objects, and what each would do for them."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from actionmine.advice.mined_rules import MinedRules
from actionmine.advice.plans import Action, ranks_taken
from actionmine.effects.chances import expit
from actionmine.effects.findings import DECIMALS
from actionmine.effects.forecasts import Forecast
from actionmine.effects.objects import Objects
from actionmine.tables.layout import NO_TERM


def chances_of(logits: np.ndarray) -> np.ndarray:
    """To the digits that all machines agree on, and never certain."""
    return np.minimum(expit(logits).round(DECIMALS), 1 - 10**-DECIMALS)


def rise(now: np.ndarray, then: np.ndarray) -> np.ndarray:
    """From chances now, and logits then."""
    return (chances_of(then) - now).round(DECIMALS) + 0.0


class Offer(NamedTuple):
    """One set of new values, to the objects that some rule for it reaches."""

    terms: tuple[int, ...]  # the flexible ones, whether they change or stay
    owners: np.ndarray
    rules: np.ndarray  # by owner, the rule that speaks for it
    lifts: np.ndarray  # what its logit would gain


class Offers:
    def __init__(self, mined: MinedRules, forecast: Forecast) -> None:
        self.layout, self.pricing, self.forecast = mined.layout, mined.pricing, forecast
        self.rules = mined.batch.with_columns(rule=np.arange(1, len(mined) + 1))
        self.shifts = self.rules.column("shift")
        self._actions = list(map(_action, self.rules.before.tolist(), self.rules.after.tolist()))
        self.groups: dict[tuple[int, ...], list[int]] = {}  # rules by their flexible terms
        for number in sorted(range(len(mined)), key=self._breadth):
            terms = self.rules.after[number]
            key = tuple(terms[terms >= self.layout.first_flexible_term].tolist())
            self.groups.setdefault(key, []).append(number)

    def _breadth(self, number: int) -> tuple[int, int]:
        """Of two rules for the same values, the narrower knows more of an object that both reach."""
        conditions, changes = self._actions[number]
        return -len(conditions), sum(not self.layout.split(before)[1] for before, _ in changes)

    def to_all(self, objects: Objects) -> Iterator[Offer]:
        for terms, numbers in self.groups.items():
            ranks = ranks_taken([self._actions[n] for n in numbers], objects, self.forecast.possible)
            owners = np.flatnonzero(ranks < len(numbers))
            if len(owners):
                yield self._offer(terms, objects, owners, np.array(numbers, np.int32)[ranks[owners]])

    def of_plan(self, objects: Objects) -> Iterator[Offer]:
        """Each object gets only the first rule that reaches it."""
        ranks = ranks_taken(self._actions, objects, self.forecast.possible)
        for terms, numbers in self.groups.items():
            owners = np.flatnonzero(np.isin(ranks, numbers))
            yield self._offer(terms, objects, owners, ranks[owners])

    def _offer(
        self, terms: tuple[int, ...], objects: Objects, owners: np.ndarray, rules: np.ndarray
    ) -> Offer:
        return Offer(
            terms, owners, rules, self.lifts(objects.take(owners, self.forecast.needs(terms)), terms, rules)
        )

    def lifts(self, objects: Objects, terms: tuple[int, ...], rules: np.ndarray) -> np.ndarray:
        return self.forecast.lift(objects, terms) + self.shifts[rules]

    def profits(
        self, objects: Objects, owners: np.ndarray, effects: np.ndarray, costs: np.ndarray
    ) -> dict[str, np.ndarray]:
        """Nothing, without a benefit."""
        if not (self.pricing and self.pricing.has_benefit):
            return {}
        worth = self.pricing.worth
        benefits = np.float64(self.pricing.benefit) if worth is None else objects.numbers[worth][owners]
        return {"profit": (benefits * effects - costs).round(DECIMALS) + 0.0}


def _action(before: list[int], after: list[int]) -> Action:
    pairs = [pair for pair in zip(before, after, strict=True) if pair[1] != NO_TERM]
    return Action(tuple(old for old, new in pairs if old == new), tuple(p for p in pairs if p[0] != p[1]))
