"""An effect and its error, from sums over the rows of two sides. Sums add, so any group has its estimate."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from actionmine.effects.sampling import Sample

LEAST_MATCHED = 0.4  # the share of the reached objects that must have their like on the to-side

_TINY = 1e-12


class Estimate(NamedTuple):
    """Each is one number, or an array with one for each of several groups."""

    effect: np.ndarray
    error: np.ndarray  # its standard error
    cautious_error: np.ndarray  # the same or, if that is larger, what it would be with no effect
    z: np.ndarray  # of the test that it is positive
    modelled: np.ndarray  # the effect by the first model alone
    reach: np.ndarray
    matched: np.ndarray

    @property
    def is_comparable(self) -> np.ndarray:
        return self.matched >= LEAST_MATCHED

    @property
    def doubt(self) -> float:
        """The error, widened so that its interval lets the first model be off by half for the unmatched."""
        return float(np.hypot(self.error, max(0.0, 1 - float(self.matched)) * self.effect / 4))

    @property
    def steadied(self) -> float:
        """The effect, less as much of its correction as could be noise: see James and Stein."""
        correction = self.effect - self.modelled
        return float(self.modelled + correction * max(0, 1 - self.error**2 / max(correction**2, _TINY)))


@dataclass(frozen=True, eq=False)
class Moments:
    rows: np.ndarray
    values: np.ndarray  # [moment, row]: see `moments_of`

    def sums(self, mask: np.ndarray | None) -> np.ndarray:
        return self.values.sum(axis=1) if mask is None else self.values @ mask[self.rows]

    def sums_by(self, groups: np.ndarray, count: int, mask: np.ndarray | None) -> np.ndarray:
        own = groups[self.rows].astype(np.intp)
        if mask is not None:
            own[~mask[self.rows]] = count
        return np.array([np.bincount(own, moment, count + 1)[:count] for moment in self.values])


def moments_of(
    sample: Sample,
    rows: np.ndarray,
    odds: np.ndarray | float,
    values: np.ndarray,
    null_chances: np.ndarray,
    modelled: np.ndarray,
) -> Moments:
    weights, spreads = sample.weights[rows] * odds, sample.spreads[rows] * np.square(odds)
    null_chances = null_chances.clip(0, 1)
    moments = (
        weights,
        weights * values,
        weights * modelled,
        spreads,
        spreads * values,
        spreads * values**2,
        weights * odds * null_chances * (1 - null_chances),
        sample.weights[rows],
        sample.weights[rows] * sample.wanted[rows],
    )
    return Moments(rows, np.array(moments))


def estimate_from(reached: np.ndarray, arrived: np.ndarray, left_over: float) -> Estimate:
    effect = variance = null_variance = slack = np.zeros(())
    for size, total, _, spread, first, second, null, _, _ in (reached, arrived):
        size = np.maximum(size, _TINY)
        mean, rows = total / size, size**2 / np.maximum(spread, _TINY**3)
        own = np.maximum(second - 2 * mean * first + mean**2 * spread, 0) / size**2
        effect = effect + mean
        variance = variance + own + 1 / (rows + 1) ** 2  # few rows that agree prove little
        null_variance = null_variance + null / size**2
        slack = slack + np.minimum(0.5 / rows, 1)
    raw_before, raw_after = (hits / np.maximum(rows, _TINY) for *_, rows, hits in (reached, arrived))
    misfit = (left_over * (raw_after - raw_before - effect)) ** 2
    variance = variance + misfit
    cautious = np.sqrt(np.maximum(variance, null_variance + misfit))
    size = np.maximum(reached[0], _TINY)
    return Estimate(
        effect,
        np.sqrt(variance),
        cautious,
        (effect - slack) / cautious,
        reached[2] / size,
        reached[0],
        arrived[0] / size,
    )
