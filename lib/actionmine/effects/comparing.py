"""The effect of changes on the objects that they reach, by augmented inverse probability weighting.

One model predicts how the reached objects would fare with the new values. A second weights the objects that
have those values already until they resemble the reached ones, and their residuals correct the first.
The result is right if either model is.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
import xxhash

from actionmine.effects.chances import ChanceModel, expit
from actionmine.effects.estimates import Estimate, Moments, estimate_from, moments_of
from actionmine.effects.fitting import fit_chance
from actionmine.effects.objects import Changes
from actionmine.effects.possible import Possible
from actionmine.effects.sampling import Sample

_OUTCOME_EFFORT, _LIKENESS_EFFORT = 6e8, 2e7
_LIKENESS_ROWS = 4000  # of each side
# A shape in two numbers is only approached, so this share of what adjusting removed counts as an error.
_LEFT_OVER = 0.06
_TINY = 1e-12


class Study:
    """A sample, with the attributes that are held fixed and a model of the wanted class."""

    def __init__(
        self, sample: Sample, attributes: Sequence[int], possible: Possible, seen: np.ndarray | None = None
    ) -> None:
        """With `seen`, the model learns from only that share of each row's copies."""
        self.sample, self.attributes, self.possible, self.layout = sample, attributes, possible, sample.layout
        self.seen = np.ones(sample.objects.count) if seen is None else seen
        self.likenesses: dict[tuple[int, ...], ChanceModel] = {}
        # As in a case-control study, sampling the classes at two rates only shifts the log-odds.
        self.case_weights = self.seen * sample.weights / sample.rates[sample.wanted.astype(int)]
        self.case_shift = float(np.log(sample.rates[1] / sample.rates[0]))
        rows = np.flatnonzero(self.seen)
        objects, outcomes = sample.objects.take(rows, attributes), sample.wanted[rows]
        fitted = fit_chance(self.layout, objects, outcomes, self.case_weights[rows], _OUTCOME_EFFORT)
        self.model = replace(fitted, intercept=fitted.intercept + self.case_shift)
        self.logits = self.model.logits(sample.objects)

    def seeing(self, seen: np.ndarray) -> "Study":
        """The second models are not fitted to the classes, so both studies share them."""
        study = Study(self.sample, self.attributes, self.possible, seen)
        study.likenesses = self.likenesses
        return study

    def logits_given(self, rows: np.ndarray, terms: Sequence[int]) -> np.ndarray:
        changed = self.layout.attribute_of[list(terms)].tolist()
        objects = self.sample.objects.take(rows, self.model.needs(changed))
        return self.logits[rows] + self.model.lift(objects, self.layout, terms, self.sample.typical)

    def compare(self, changes: Changes) -> "Comparison":
        after = [term for _, term in changes]
        objects = self.sample.objects
        return Comparison(
            self, self.possible.reached(objects, changes), objects.having(self.layout, after), after
        )


