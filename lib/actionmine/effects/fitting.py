"""Fits a ChanceModel by forward selection, in the manner of Friedman's MARS.

A product enters only when its score beats what the best of so many candidates would get by luck. So a model
has few weights for its rows, finds thresholds and interactions, and takes milliseconds. Attributes of several
values also get a table of shrunken effects, for differences that are many and small.
"""

import itertools
import math
from collections.abc import Sequence

import numpy as np

from actionmine.effects.chances import BAND, ChanceModel, Product, expit, product_of
from actionmine.effects.factors import RIDGE, Pool
from actionmine.effects.objects import Objects
from actionmine.tables.layout import Layout

_ROUNDS, _MOST_PRODUCTS, _MOST_FACTORS = 10, 120, 3
_SHORTLIST = 64
_BOX_BAR = 24.0
_PENALTY = 0.02  # on squared weights: keeps them finite where the rows can be told apart perfectly
_MANY_VALUES = 12


def fit_chance(
    layout: Layout,
    objects: Objects,
    outcomes: np.ndarray,
    weights: np.ndarray,
    effort: float,
    suspects: Sequence[Product] = (),
) -> ChanceModel:
    """`outcomes` are 0 or 1. `effort` bounds the multiplications in one scan of all pairs of factors.

    `suspects` are products that matter elsewhere, so they enter as easily as single factors.
    """
    fit = _Fit(layout, objects, outcomes, weights)
    pool = Pool(objects, weights, fit.derivatives()[0], max(32, int(math.sqrt(effort / objects.count))))
    alone = max(4.0, 2 * math.log(pool.offered + 1) - 2)
    together = 4 * math.log(len(pool.factors) + 1) + 1
    values = {a: len(layout.attributes[a]) for a in objects.codes if a not in objects.numbers}
    many = [attribute for attribute, count in values.items() if count > _MANY_VALUES]
    fit.adjust_tables(many)
    known = {(factor,): row for factor, row in zip(pool.factors, pool.values, strict=True)}
    is_thorough = effort > 1e8

    def bar(product: Product) -> float:
        """The more candidates a product was the best of, the higher."""
        if product in known or product in suspects:
            return alone
        if any(factor.code == BAND for factor in product):
            return _BOX_BAR
        return alone + 5 if len(product) == 1 else together

    for number in range(_ROUNDS if pool.factors else 0):
        slopes, curvatures = (each.astype(np.float32) for each in fit.derivatives())
        offered = [*pool.best_factors(slopes, curvatures, _SHORTLIST), *(suspects if number < 2 else ())]
        if number:
            places = [n for n, p in enumerate(fit.products) if p not in known and len(p) < _MOST_FACTORS]
            parents, rows = [fit.products[n] for n in places], fit.design[1:][places].astype(np.float32)
            if number == 1 and is_thorough:
                pairs, pair_rows = pool.pairs()
                parents, rows = parents + pairs, np.vstack([rows, pair_rows])
            offered += itertools.islice(pool.best_boxes(slopes, curvatures, _BOX_BAR), _SHORTLIST)
            offered += pool.best_products(parents, rows, slopes, curvatures, _SHORTLIST // 4, together / 2)
        offered = [product for product in dict.fromkeys(offered) if product not in fit.products]
        design = np.empty((len(offered), objects.count), np.float32)
        for row, product in zip(design, offered, strict=True):
            row[:] = known[product] if product in known else product_of(product, objects)
        bars = np.array([bar(product) for product in offered])
        chosen = _forward(fit.design, design, slopes, curvatures, bars, _MOST_PRODUCTS - len(fit.products))
        if chosen:
            fit.add([offered[place] for place in chosen], design[chosen])
            fit.adjust_tables(many)
        elif number:
            break
    for _ in range(2):
        fit.adjust_tables([attribute for attribute, count in values.items() if count > 2])
    products = dict(zip(fit.products, fit.coefficients[1:].tolist(), strict=True))
    return ChanceModel(float(fit.coefficients[0]), products, fit.tables)


def _forward(
    held: np.ndarray,
    offered: np.ndarray,
    slopes: np.ndarray,
    curvatures: np.ndarray,
    bars: np.ndarray,
    room: int,
) -> list[int]:
    """The offered rows that pass their bars, each given the held ones and those chosen before it."""
    both = np.vstack([held, offered], dtype=np.float32)
    sums = (both @ slopes).astype(np.float64)
    both *= np.sqrt(curvatures)
    gram, count = (both @ both.T).astype(np.float64), len(held)
    gram[np.diag_indices(len(gram))] += np.repeat([_PENALTY, RIDGE], [count, len(offered)])
    gram[np.diag_indices(len(gram))] *= 1 + 1e-5  # more than the rounding of single precision
    projection = np.linalg.solve(gram[:count, :count], gram[:count, count:])
    sums, gram = (
        sums[count:] - sums[:count] @ projection,
        gram[count:, count:] - gram[count:, :count] @ projection,
    )
    chosen: list[int] = []
    while len(chosen) < min(room, len(offered)):
        merits = sums**2 / np.maximum(gram.diagonal(), RIDGE) - bars
        if merits[best := int(merits.argmax())] <= 0:
            break
        chosen.append(best)
        column = gram[best] / max(gram[best, best], RIDGE)
        sums, gram = sums - column * sums[best], gram - np.outer(column, gram[best])
        sums[chosen] = 0
    return chosen


class _Fit:
    def __init__(self, layout: Layout, objects: Objects, outcomes: np.ndarray, weights: np.ndarray) -> None:
        self._layout = layout
        self._objects, self._outcomes, self._weights = objects, outcomes, weights
        self.products: list[Product] = []
        self.tables: dict[int, np.ndarray] = {}
        self.design = np.ones((1, objects.count))
        hits = weights @ outcomes
        self.coefficients = np.log([(hits + 0.5) / (weights.sum() - hits + 0.5)])
        self._move_to(self.coefficients @ self.design)

    def derivatives(self) -> tuple[np.ndarray, np.ndarray]:
        """Each row's slope and curvature of the log-likelihood."""
        chances = self._chances
        return self._weights * (self._outcomes - chances), self._weights * chances * (1 - chances)

    def add(self, products: list[Product], design: np.ndarray) -> None:
        self.products += products
        self.design = np.vstack([self.design, design])
        self.coefficients = np.append(self.coefficients, np.zeros(len(products)))
        self._newton()

    def adjust_tables(self, attributes: list[int]) -> None:
        """One step of empirical Bayes: values differ as much as their residuals do, beyond their noise."""
        has_moved = False
        slopes, curvatures = self.derivatives()
        for attribute in attributes:
            codes = self._objects.codes[attribute].astype(np.intp)
            sizes = np.bincount(codes, curvatures, len(self._layout.attributes[attribute]) + 1)
            old = self.tables.get(attribute, np.zeros(len(sizes)))
            sums = np.bincount(codes, slopes, len(sizes)) + sizes * old
            excess = sums @ sums - sizes.sum()
            if excess > 1.5 * math.sqrt(2 * sizes @ sizes + sizes.sum()):
                table = old + (sums / (sizes + sizes @ sizes / excess) - old).clip(-2, 2)
                self.tables[attribute], has_moved = table, True
                self._move_to(self._logits + (table - old)[codes])
                slopes, curvatures = self.derivatives()
        if has_moved:
            self._newton()

    def _newton(self) -> None:
        loss = self._loss(self._logits, self.coefficients)
        for _ in range(12):
            slopes, curvatures = self.derivatives()
            scaled = self.design * np.sqrt(curvatures)
            gradient = self.design @ slopes - _PENALTY * self.coefficients
            step = np.linalg.solve(scaled @ scaled.T + _PENALTY * np.eye(len(scaled)), gradient)
            shift, promised = step @ self.design, step @ gradient
            while promised > 1 and (new := self._loss(self._logits + shift, self.coefficients + step)) > loss:
                step, shift, promised = step / 2, shift / 2, promised / 2
            self.coefficients = self.coefficients + step
            self._move_to(self._logits + shift)
            if promised <= 1:
                break
            loss = new

    def _loss(self, logits: np.ndarray, coefficients: np.ndarray) -> float:
        misfits = np.log1p(np.exp(-np.abs(logits))) + np.maximum(logits, 0) - self._outcomes * logits
        return float(self._weights @ misfits + _PENALTY / 2 * coefficients @ coefficients)

    def _move_to(self, logits: np.ndarray) -> None:
        self._logits, self._chances = logits, expit(logits)
