"""How much a term's presence says about the class.

Every score takes `df[term, class]` and `totals[class]`, the number of texts in each class. Floats enter
only at the end, so equal gains and chi-squares are equal to the last bit and ties can go by code point.
"""

import math
from collections.abc import Callable
from functools import cache

import numpy as np
import polars as pl

Score = Callable[[np.ndarray, np.ndarray], np.ndarray]

_TABLED = 1 << 16  # logarithms below this are looked up


def _fixed_logs(numbers: np.ndarray, bits: int) -> np.ndarray:
    """log2 in fixed point, as a sum over prime factors, so that log(ab) is exactly log(a) + log(b)."""
    rest = np.maximum(numbers, 1)
    logs = np.zeros(len(rest), np.uint64)
    limit = math.isqrt(int(rest.max(initial=1)))
    is_prime = np.ones(limit + 1, bool)
    for factor in range(2, limit + 1):
        if is_prime[factor]:
            is_prime[::factor] = False
            multiples = np.flatnonzero(rest % factor == 0)
            while len(multiples):
                logs[multiples] += _rounded_logs(np.array(factor), bits)
                rest[multiples] //= factor
                multiples = multiples[rest[multiples] % factor == 0]
    return logs + _rounded_logs(rest, bits)


def _rounded_logs(primes: np.ndarray, bits: int) -> np.ndarray:
    return np.rint(np.log2(primes) * 2.0**bits).astype(np.uint64)


@cache
def _log_table(bits: int) -> np.ndarray:
    return _fixed_logs(np.arange(_TABLED), bits)


def _gain_and_split(df: np.ndarray, totals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The information gain, and the entropy of the term's own presence, in bits."""
    df, totals = np.asarray(df, np.int64), np.asarray(totals, np.int64)
    texts = max(int(totals.sum()), 1)
    # Sums wrap around on the way, but both results are at most one bit a text, and so fit.
    bits = 62 - max(texts, _TABLED).bit_length()

    def n_log_n(counts: np.ndarray) -> np.ndarray:
        """The sum of n·log2(n) down the first axis."""
        if texts < _TABLED:
            logs = _log_table(bits)[counts]
        else:
            distinct = np.unique(counts)
            logs = _fixed_logs(distinct, bits)[np.searchsorted(distinct, counts)]
        return (counts.astype(np.uint64) * logs).sum(axis=0)

    present = df.sum(axis=1)
    split = n_log_n(np.array([[texts]])) - n_log_n(np.stack([present, texts - present]))
    gain = split - n_log_n(totals[:, None]) + n_log_n(df.T) + n_log_n((totals - df).T)
    unit = texts * 2.0**bits
    return np.maximum(gain.view(np.int64), 0) / unit, split.view(np.int64) / unit


def _ratio(numerator: np.ndarray, denominator: np.ndarray) -> np.ndarray:
    """0 where the denominator is, as for a term that every text has."""
    return np.asarray(numerator / np.where(denominator == 0, 1, denominator), np.float64)


def _once_per_distinct_row(score: Score, df: np.ndarray, totals: np.ndarray) -> np.ndarray:
    """Call `score` with Python's unbounded integers. Most terms are rare, and share a few rows."""
    df, totals = np.asarray(df, np.int64), np.asarray(totals, np.int64)
    df, totals = df[:, totals > 0], totals[totals > 0]
    if not df.size:
        return np.zeros(len(df))
    rows = pl.DataFrame(df, orient="row")
    distinct = rows.unique()
    scores = score(distinct.to_numpy().astype(object), totals.astype(object))
    scored = distinct.with_columns(score=scores)
    return rows.join(scored, on=rows.columns, how="left", maintain_order="left")["score"].to_numpy()


def document_frequency(df: np.ndarray, totals: np.ndarray) -> np.ndarray:
    return df.sum(axis=1).astype(np.float64)


def information_gain(df: np.ndarray, totals: np.ndarray) -> np.ndarray:
    """H(class) - H(class | presence), in bits.

    >>> information_gain(np.array([[2, 0], [1, 1]]), np.array([2, 2])).tolist()
    [1.0, 0.0]
    """
    return _gain_and_split(df, totals)[0]


def gain_ratio(df: np.ndarray, totals: np.ndarray) -> np.ndarray:
    """The gain over H(presence)."""
    return _ratio(*_gain_and_split(df, totals))


def symmetrical_uncertainty(df: np.ndarray, totals: np.ndarray) -> np.ndarray:
    """Twice the gain, over H(presence) + H(class)."""
    gain, split = _gain_and_split(df, totals)
    sizes = [int(size) for size in totals if size]
    class_entropy = math.fsum(size * math.log2(sum(sizes) / size) for size in sizes) / max(sum(sizes), 1)
    return _ratio(2 * gain, split + class_entropy)


def _squared_excess(df: np.ndarray, totals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """N²(observed - expected)² for each class, and N² times the variance of presence."""
    texts, present = totals.sum(), df.sum(axis=1, keepdims=True)
    return (texts * df - present * totals) ** 2, present * (texts - present)


def chi_square(df: np.ndarray, totals: np.ndarray) -> np.ndarray:
    """Pearson's statistic on the whole table: presence and absence, by class."""

    def exactly(df: np.ndarray, totals: np.ndarray) -> np.ndarray:
        excess, spread = _squared_excess(df, totals)
        common = math.lcm(*totals)
        return _ratio((excess * (common // totals)).sum(axis=1), spread[:, 0] * common)

    return _once_per_distinct_row(exactly, df, totals)


def pearson(df: np.ndarray, totals: np.ndarray) -> np.ndarray:
    """|r| between presence and being in a class, averaged over classes by their size."""

    def exactly(df: np.ndarray, totals: np.ndarray) -> np.ndarray:
        excess, spread = _squared_excess(df, totals)
        correlations = np.sqrt(_ratio(excess, spread * totals * (totals.sum() - totals)))
        return np.sort(correlations * (totals / totals.sum()).astype(float), axis=1).sum(axis=1)

    return _once_per_distinct_row(exactly, df, totals)


SCORES: dict[str, Score] = {
    "df": document_frequency,
    "ig": information_gain,
    "chi2": chi_square,
    "su": symmetrical_uncertainty,
    "gr": gain_ratio,
    "pearson": pearson,
}