class Comparison:
    """Reached rows beside rows that have the terms `after`. Any group of them is then quick to estimate."""

    def __init__(self, study: Study, reached: np.ndarray, arrived: np.ndarray, after: Sequence[int]) -> None:
        self._study, self._after = study, after
        self.reached, self._arrived = np.flatnonzero(reached), np.flatnonzero(arrived)

    @property
    def is_empty(self) -> bool:
        return not (len(self.reached) and len(self._arrived))

    @cached_property
    def _likeness(self) -> ChanceModel:
        """The odds that a row is among the reached ones."""
        key = (xxhash.xxh3_64_intdigest(self.reached.data), xxhash.xxh3_64_intdigest(self._arrived.data))
        if key not in self._study.likenesses:
            self._study.likenesses[key] = self._fit_likeness()
        return self._study.likenesses[key]

    def _fit_likeness(self) -> ChanceModel:
        study, sample = self._study, self._study.sample
        changed = set(study.layout.attribute_of[list(self._after)].tolist())
        others = [attribute for attribute in study.attributes if attribute not in changed]
        (old, old_weights), (new, new_weights) = (
            _heaviest(sample, self.reached),
            _heaviest(sample, self._arrived),
        )
        objects = sample.objects.take(np.append(old, new), others)
        outcomes, weights = np.repeat([1.0, 0.0], [len(old), len(new)]), np.append(old_weights, new_weights)
        # Shapes in numbers are sought afresh, or both models would make the same errors.
        suspects = [
            product
            for product in study.model.products
            if all(factor.code >= 0 and factor.attribute not in changed for factor in product)
        ]
        model = fit_chance(study.layout, objects, outcomes, weights, _LIKENESS_EFFORT, suspects)
        odds = sample.weights[self.reached].sum() / sample.weights[self._arrived].sum()
        return replace(
            model, intercept=model.intercept + np.log(odds * new_weights.sum() / old_weights.sum())
        )

    @cached_property
    def _sides(self) -> tuple[Moments, Moments]:
        study, sample = self._study, self._study.sample
        reached, arrived = self.reached, self._arrived
        if self.is_empty:
            return Moments(reached[:0], np.zeros((9, 0))), Moments(arrived[:0], np.zeros((9, 0)))
        model = self._likeness
        objects = sample.objects.take(arrived, model.attributes)
        sizes = sample.weights[reached].sum(), sample.weights[arrived].sum()
        # No row may stand for too many. The first model speaks for whom that leaves unmatched.
        most = max(20.0, sizes[1] / 50) * sizes[0] / sizes[1]
        odds = np.minimum(np.exp(model.logits(objects).clip(-30, 30)), most)
        now, then = expit(study.logits[reached]), expit(study.logits_given(reached, self._after))
        there = expit(study.logits_given(arrived, self._after))
        lift = sample.weights[reached] @ (then - now) / sizes[0]
        share = sizes[1] / sum(sizes)  # without an effect, both sides would have their pooled chance
        return (
            moments_of(
                sample, reached, 1.0, then - sample.wanted[reached], now + share * (then - now), then - now
            ),
            moments_of(
                sample, arrived, odds, sample.wanted[arrived] - there, there - (1 - share) * lift, there
            ),
        )

    @cached_property
    def _left_over(self) -> float:
        products = () if self.is_empty else self._likeness.products
        return _LEFT_OVER * any(sum(factor.code < 0 for factor in product) > 1 for product in products)

    def estimate(self, mask: np.ndarray | None = None) -> Estimate:
        """For the sample's rows that `mask` keeps, or for that share of each."""
        reached, arrived = (side.sums(mask) for side in self._sides)
        return estimate_from(reached, arrived, self._left_over)

    def by_value(self, attribute: int, mask: np.ndarray | None) -> tuple[Estimate, Estimate]:
        """By code: the estimate for the rows with that value, and for the rest."""
        codes, count = (
            self._study.sample.objects.codes[attribute],
            len(self._study.layout.attributes[attribute]),
        )
        sums = [side.sums_by(codes, count + 1, mask) for side in self._sides]
        others = [own.sum(axis=1, keepdims=True) - own for own in sums]
        return estimate_from(sums[0], sums[1], self._left_over), estimate_from(
            others[0], others[1], self._left_over
        )

    def tell_apart(self) -> list[int]:
        """The attributes that most distinguish the two sides."""
        model = self._likeness
        objects = self._study.sample.objects.take(np.append(self.reached, self._arrived), model.attributes)
        spreads = {
            attribute: model.part(objects, [attribute]).std() for attribute in sorted(model.attributes)
        }
        return sorted(spreads, key=lambda attribute: -spreads[attribute])

    def shift_for(self, effect: float, mask: np.ndarray | None) -> float:
        """What to add to the first model's logits after the change, so that its mean effect is `effect`."""
        rows = self.reached if mask is None else self.reached[mask[self.reached]]
        rows, weights = self._study.sample.thinned(rows, _LIKENESS_ROWS)
        weights = weights / weights.sum()
        logits, shift = self._study.logits_given(rows, self._after), 0.0
        wanted = weights @ expit(self._study.logits[rows]) + effect
        for _ in range(5):
            chances = expit(logits + shift)
            slope = max(weights @ (chances * (1 - chances)), _TINY)
            shift += min(1.0, max(-1.0, (wanted - weights @ chances) / slope))
        return shift


def _heaviest(sample: Sample, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A priority sample of `rows`, with weights that count independent observations."""
    rows, weights = sample.thinned(rows, _LIKENESS_ROWS)
    spreads = weights * (1 + weights - sample.copies[rows])
    return rows, weights * weights.sum() / spreads.sum()
