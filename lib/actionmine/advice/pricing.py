"""What a rule costs for one object, which steps trigger it, and what it is expected to earn."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl

from actionmine.advice.cover_kernel import SPOILS, TRIGGERS, cheapest_steps
from actionmine.base.errors import UserError
from actionmine.rules.batches import RuleBatch
from actionmine.tables.layout import Layout

FORBIDDEN = "rules with a change that --costs forbids"
TOO_DEAR = "rules above --max-cost"
MOST_CHANGES = 20  # in a rule whose steps are sought

_DECIMALS = 9  # so that 0.1 and 0.2 cost no more than 0.3


# In these three, terms are the layout's, and an attribute's term with no value stands for `*`.
class ChangeCost(NamedTuple):
    before: int
    after: int
    cost: float | None  # None for `never`


class Utility(NamedTuple):
    term: int
    worth: float


class MetaAction(NamedTuple):
    name: str
    cost: float
    changes: tuple[tuple[int, int], ...]


@dataclass(frozen=True, eq=False)
class Pricing:
    layout: Layout
    costs: tuple[ChangeCost, ...] = ()  # rising
    utilities: tuple[Utility, ...] = ()
    meta_actions: tuple[MetaAction, ...] = ()  # by name
    benefit: float | None = None
    max_cost: float | None = None
    worth: int | None = None  # the attribute that holds each object's own benefit; rules then have its mean

    @property
    def has_benefit(self) -> bool:
        return self.benefit is not None or self.worth is not None

    def allows(self, before: np.ndarray, after: np.ndarray) -> np.ndarray:
        """Term by term."""
        return self._change_costs(before.ravel(), after.ravel()).reshape(after.shape) < np.inf

    def price(self, rules: RuleBatch, tally: Counter[str], of_objects: bool = False) -> RuleBatch:
        """Add costs, steps and profits, and drop the rules that are forbidden or too dear.

        With `of_objects`, a from-term with no value is a missing cell, not one that is left open.
        """
        actions, before, after = rules.actions()
        change_costs = self._change_costs(before, after, of_objects)
        cost = np.zeros(len(rules))
        for place in actions.T:  # in one order whatever the padding, for equal floats on every runner
            cost += change_costs[place]
        passes = cost < np.inf
        tally[FORBIDDEN] += int((~passes).sum())
        columns = {}
        if self.meta_actions:
            step_costs, chosen = self._cheapest_steps(actions, before, after)
            cost += step_costs
            columns["steps"] = self.step_names(chosen, step_costs < np.inf)
        cost = np.where(cost < np.inf, cost.round(_DECIMALS) + 0.0, np.nan)
        if self.max_cost is not None:
            tally[TOO_DEAR] += int((passes & ~(cost <= self.max_cost)).sum())
            passes &= cost <= self.max_cost
        amounts = {"cost": cost}
        if self.has_benefit:
            rise, objects = ("effect", "reach") if rules.has("effect") else ("gain", "from_matches")
            benefit = rules.column("benefit") if self.benefit is None else self.benefit
            each = benefit * rules.column(rise) - cost
            amounts |= {"profit": each * rules.column(objects), "profit_per_object": each}
        for name, amount in amounts.items():
            columns[name] = pl.Series(amount.round(_DECIMALS) + 0.0, nan_to_null=True)
        return rules.with_columns(**columns)[passes]

    def notes(self, rules: RuleBatch) -> list[str]:
        """What a reader of these priced rules could overlook."""
        if self.meta_actions:
            lacking = rules.measures["steps"].null_count()
            return [f"No set of steps triggers {lacking:,} of them, so they have no cost."] * bool(lacking)
        if not self.costs:
            return []
        _, before, after = rules.actions()
        before, after = before[before != after], after[before != after]
        is_unlisted = np.isnan(self._listed(before, after)) & (self._change_costs(before, after) == 0)
        names = [
            self.layout.attributes[a].name for a in np.unique(self.layout.attribute_of[after[is_unlisted]])
        ]
        note = f"--costs does not list some changes of {', '.join(names)}, so they are free."
        return [note] * bool(names)

    def step_names(self, chosen: np.ndarray, has_steps: np.ndarray) -> pl.Series:
        """Rows of step numbers, padded with -1, as sorted lists of names."""
        names = pl.Series([None, *(step.name for step in self.meta_actions)], dtype=pl.String)
        lists = pl.concat_list([names.gather(place + 1) for place in np.sort(chosen, axis=1).T])
        return pl.select(pl.when(pl.Series(has_steps)).then(lists.list.drop_nulls())).to_series()

    def _any_value(self, terms: np.ndarray) -> np.ndarray:
        return self.layout.offsets[self.layout.attribute_of[terms]]

    def _change_costs(self, before: np.ndarray, after: np.ndarray, of_objects: bool = False) -> np.ndarray:
        """Infinite where forbidden. From an unknown value, a change costs the most that it could."""
        costs = self._known_costs(before, after)
        for place in np.flatnonzero((before == self._any_value(after)) & (before != after)):
            end = self.layout.offsets[self.layout.attribute_of[after[place]] + 1]
            others = np.setdiff1d(np.arange(before[place] + 1, end), after[place], assume_unique=True)
            known = self._known_costs(others, np.full_like(others, after[place]))
            if len(known) and not (of_objects and costs[place] == np.inf):
                costs[place] = known[known < np.inf].max() if known.min() < np.inf else np.inf
        return costs

    def _known_costs(self, before: np.ndarray, after: np.ndarray) -> np.ndarray:
        listed = self._listed(before, after)
        costs = np.where(np.isnan(listed), 0, listed) + self._worths[before] - self._worths[after]
        return np.where(before == after, 0, costs)

    def _listed(self, before: np.ndarray, after: np.ndarray) -> np.ndarray:
        """The cost on the most specific line, the dearer of two equally specific ones, or NaN."""
        keys, amounts = self._cost_table

        def line(source: np.ndarray, target: np.ndarray) -> np.ndarray:
            wanted = source.astype(np.int64) << 32 | target
            places = np.searchsorted(keys, wanted)
            return np.where(keys[places] == wanted, amounts[places], np.nan)

        star = self._any_value(after)
        costs = line(before, after)
        for general in (np.fmax(line(before, star), line(star, after)), line(star, star)):
            costs = np.where(np.isnan(costs), general, costs)
        return costs

    @cached_property
    def _cost_table(self) -> tuple[np.ndarray, np.ndarray]:
        keys = [line.before << 32 | line.after for line in self.costs]
        amounts = [np.inf if line.cost is None else line.cost for line in self.costs]
        return np.array([*keys, 2**63 - 1]), np.array([*amounts, np.nan])

    @cached_property
    def _worths(self) -> np.ndarray:
        worths = np.zeros(self.layout.term_count)
        for term, worth in self.utilities:
            worths[term] = worth
        return worths

    @cached_property
    def _allowed_steps(self) -> list[int]:
        """Those that cause no forbidden change."""
        return [
            number
            for number, step in enumerate(self.meta_actions)
            if self._change_costs(*np.array(step.changes).T).max() < np.inf
        ]

    def _cheapest_steps(
        self, actions: np.ndarray, before: np.ndarray, after: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        is_change = (before != after)[actions]
        most = int(is_change.sum(axis=1).max(initial=0))
        if most > MOST_CHANGES:
            raise UserError(
                f"--meta-actions: a rule has {most} changes, and the limit is {MOST_CHANGES}. "
                "Lower --max-length."
            )
        costs = np.array([step.cost for step in self.meta_actions], np.float64)
        tiny = len(actions) * len(costs) << most < 20_000
        return cheapest_steps(actions, is_change, self._effects(before, after), costs, most, tiny=tiny)

    def _effects(self, before: np.ndarray, after: np.ndarray) -> np.ndarray:
        """`[action, step]`. A step spoils an action if it could move its attribute to another value."""
        effects = np.zeros((len(after), len(self.meta_actions)), np.int8)
        star = self._any_value(after)
        value_counts = np.diff(self.layout.offsets)[self.layout.attribute_of[after]] - 1
        # Of two values, an open from-value can only be the other.
        before = np.where((before == star) & (value_counts == 2), 2 * star + 3 - after, before)
        for number in self._allowed_steps:
            effect = effects[:-1, number]
            for source, target in sorted(
                self.meta_actions[number].changes
            ):  # `*` first, so that values override it
                applies = ((before == source) | (star == source))[:-1]
                effect[applies] = np.where(after[:-1][applies] == target, TRIGGERS, SPOILS)
                might_apply = (before == star) & (star == self._any_value(np.array(target)))
                effect[(might_apply & (after != target))[:-1]] = SPOILS
        return effects
