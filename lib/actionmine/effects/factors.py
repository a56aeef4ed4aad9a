"""The factors that a model may be built from, and which of their products look worth a closer test."""

import itertools
from collections.abc import Iterator, Sequence

import numpy as np

from actionmine.effects.boxes import worst_boxes
from actionmine.effects.chances import BAND, RAMP, Factor, Product
from actionmine.effects.objects import Objects

RIDGE = 1.0  # added to a score's variance, so that two lucky rows don't make a factor

_LEAST_ROWS = 5
_VALUES_EACH = 40  # of one attribute; the model's tables take care of the rest
_BOXED_NUMBERS, _BOXES, _PAIRED = 5, 20, 10
_FAR = float(np.finfo(np.float64).max)
_LEVELS = 128  # the places at which a number can have a threshold
# Ramps, by the quantiles where they start and end: a line, its bends, and steps.
_RAMPS = (
    (0, 1),
    (0, 0.125),
    (0, 0.25),
    (0, 0.5),
    (0.75, 1),
    (0.875, 1),
    (0.25, 0.25),
    (0.5, 0.5),
    (0.75, 0.75),
)


class Pool:
    """At most `size` factors, with their values. Of more, those most related to the residuals are kept."""

    def __init__(self, objects: Objects, weights: np.ndarray, residuals: np.ndarray, size: int) -> None:
        self._weights = (weights / weights.sum()).astype(np.float32)
        self._objects = objects
        self._levels: dict[int, tuple[np.ndarray, np.ndarray]] = {}
        scored = [pair for a in objects.codes for pair in self._scored_factors(a, weights, residuals)]
        self.offered = len(scored)
        self.factors = [factor for _, factor in sorted(scored, key=lambda pair: -pair[0])[:size]]
        self.attributes = np.array([factor.attribute for factor in self.factors])
        self.values = np.empty((len(self.factors), objects.count), np.float32)
        for row, factor in zip(self.values, self.factors, strict=True):
            row[:] = factor.of(objects)
        self._centred = self._centre(self.values)
        self._squares = np.square(self._centred)

    def _scored_factors(
        self, attribute: int, weights: np.ndarray, residuals: np.ndarray
    ) -> Iterator[tuple[float, Factor]]:
        codes, total = self._objects.codes[attribute].astype(np.intp), weights.sum()
        sizes = np.bincount(codes, weights)
        scores = np.bincount(codes, residuals) ** 2 / (sizes * (1 - sizes / total) + 4 * RIDGE)
        usable = np.flatnonzero((sizes >= _LEAST_ROWS) & (sizes <= total - _LEAST_ROWS))
        if np.count_nonzero(sizes) == 2:  # one implies the other
            usable = usable[np.argsort(sizes[usable], kind="stable")[:1]]
        if attribute in self._objects.numbers:
            usable = usable[usable == 0]
            yield from ((scores.sum() / (1 + n), ramp) for n, ramp in enumerate(self._ramps(attribute)))
        for code in usable[np.argsort(-scores[usable], kind="stable")[:_VALUES_EACH]].tolist():
            yield scores[code], Factor(attribute, code)

    def _ramps(self, attribute: int) -> Iterator[Factor]:
        numbers = self._objects.numbers[attribute]
        rising = np.sort(numbers[:: 1 + len(numbers) // 4096])
        rising = rising[np.isfinite(rising)]
        if len(rising):
            knots = rising[(np.linspace(0.002, 0.998, _LEVELS + 1) * len(rising)).astype(int)]
            distinct = np.unique(knots)
            self._levels[attribute] = distinct, np.searchsorted(distinct, numbers)
            ends = dict.fromkeys(tuple(float(knots[int(q * _LEVELS)]) for q in ramp) for ramp in _RAMPS)
            yield from (Factor(attribute, RAMP, low, high) for low, high in ends)

    def _centre(self, values: np.ndarray) -> np.ndarray:
        return values - (values @ self._weights)[:, None]

    def best_factors(self, slopes: np.ndarray, curvatures: np.ndarray, count: int) -> list[Product]:
        """With the best threshold of each number. The arguments are the log-likelihood's, row by row."""
        scores = (self._centred @ slopes) ** 2 / (self._squares @ curvatures + RIDGE)
        chosen = [self.factors[place] for place in np.argsort(-scores, kind="stable")[:count]]
        steps = [self._best_step(attribute, slopes, curvatures) for attribute in self._levels]
        return [(factor,) for factor in chosen + [step for _, step in sorted(steps)[-count // 4 :]]]

    def best_products(
        self,
        parents: Sequence[Product],
        parent_values: np.ndarray,
        slopes: np.ndarray,
        curvatures: np.ndarray,
        count: int,
        least: float,
    ) -> list[Product]:
        """Products of a factor with another factor, or with one of the `parents`."""
        left: list[Product] = [*((factor,) for factor in self.factors), *parents]
        centred = self._centre(parent_values)
        sloped, curved = self._centred * slopes, self._squares * curvatures
        sums = np.vstack([self._centred @ sloped.T, centred @ sloped.T])
        variances = np.vstack([self._squares @ curved.T, np.square(centred) @ curved.T])
        scores, size = sums**2 / (variances + RIDGE / 4), len(self.factors)
        scores[:size] *= self.attributes[:, None] < self.attributes
        for row, parent in zip(scores[size:], parents, strict=True):
            for factor in parent:
                row[self.attributes == factor.attribute] = 0
        promising = np.flatnonzero(scores > least)
        found: list[Product] = []
        for rank, place in enumerate(promising[np.argsort(-scores.flat[promising], kind="stable")[:count]]):
            product = tuple(sorted((*left[place // size], self.factors[place % size])))
            # With its parts, since the product alone would stand for only one of its corners.
            found += [product, *(_without(product, factor) for factor in product)]
            if rank < 4:
                found += self._with_better_thresholds(product, slopes, curvatures)
        return found

    def best_boxes(self, slopes: np.ndarray, curvatures: np.ndarray, bar: float) -> Iterator[Product]:
        """Ranges of one number, or of two, for shapes that no few ramps and steps can follow."""
        numbers = [a for a in dict.fromkeys(self.attributes.tolist()) if a in self._levels][:_BOXED_NUMBERS]
        for attributes in [*((a,) for a in numbers), *itertools.combinations(sorted(numbers), 2)]:
            stride = len(attributes)  # two numbers have a coarser grid
            edges = [np.r_[-_FAR, self._levels[a][0][stride - 1 :: stride], _FAR] for a in attributes]
            shape = (len(edges[0]) - 1, len(edges[1]) - 1 if stride > 1 else 1)
            cells = self._levels[attributes[0]][1]
            if stride > 1:
                cells = cells // stride * shape[1] + self._levels[attributes[1]][1] // stride
            sums, sizes = (
                np.bincount(cells, v, shape[0] * shape[1]).reshape(shape) for v in (slopes, curvatures)
            )
            for spans in worst_boxes(sums, sizes, bar, _BOXES):
                bands = zip(attributes, edges, spans, strict=False)
                yield tuple(Factor(a, BAND, float(at[low]), float(at[high])) for a, at, (low, high) in bands)

    def pairs(self) -> tuple[list[Product], np.ndarray]:
        """Of the leading attributes, with their values: parents for three that act only all together."""
        _, firsts = np.unique(self.attributes, return_index=True)
        places = list(itertools.combinations(np.sort(firsts)[:_PAIRED], 2))
        products = [tuple(sorted(self.factors[place] for place in pair)) for pair in places]
        values = np.array(
            [self._centred[first] * self._centred[second] for first, second in places], np.float32
        )
        return products, values.reshape(len(places), self._objects.count)

    def _with_better_thresholds(
        self, product: Product, slopes: np.ndarray, curvatures: np.ndarray
    ) -> Iterator[Product]:
        for factor in product:
            if factor.code == RAMP:
                rest = _without(product, factor)
                values = np.prod([other.of(self._objects) for other in rest], axis=0)
                values = values - values @ self._weights
                _, step = self._best_step(factor.attribute, slopes * values, curvatures * values**2)
                yield from (tuple(sorted((*rest, step))), (step,))

    def _best_step(self, attribute: int, slopes: np.ndarray, curvatures: np.ndarray) -> tuple[float, Factor]:
        knots, levels = self._levels[attribute]
        sums, sizes = (np.cumsum(np.bincount(levels, v, len(knots) + 1)) for v in (slopes, curvatures))
        shares = sizes[:-1] / max(sizes[-1], 1e-9)
        scores = (sums[:-1] - shares * sums[-1]) ** 2 / (sizes[:-1] * (1 - shares) + RIDGE)
        knot = float(knots[scores.argmax()])
        return scores.max(), Factor(attribute, RAMP, knot, knot)


def _without(product: Product, factor: Factor) -> Product:
    return tuple(other for other in product if other != factor)
