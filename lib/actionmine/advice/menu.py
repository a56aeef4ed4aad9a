"""What a plan chooses from: changes with their worth for each object, and the groups that may get them."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from actionmine.effects.chances import expit
from actionmine.effects.comparing import Study
from actionmine.effects.judging import Conditions
from actionmine.effects.objects import Changes

_ROWS = 8000  # the model's effects are smooth, so these few rank the choices as all would
_VALUES_EACH, _LEAST_ROWS = 40, 5
_CHANGES, _COMBINED, _GROUPS = 100, 14, 60
_NARROW_GROUPS = 300


@dataclass(frozen=True)
class Stakes:
    """What is asked of a plan."""

    flexible: Sequence[int]
    groups: Sequence[int]
    actions: int
    max_changes: int
    max_length: int
    costs: Callable[[list[Changes]], np.ndarray]  # for one object; NaN where they cannot be had
    worths: np.ndarray | None  # of converting each row of the sample; None to count conversions
    budget: float | None


class Menu:
    """`reached`, `values` and `members` are by row of a subsample, and `values` are weighted."""

    def __init__(self, study: Study, stakes: Stakes) -> None:
        self._study, self._stakes = study, stakes
        self._rows, weights = study.sample.thinned(np.arange(study.sample.objects.count), _ROWS)
        self.weights = weights.astype(np.float32)
        self._objects = study.sample.objects.take(self._rows)
        self._chances = expit(study.logits[self._rows])
        self._lifts: dict[tuple[int, ...], np.ndarray] = {}
        self.changes: list[Changes] = []
        self.costs = np.zeros(0)
        self.reached, self.values = np.zeros((2, 0, len(self._rows)), np.float32)
        self.has_hope = False  # something helps, whatever it costs
        self._add(list(self._single_changes()))
        leading = self.changes[:_COMBINED]
        for count in range(2, stakes.max_changes + 1):
            sets = (tuple(sorted(sum(some, ()))) for some in itertools.combinations(leading, count))
            self._add([c for c in sets if len({study.layout.attribute_of[after] for _, after in c}) == count])
        self.groups = self._groups()
        self.members = np.array(
            [self._objects.having(study.layout, group) for group in self.groups], np.float32
        )

    def _common_terms(self, attribute: int) -> list[tuple[float, int]]:
        sample, start = self._study.sample, int(self._study.layout.offsets[attribute])
        sizes = np.bincount(sample.objects.codes[attribute], sample.weights)
        codes = 1 + np.argsort(-sizes[1:], kind="stable")[:_VALUES_EACH]
        return [(sizes[code], start + code) for code in codes.tolist() if sizes[code] >= _LEAST_ROWS]

    def _single_changes(self) -> Iterator[Changes]:
        layout = self._study.layout
        for attribute in sorted(self._study.model.attributes.intersection(self._stakes.flexible)):
            terms, codes = [term for _, term in self._common_terms(attribute)], self._objects.codes[attribute]
            unstated = int(layout.offsets[attribute])
            for after in terms:
                helps = np.bincount(codes, self.lift((after,)) > 0, len(layout.attributes[attribute]) + 1)
                befores = [term for term in terms if term != after and helps[term - unstated]]
                yield from (((before, after),) for before in [*befores, *[unstated] * (len(befores) > 1)])

    def lift(self, after: tuple[int, ...]) -> np.ndarray:
        """By row: the model's effect of these terms."""
        if after not in self._lifts:
            lifts = expit(self._study.logits_given(self._rows, after)) - self._chances
            self._lifts[after] = np.where(np.abs(lifts) > 1e-9, lifts, 0).astype(np.float32)
        return self._lifts[after]

    def _add(self, offered: list[Changes]) -> None:
        """Keeps those that could do the most good."""
        worths = self._stakes.worths
        scored = []
        for changes, cost in zip(offered, self._stakes.costs(offered), strict=True):
            reached = self._study.possible.reached(self._objects, changes)
            lifts = self.lift(tuple(after for _, after in changes)) * reached
            self.has_hope |= bool((lifts > 0).any())
            values = self.weights * (lifts if worths is None else lifts * worths[self._rows] - cost * reached)
            if not np.isnan(cost) and (good := float(np.maximum(values, 0).sum())) > 0:
                scored.append((-good, changes, cost, reached, values))
            if len(scored) > 2 * _CHANGES:
                scored = sorted(scored, key=lambda entry: entry[:2])[:_CHANGES]
        if scored:
            _, sets, costs, masks, worth = zip(
                *sorted(scored, key=lambda entry: entry[:2])[:_CHANGES], strict=True
            )
            self.changes += sets
            self.costs = np.append(self.costs, costs)
            self.reached = np.vstack([self.reached, *masks], dtype=np.float32)
            self.values = np.vstack([self.values, *worth], dtype=np.float32)

    def _groups(self) -> list[Conditions]:
        stakes, layout = self._stakes, self._study.layout
        matter = self._study.model.attributes
        # Any group is a way to stay within a budget, and one that the model ignores may differ in worth.
        useful = [
            a for a in stakes.groups if a in matter or stakes.budget is not None or stakes.worths is not None
        ]
        sized = sorted((-size, term) for attribute in useful for size, term in self._common_terms(attribute))
        terms = [term for _, term in sized[:_GROUPS]]
        groups: list[Conditions] = [(), *((term,) for term in terms)]
        if stakes.budget is not None:
            pairs = (tuple(sorted(pair)) for pair in itertools.combinations(terms, 2))
            groups += [p for p in pairs if layout.attribute_of[p[0]] != layout.attribute_of[p[1]]][
                :_NARROW_GROUPS
            ]
        return groups
