"""Pairs each to-side with its from-sides.

A *probe* is a to-side, or the part of one that gets from-values. Its from-sides are among the groups of
rows on the same attributes: those with its stable values, and with other flexible ones.
"""

from typing import NamedTuple

import numpy as np

from actionmine.base.compiled import InPlaceKernel, helper
from actionmine.counting.grouping import OTHER, SOURCE, TARGET, Groups

TOO_MIXED, TOO_FEW = 0, 1  # places in `Pairs.skipped`

_STABLE_HASH_FACTOR = 0x100000001B3


class Probes(NamedTuple):
    """In order of their set of attributes, then of their hashes, then of their needs."""

    codes: np.ndarray  # [probe, place]
    hashes: np.ndarray  # of the stable values
    needs: np.ndarray  # the fewest rows that a from-side may have
    starts: np.ndarray  # by set of attributes: its first probe; and last, the number of probes
    lengths: np.ndarray  # by set of attributes
    stable_lengths: np.ndarray  # by set of attributes: how many, from its first on, are stable


class Pairing(NamedTuple):
    """Which groups are a probe's from-sides."""

    all_differ: bool  # every flexible value changes, and not just one
    min_source_share: float


class Pairs(NamedTuple):
    probes: np.ndarray
    groups: np.ndarray
    skipped: np.ndarray  # the pairs that failed on the source's share or the probe's need, and went unvisited


def stable_hashes(codes: np.ndarray, is_stable: np.ndarray) -> np.ndarray:
    """Per probe, the hash of its stable values that the kernel computes per group."""
    hashes = np.zeros(len(codes), np.int64)
    for code, stable in zip(codes.T, is_stable.T, strict=True):
        hashes = np.where(stable, hashes * _STABLE_HASH_FACTOR + code, hashes)
    return hashes


@helper
def _count_up_to(rising: np.ndarray, low: int, high: int, value: np.int64, inclusive: np.bool_) -> int:
    """A binary search between `low` and `high`. NumPy's takes a second to compile."""
    while low < high:
        middle = (low + high) >> 1
        if (rising[middle] < value) | (inclusive & (rising[middle] == value)):
            low = middle + 1
        else:
            high = middle
    return low


@InPlaceKernel
def pair_up(
    groups: Groups, first_group: int, probes: Probes, pairing: Pairing, out: Pairs
) -> tuple[int, int]:
    """Write pairs to `out` while it has room. Returns the group to go on from, and the number written."""
    used = 0
    for group in range(first_group, len(groups.sums)):
        own = groups.attribute_sets[group]
        length, stable_length, end = probes.lengths[own], probes.stable_lengths[own], probes.starts[own + 1]
        if used + end - probes.starts[own] > len(out.probes):
            return group, used
        stable_hash = np.int64(0)
        for place in range(stable_length):
            stable_hash = stable_hash * _STABLE_HASH_FACTOR + groups.codes[group, place]
        first = _count_up_to(probes.hashes, probes.starts[own], end, stable_hash, np.bool_(False))
        last = _count_up_to(probes.hashes, first, end, stable_hash, np.bool_(True))
        source = groups.sums[group, SOURCE]
        rows = source + groups.sums[group, TARGET] + groups.sums[group, OTHER]
        if source < pairing.min_source_share * rows:
            out.skipped[TOO_MIXED] += last - first
            continue
        for probe in range(first, last):
            if probes.needs[probe] > rows:
                out.skipped[TOO_FEW] += last - probe
                break
            stable_changes = changes = 0
            for place in range(length):
                differs = probes.codes[probe, place] != groups.codes[group, place]
                changes += differs
                stable_changes += differs & (place < stable_length)
            if not stable_changes and changes >= (length - stable_length if pairing.all_differ else 1):
                out.probes[used], out.groups[used] = probe, group
                used += 1
    return len(groups.sums), used
