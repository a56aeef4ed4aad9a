"""Chooses a plan greedily by the model's effects, from those actions whose effect the data shows."""

from collections import Counter
from collections.abc import Callable
from functools import cache

import numpy as np

from actionmine.advice.menu import Menu, Stakes
from actionmine.advice.plans import Action, ranks_taken
from actionmine.effects.comparing import Study
from actionmine.effects.judging import CHANCE, INCOMPARABLE, WELL_MATCHED

OVER_BUDGET, UNPROFITABLE = "actions over --budget", "actions that are forbidden or earn nothing"

_LEAST_GAIN = 0.015  # of the plan's worth: a smaller gain is not worth another line
_PER_TERM = 0.97  # of two nearly equal choices, the simpler wins
_VISIBLE_Z = 1.5  # that an action is expected to have among its own takers
_MOST_TRIALS = 60

Choice = tuple[int, int]  # places in the menu's changes and groups


class Chooser:
    def __init__(
        self, study: Study, stakes: Stakes, limits: np.ndarray, admits: Callable[[Action], bool]
    ) -> None:
        """`limits` are the least z by a rule's number of terms, and `admits` applies thresholds on counts."""
        self._study, self._stakes, self._limits, self._admits = study, stakes, limits, admits
        self._menu = menu = Menu(study, stakes)
        self._compare = cache(study.compare)
        self._noise = cache(self._noise_of)
        self.tally: Counter[str] = Counter({UNPROFITABLE: menu.has_hope and not menu.changes, CHANCE: 1})
        changes, terms = np.array([len(c) for c in menu.changes]), np.array([len(g) for g in menu.groups])
        stated = np.array([sum(old not in study.layout.offsets for old, _ in c) for c in menu.changes])
        lengths = changes[:, None] + terms
        self._appeal = _PER_TERM ** (lengths - stated[:, None] / 10) * (lengths <= stakes.max_length)

    def plan(self) -> list[Action]:
        plans = [self._grown(per_cost=False)]
        if self._stakes.budget is not None:  # the best buy may leave room for more than the largest
            plans.append(self._grown(per_cost=True))
        best = max(plans, key=lambda plan: self._outcome(plan)[1].sum())
        return [self._action(choice) for choice in self._largest_first(best)]

    def _action(self, choice: Choice) -> Action:
        return Action(self._menu.groups[choice[1]], self._menu.changes[choice[0]])

    def _outcome(self, plan: list[Choice]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """By row: the rank that it takes, its value and its cost."""
        menu = self._menu
        ranks = np.full(len(menu.weights), len(plan))
        values, costs = np.zeros((2, len(ranks)), np.float32)
        for rank, (change, group) in reversed(list(enumerate(plan))):
            rows = menu.reached[change] * menu.members[group] > 0
            ranks[rows], values[rows] = rank, menu.values[change, rows]
            costs[rows] = menu.costs[change] * menu.weights[rows]
        return ranks, values, costs

    def _grown(self, per_cost: bool) -> list[Choice]:
        """Once the plan is full, a new action may still push out the one that adds least."""
        plan: list[Choice] = []
        for _ in range(2 * self._stakes.actions + 2 if self._menu.changes else 0):
            if (better := self._with_one_more(plan, per_cost)) is None:
                break
            if self._outcome(better)[1].sum() <= self._outcome(plan)[1].sum() * (1 + _LEAST_GAIN / 2):
                break
            plan = better
        return plan

    def _with_one_more(self, plan: list[Choice], per_cost: bool) -> list[Choice] | None:
        menu, budget = self._menu, self._stakes.budget
        ranks, values, costs = self._outcome(plan)
        # [place, change, group]. An action in a place takes the rows of that rank and later ones.
        gains, extras = np.zeros((2, len(plan) + 1, len(menu.changes), len(menu.groups)))
        for rank in range(len(plan) + 1):
            rows = np.flatnonzero(ranks == rank)
            reached, members = menu.reached.take(rows, axis=1), menu.members.take(rows, axis=1).T
            gains[: rank + 1] += (menu.values.take(rows, axis=1) - reached * values[rows]) @ members
            if budget is not None:
                extras[: rank + 1] += (
                    reached * (np.outer(menu.costs, menu.weights[rows]) - costs[rows])
                ) @ members
        is_worthwhile = gains > max(_LEAST_GAIN * values.sum(), 1e-6)
        merits = gains * self._appeal * is_worthwhile * (1 + 1e-4 * np.arange(len(gains)))[:, None, None]
        if budget is not None:
            fits = costs.sum() + extras <= 1.1 * budget  # only roughly known on these rows
            self.tally[OVER_BUDGET] += int((is_worthwhile & ~fits).sum())
            merits *= (
                fits / (np.maximum(extras, 0) + budget / self._stakes.actions + 1e-9) if per_cost else fits
            )
        for _ in range(_MOST_TRIALS):
            place, change, group = map(int, np.unravel_index(merits.argmax(), merits.shape))
            if merits[place, change, group] <= 0:
                break
            longer = [*plan[:place], (change, group), *plan[place:]]
            if not self._is_affordable(longer):
                merits[place, change, group] = 0
            elif self._noise(self._action((change, group))) == np.inf:
                self._rule_out(change, merits)
            elif self._is_visible(better := self._without_idle(longer)):
                return better
            else:
                merits[place, change, group] = 0
        return None

    def _rule_out(self, change: int, merits: np.ndarray) -> None:
        """Tests the change for every group at once, so that it is not tried again for each."""
        for group in np.flatnonzero(merits[:, change].any(axis=0)).tolist():
            if self._noise(self._action((change, group))) == np.inf:
                merits[:, change, group] = self._appeal[change, group] = 0

    def _noise_of(self, action: Action) -> float:
        """The error that its effect would have for one taker; infinite if the data shows no effect."""
        study, (conditions, changes) = self._study, action
        comparison, members = self._compare(changes), study.sample.objects.having(study.layout, conditions)
        own, whole = comparison.estimate(members * study.seen), comparison.estimate(study.seen)
        if not (own.is_comparable if whole.is_comparable else own.matched >= WELL_MATCHED):
            self.tally[INCOMPARABLE] += not conditions
            return np.inf
        holds = own.z >= self._limits[len(changes) + len(conditions)] or whole.z >= self._limits[len(changes)]
        if len(changes) > 1:
            holds &= all(self._noise(Action(conditions, (change,))) < np.inf for change in changes)
        if not (holds and own.steadied > 0 and self._admits(action)):
            return np.inf
        if self._limits[1] == -np.inf:
            return 0
        return float(own.error * np.sqrt(own.reach))

    def _is_visible(self, plan: list[Choice]) -> bool:
        """Each action does enough for its own takers to be told from nothing."""
        menu, ranks = self._menu, self._outcome(plan)[0]
        for rank, choice in enumerate(plan):
            weights = menu.weights * (ranks == rank)
            converted = weights @ menu.lift(tuple(self._action(choice).after))
            if converted < _VISIBLE_Z * self._noise(self._action(choice)) * np.sqrt(weights.sum()):
                return False
        return True

    def _is_affordable(self, plan: list[Choice]) -> bool:
        if self._stakes.budget is None:
            return True
        sample = self._study.sample
        ranks = ranks_taken([self._action(choice) for choice in plan], sample.objects, self._study.possible)
        costs = np.append(self._menu.costs[[change for change, _ in plan]], 0)
        is_within = costs[ranks] @ sample.weights <= self._stakes.budget * (1 if sample.is_whole else 0.98)
        self.tally[OVER_BUDGET] += not is_within
        return bool(is_within)

    def _without_idle(self, plan: list[Choice]) -> list[Choice]:
        while len(plan) > 1:
            shorter = [[*plan[:place], *plan[place + 1 :]] for place in range(len(plan))]
            totals = [
                self._outcome(each)[1].sum() if self._is_affordable(each) else -np.inf for each in shorter
            ]
            is_needed = max(totals) < self._outcome(plan)[1].sum() * (1 - _LEAST_GAIN / 2)
            if is_needed and len(plan) <= self._stakes.actions:
                break
            plan = shorter[int(np.argmax(totals))] if max(totals) > -np.inf else plan[:-1]
        return plan

    def _largest_first(self, plan: list[Choice]) -> list[Choice]:
        """As far as that costs next to nothing."""
        least = self._outcome(plan)[1].sum() * (1 - _LEAST_GAIN / 2)
        for place in [*range(len(plan) - 1)] * len(plan):
            ranks, values, _ = self._outcome(plan)
            swapped = [*plan[:place], plan[place + 1], plan[place], *plan[place + 2 :]]
            if (
                values[ranks == place + 1].sum() > values[ranks == place].sum()
                and self._outcome(swapped)[1].sum() >= least
                and self._is_visible(swapped)
                and self._is_affordable(swapped)
            ):
                plan = swapped
        return plan
