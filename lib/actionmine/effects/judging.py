"""Whether a rule's effect is more than chance, and whether each of its terms earns its place."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from actionmine.effects.comparing import Study
from actionmine.effects.estimates import Estimate
from actionmine.effects.objects import Changes, TermPair

IMPOSSIBLE, INCOMPARABLE = "changes that reach nobody", "changes whose sides cannot be compared"
CHANCE, PASSENGER = "effects that could be chance", "rules with a term that adds nothing"

# How much larger a group's effect must be, since in a large table any small difference is significant.
_OVER_THE_REST, _OVER_ALL = 1.25, 1.1
WELL_MATCHED = 0.8  # for a group, where all together cannot be compared
_FEW_VALUES = 8

Conditions = tuple[int, ...]  # terms that stay as they are, rising


class Finding(NamedTuple):
    conditions: Conditions
    changes: Changes
    effect: float
    error: float
    shift: float  # see `Comparison.shift_for`


@dataclass(eq=False)
class Judge:
    study: Study
    groups: list[int]  # the attributes that may name a group
    effect_limits: np.ndarray  # the least z, by a rule's number of terms
    term_limits: np.ndarray
    tally: Counter[str] = field(default_factory=Counter)
    unmatched: dict[TermPair, int] = field(
        default_factory=dict
    )  # with the attribute that tells its sides apart

    def __post_init__(self) -> None:
        self.compare = lru_cache(256)(self.study.compare)

    def rules_for(self, changes: Changes) -> Iterator[Finding]:
        """The general rule if it holds, and one for each group that stands out."""
        # First what needs no new model. A group's rule may be stronger than the general one.
        if not self._all_add(changes, (), self.term_limits[len(changes)] - 1):
            self.tally[PASSENGER] += 1
            return
        yield from self.rule(changes, (), earns=True)
        if not self.compare(changes).is_empty:
            yield from self._group_rules(changes, (), set())

    def rule(self, changes: Changes, conditions: Conditions, earns: bool) -> Iterator[Finding]:
        """This one rule, if it holds. With `earns`, each of its terms must earn its place."""
        comparison, length = self.compare(changes), len(changes) + len(conditions)
        mask = self._mask(conditions)
        estimate = comparison.estimate(mask)
        if not estimate.reach:
            self.tally[IMPOSSIBLE] += 1
        elif not estimate.is_comparable:
            self.tally[INCOMPARABLE] += 1
            if length == 1 and not comparison.is_empty and (culprits := comparison.tell_apart()):
                self.unmatched[changes[0]] = culprits[0]
        elif not (estimate.z >= self.effect_limits[length] and estimate.effect > 0):
            self.tally[CHANCE] += 1
        elif earns and not self._earns(changes, conditions, self.term_limits[length]):
            self.tally[PASSENGER] += 1
        else:
            effect = estimate.steadied
            yield Finding(conditions, changes, effect, estimate.doubt, comparison.shift_for(effect, mask))

    def _group_rules(
        self, changes: Changes, conditions: Conditions, seen: set[Conditions]
    ) -> Iterator[Finding]:
        layout, length = self.study.layout, len(changes) + len(conditions) + 1
        if length >= len(self.term_limits):
            return
        comparison, mask, limit = self.compare(changes), self._mask(conditions), self.term_limits[length]
        whole, ranked = comparison.estimate(mask), []
        for attribute in sorted(set(self.groups) - set(layout.attribute_of[list(conditions)].tolist())):
            own, rest = comparison.by_value(attribute, mask)
            merits = _excess(own, rest) if whole.is_comparable else own.z
            passes = _stands_out(whole, own, rest, limit) & (own.z >= self.effect_limits[length])
            ranked += [(-merits[c], int(layout.offsets[attribute] + c)) for c in np.flatnonzero(passes) if c]
        leading: dict[int, int] = {}  # by attribute, its first term
        for _, term in sorted(ranked):
            attribute = int(layout.attribute_of[term])
            others = [other for owner, other in leading.items() if owner != attribute]
            if others and not whole.is_comparable:  # one attribute is enough to say who can be compared
                continue
            if any(self._excess_given(changes, conditions, term, other) < limit for other in others):
                continue
            leading.setdefault(attribute, term)
            if (narrower := tuple(sorted((*conditions, term)))) not in seen:
                seen.add(narrower)
                yield from self.rule(changes, narrower, earns=True)
                yield from self._group_rules(changes, narrower, seen)

    def _excess_given(self, changes: Changes, conditions: Conditions, term: int, other: int) -> float:
        """The z of a group's excess with `other`'s attribute held fixed, as it might stand in for that."""
        layout, objects = self.study.layout, self.study.sample.objects
        (attribute, code), (known, known_code) = layout.split(term), layout.split(other)
        strata = objects.codes[known]
        strata = strata if len(layout.attributes[known]) <= _FEW_VALUES else strata == known_code
        total = precision = 0.0
        for stratum in range(int(strata.max()) + 1):
            mask = (strata == stratum) & objects.having(layout, conditions)
            own, rest = self.compare(changes).by_value(attribute, mask)
            variance = own.error[code] ** 2 + rest.error[code] ** 2
            total += (own.effect[code] - rest.effect[code]) / variance
            precision += 1 / variance
        return total / np.sqrt(precision)

    def _earns(self, changes: Changes, conditions: Conditions, limit: float) -> bool:
        comparison = self.compare(changes)
        for term in conditions:
            attribute, code = self.study.layout.split(term)
            mask = self._mask(tuple(other for other in conditions if other != term))
            if not _stands_out(comparison.estimate(mask), *comparison.by_value(attribute, mask), limit)[code]:
                return False
        return self._all_add(changes, conditions, limit)

    def _all_add(self, changes: Changes, conditions: Conditions, limit: float) -> bool:
        return len(changes) == 1 or all(self._adds(change, changes, conditions, limit) for change in changes)

    def _adds(self, change: TermPair, changes: Changes, conditions: Conditions, limit: float) -> bool:
        """It has an effect where the other changes are made, or they cannot be made without it."""
        others = tuple(other for other in changes if other != change)
        alone = self.compare((change,)).estimate(self._mask((*conditions, *(after for _, after in others))))
        if alone.is_comparable and alone.z >= limit:
            return True
        partners = self.study.possible.partners
        if not any(change[0] in partners(after) or before in partners(change[1]) for before, after in others):
            return False
        return not self.compare(others).estimate(self._mask((*conditions, change[0]))).is_comparable

    def _mask(self, terms: Conditions) -> np.ndarray | None:
        return self.study.sample.objects.having(self.study.layout, terms) if terms else None


def _excess(own: Estimate, rest: Estimate) -> np.ndarray:
    return (own.effect - rest.effect) / np.hypot(own.cautious_error, rest.cautious_error)


def _stands_out(whole: Estimate, own: Estimate, rest: Estimate, limit: float) -> np.ndarray:
    """The group's effect is the larger, or only the group has its like on the to-side."""
    if not whole.is_comparable:
        return own.matched >= WELL_MATCHED
    is_larger = own.effect >= np.maximum(_OVER_THE_REST * rest.effect, _OVER_ALL * whole.effect)
    return own.is_comparable & (_excess(own, rest) >= limit) & is_larger
