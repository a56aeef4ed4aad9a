"""Finds flexible columns that only say again what others say, and so can be neither changed nor held fixed.

A status that reads "closed" for all who left restates the decision. A bill that is the sum of its services
restates those: with the bill held fixed, no service could ever change.
"""

from collections.abc import Sequence

import numpy as np

from actionmine.effects.objects import Objects
from actionmine.effects.sampling import Sample

_MOST_DOUBT = 0.1  # of the decision's variance, left once the column is known
_LEAST_SPARE_ROWS = 10
_MOST_UNEXPLAINED = 0.02  # of a number's variance, left once the other columns are known
_ROWS, _MOST_VALUES, _MOST_REGRESSORS, _MOST_ATTRIBUTES = 4000, 50, 400, 100


def restates_decision(sample: Sample, attribute: int) -> bool:
    weights, hits = sample.weights, sample.weights * sample.wanted
    codes = sample.objects.codes[attribute]
    sizes = np.bincount(codes, weights)
    rows, spare = weights.sum(), weights.sum() - np.count_nonzero(sizes)
    if spare < _LEAST_SPARE_ROWS:
        return False
    doubt: float = _doubt(np.bincount(codes, hits), sizes).sum() * rows / spare
    if attribute in sample.objects.numbers:  # its threshold may lie inside an interval
        _, levels = np.unique(sample.objects.numbers[attribute], return_inverse=True)
        below, hits_below = (np.cumsum(np.bincount(levels, each)) for each in (weights, hits))
        doubt = np.minimum(
            doubt, (_doubt(hits_below, below) + _doubt(hits.sum() - hits_below, rows - below)).min()
        )
    return bool(doubt < _MOST_DOUBT * _doubt(hits.sum(), rows))


def restating_others(sample: Sample, suspects: Sequence[int], attributes: Sequence[int]) -> list[int]:
    """Those of the `suspects` that follow from the `attributes` that remain."""
    objects = sample.objects.take(np.arange(min(_ROWS, sample.objects.count)))
    found: list[int] = []
    if len(attributes) > _MOST_ATTRIBUTES:  # the work is quadratic, and the regression would be too large
        return found
    for attribute in sorted(suspects, key=lambda a: a not in objects.numbers):
        others = [other for other in attributes if other != attribute and other not in found]
        if attribute in objects.numbers:
            follows = _is_sum_or_product(objects, attribute, others)
        else:
            follows = any(
                _is_binning(objects, attribute, other) for other in others if other in objects.numbers
            )
        found += [attribute] * follows
    return found


def _is_sum_or_product(objects: Objects, attribute: int, others: list[int]) -> bool:
    indicators = [
        objects.codes[other] == code
        for other in others
        if other not in objects.numbers
        for code in np.flatnonzero(np.bincount(objects.codes[other]))[1:_MOST_VALUES]
    ]
    measured = [attribute, *(other for other in others if other in objects.numbers)]
    size = len(indicators) + len(measured)
    numbers = np.array([objects.numbers[a] for a in measured]).clip(-1e30, 1e30)
    is_known = objects.codes[attribute] > 0
    for scaled, is_used in (
        (numbers, is_known),
        (np.log(numbers.clip(1e-9)), is_known & (numbers > 0).all(axis=0)),
    ):
        rows = np.flatnonzero(is_used)
        if size > min(_MOST_REGRESSORS, len(rows) / 5) or 2 * len(rows) < is_known.sum():
            continue
        design = np.array([*scaled, *indicators], np.float64).take(rows, axis=1)
        design -= design.mean(axis=1, keepdims=True)
        design /= np.linalg.norm(design, axis=1, keepdims=True) + 1e-300
        gram = design @ design.T + 1e-9 * np.eye(size)
        explained = gram[0, 1:] @ np.linalg.solve(gram[1:, 1:], gram[0, 1:])
        if (1 - explained) * len(rows) / (len(rows) - size) < _MOST_UNEXPLAINED:
            return True
    return False


def _is_binning(objects: Objects, attribute: int, other: int) -> bool:
    """Each value covers one range of the other's numbers."""
    rows = np.flatnonzero(np.minimum(objects.codes[attribute], objects.codes[other]))
    codes, numbers = objects.codes[attribute][rows], objects.numbers[other][rows]
    values = int(np.count_nonzero(np.bincount(codes)))
    if values < 2 or len(rows) < max(_LEAST_SPARE_ROWS * values, objects.count / 2):
        return False
    lowest, highest = np.full((2, int(codes.max()) + 1), [[np.inf], [-np.inf]])
    np.minimum.at(lowest, codes, numbers)
    np.maximum.at(highest, codes, numbers)
    order = np.argsort(lowest)[:values]
    return bool((highest[order[:-1]] < lowest[order[1:]]).all())


def _doubt(hits: np.ndarray, rows: np.ndarray) -> np.ndarray:
    return hits * (rows - hits) / np.maximum(rows, 1)
