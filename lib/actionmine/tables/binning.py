"""Equal-frequency cuts, at exact order statistics."""

import itertools
import math
from collections.abc import Callable, Sequence

import numpy as np

from actionmine.base.numbers import show_number

MOST_UNBINNED_VALUES = 10


def equal_frequency_cuts(values: np.ndarray, counts: np.ndarray, bins: int) -> tuple[float, ...]:
    """The upper ends of all bins but the last, for distinct rising `values`.

    A value that holds more than a bin's share gets its own bin. Each run of values between such ones
    needs a bin too, even where that makes more than `bins`.
    """
    below = np.concatenate([[0], np.cumsum(counts, dtype=np.int64)])
    heavy = np.flatnonzero(counts > below[-1] // bins).tolist()
    runs = [
        (left + 1, right) for left, right in itertools.pairwise([-1, *heavy, len(values)]) if right > left + 1
    ]
    rows = [int(below[end] - below[start]) for start, end in runs]
    run_bins = [1] * len(runs)
    for _ in range(bins - len(heavy) - len(runs) if runs else 0):
        run_bins[max(range(len(runs)), key=lambda run: rows[run] / run_bins[run])] += 1
    ends = set(heavy)
    for (start, _), size, count in zip(runs, rows, run_bins, strict=True):
        ranks = [below[start] + -(-size * number // count) for number in range(1, count + 1)]
        ends.update((np.searchsorted(below, ranks) - 1).tolist())
    return tuple(float(values[end]) for end in sorted(ends - {len(values) - 1}))


def interval_names(cuts: Sequence[float], show: Callable[[float], str] = show_number) -> list[str]:
    edges = map(show, [-math.inf, *cuts, math.inf])
    return [f"({low}, {high}]" for low, high in itertools.pairwise(edges)]
