"""Whether a gain is more than chance."""

import math
from collections.abc import Sequence
from fractions import Fraction

import numpy as np
import polars as pl

from actionmine.base.compiled import InPlaceKernel

Z_95 = 1.959963984540054
_SLACK = 1e-3  # in a logarithm: far more than its rounding, so a bound never costs a rule
_ROUNDING = 1e-9  # in a logarithm: keeps a p that equals its limit from failing on the last digit


def fisher_log_p(
    to_hits: np.ndarray,
    to_rows: np.ndarray,
    from_hits: np.ndarray,
    from_rows: np.ndarray,
    *,
    tiny: bool = False,
) -> np.ndarray:
    """The log of Fisher's exact one-sided p, that the to-side's share of hits is the larger."""
    logs = np.zeros(len(to_hits))
    sides = (np.asarray(side, np.int64) for side in (to_hits, to_rows, from_hits, from_rows))
    _fisher_log_p(*sides, logs, tiny=tiny)
    return logs


@InPlaceKernel
def _fisher_log_p(
    to_hits: np.ndarray, to_rows: np.ndarray, from_hits: np.ndarray, from_rows: np.ndarray, logs: np.ndarray
) -> None:
    for rule in range(len(logs)):
        a, c = float(to_hits[rule]), float(from_hits[rule])
        b, d = to_rows[rule] - a, from_rows[rule] - c
        if a == 0 or d == 0:
            continue
        # Sum whichever tail falls away from the observed table, so that it ends soon and cannot overflow.
        is_upper = a * d > b * c
        if not is_upper:
            a, b, c, d = b + 1, a - 1, d - 1, c + 1
        log_first = -math.lgamma(a + b + c + d + 1)
        for margin, cell in ((a + b, a), (c + d, b), (a + c, c), (b + d, d)):
            log_first += math.lgamma(margin + 1) - math.lgamma(cell + 1)
        term = total = 1.0
        while term > total * 1e-17:
            term *= b * c / ((a + 1) * (d + 1))
            total += term
            a, b, c, d = a + 1, b - 1, c - 1, d + 1
        log_tail = log_first + math.log(total)
        logs[rule] = log_tail if is_upper else math.log1p(-math.exp(log_tail))


def fewest_from_rows(
    to_hits: np.ndarray, to_rows: np.ndarray, log_limits: np.ndarray, most: int, tiny: bool
) -> np.ndarray:
    """The smallest from-side with which each to-side could reach its limit on p; over `most` if none could.

    The best from-side of a size has no hit, and then p falls as it grows.
    """
    cases = pl.DataFrame({"hits": to_hits, "rows": to_rows, "limit": log_limits})
    distinct = cases.unique()
    hits, rows, limits = (column.to_numpy() for column in distinct)
    low, high = np.zeros_like(hits), np.full_like(hits, most + 1)
    for _ in range((most + 1).bit_length()):
        middle = (low + high + 1) // 2
        passes = fisher_log_p(hits, rows, np.zeros_like(hits), middle, tiny=tiny) <= limits + _SLACK
        low, high = np.where(passes, low, middle), np.where(passes, middle, high)
    return cases.join(distinct.with_columns(need=high), on=cases.columns, maintain_order="left")[
        "need"
    ].to_numpy()


def set_counts(ways: Sequence[int], max_length: int) -> list[int]:
    """By length k, C(k): the number of sets, where attribute i can be used in `ways[i]` ways."""
    coefficients = [1] + [0] * max_length
    for count in ways:
        for length in range(max_length, 0, -1):
            coefficients[length] += count * coefficients[length - 1]
    return coefficients


def log_p_limits(level: Fraction, ways: Sequence[int], max_length: int) -> np.ndarray:
    """By a rule's length k: log(level / (L × C(k)))."""
    counts = set_counts(ways, max_length)
    return np.array([math.log(level) - math.log(max_length * max(c, 1)) + _ROUNDING for c in counts])


def false_discovery_limit(p_values: np.ndarray, tests: int, rate: float) -> float:
    """Benjamini and Hochberg's greatest p to accept, given all those of `tests` that are at most `rate`."""
    rising = np.sort(p_values)
    passing = rising[rising <= rate * np.arange(1, len(rising) + 1) / max(tests, 1) * (1 + _ROUNDING)]
    return float(passing[-1]) if len(passing) else -1.0


def gain_interval(
    to_hits: np.ndarray, to_rows: np.ndarray, from_hits: np.ndarray, from_rows: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Newcombe's 95% interval for a difference of shares, which holds up at 0%, 100% and few rows."""
    (to_down, to_up), (from_down, from_up) = (
        _wilson_margins(to_hits, to_rows),
        _wilson_margins(from_hits, from_rows),
    )
    gain = to_hits / to_rows - from_hits / from_rows
    return gain - np.sqrt(to_down**2 + from_up**2), gain + np.sqrt(to_up**2 + from_down**2)


def _wilson_margins(hits: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    square = Z_95 * Z_95
    shift = (hits + square / 2) / (rows + square) - hits / rows
    half_width = Z_95 * np.sqrt(hits * (rows - hits) / rows + square / 4) / (rows + square)
    return half_width - shift, half_width + shift
