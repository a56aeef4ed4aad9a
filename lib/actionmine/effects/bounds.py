"""How strong a finding must be, given how many the search could have made."""

from collections.abc import Sequence
from fractions import Fraction
from statistics import NormalDist

import numpy as np

from actionmine.effects.sampling import Sample


def z_limits(
    sample: Sample, attributes: Sequence[int], level: Fraction, max_length: int, may_stay: bool = False
) -> np.ndarray:
    """By a rule's number of terms: the z above which noise gives any rule with a chance of at most `level`.

    Each length has half as much of the level as the one before, shared among all rules that it could have.
    With `may_stay`, a flexible term need not change.
    """
    layout = sample.layout
    rules, unchanging = np.zeros((2, max_length + 1))
    rules[0] = unchanging[0] = 1
    for attribute in attributes:
        column = layout.attributes[attribute]
        values = column.chosen_from or int(np.count_nonzero(np.bincount(sample.objects.codes[attribute])[1:]))
        if column.kind == "topic":
            ways = 1 + 2 * may_stay  # it can only be removed
        else:
            ways = values if attribute < layout.stable_count else values * (values - 1 + may_stay)
        rules[1:] += ways * rules[:-1]
        if attribute < layout.stable_count:
            unchanging[1:] += ways * unchanging[:-1]
    halves = 0.5 ** np.arange(max_length + 1)
    levels = float(level) * halves / halves[1:].sum() / np.maximum(rules - unchanging, 1)
    return np.array([-NormalDist().inv_cdf(each) for each in levels.clip(1e-300, 0.5)])


def p_value(z: float) -> float:
    return NormalDist().cdf(-z)
