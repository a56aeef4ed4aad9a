"""Pairs each to-side with the from-sides that exist in the table.

A *probe* is a to-side, or the part of one that gets from-values. Probes on the same attributes share one
grouping of the rows into *cells*, one for each combination of values, and a grouping is refined from
that of the attributes' prefix. Cells with too few rows of the source class are dropped on the way.
"""

import numpy as np

from actionmine.base.compiled import Kernel, helper

SOURCE, TARGET, OTHER = 0, 1, 2  # a row's kind, and the place of its count in a cell's sums
HELD = 3  # added to a kind, for the held-out counts
TOO_MIXED, TOO_FEW = 0, 1  # places in `skipped`

_SUMS = 6
_STABLE_HASH_FACTOR = 0x100000001B3


@helper
def _refine(
    column: np.ndarray,
    values: int,
    kinds: np.ndarray,
    weights: np.ndarray,
    held: np.ndarray,
    rows: np.ndarray,
    parents: np.ndarray,
    parent_count: int,
    min_source: int,
    keeps_rows: bool,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Split cells by `column`. Returns the kept rows and their cells, and each cell's sample row and sums."""
    size = parent_count * values
    is_direct = size <= 2 * len(rows) + 64
    if not is_direct:
        size = 2
        while size < 2 * len(rows):
            size *= 2
    keys = np.full(0 if is_direct else size, -1, np.int64)
    cell_at = np.full(size, -1, np.int32)
    cells = np.empty(len(rows) if keeps_rows else 0, np.int32)
    samples = np.empty(min(size, len(rows)), np.uint32)
    sums = np.zeros((len(samples), _SUMS), np.int32)
    count = 0
    for place in range(len(rows)):
        row = rows[place]
        slot = key = np.int64(parents[place]) * values + column[row]
        if not is_direct:
            slot = (key * np.int64(0x2545F4914F6CDD1D) >> 32) & (size - 1)
            while keys[slot] >= 0 and keys[slot] != key:
                slot = (slot + 1) & (size - 1)
            keys[slot] = key
        if cell_at[slot] < 0:
            cell_at[slot], samples[count] = count, row
            count += 1
        cell = np.uint32(cell_at[slot])
        sums[cell, kinds[row]] += weights[row]
        if len(held):
            sums[cell, HELD + kinds[row]] += held[row]
        if keeps_rows:
            cells[place] = cell
    renumbered = np.full(count, -1, np.int32)
    kept = 0
    for old in range(count):
        if sums[old, SOURCE] >= min_source and column[samples[old]]:
            renumbered[old], samples[kept] = kept, samples[old]
            for kind in range(_SUMS):
                sums[kept, kind] = sums[old, kind]
            kept += 1
    kept_rows = np.empty(len(cells), np.uint32)
    live = 0
    for place in range(len(cells)):
        kept_rows[live], cells[live] = rows[place], renumbered[cells[place]]
        live += cells[live] >= 0
    return kept_rows[:live], cells[:live], samples[:kept], sums[:kept]


def stable_hashes(codes: np.ndarray, is_stable: np.ndarray) -> np.ndarray:
    """Per probe, the hash of its stable values that the kernel computes per cell."""
    hashes = np.zeros(len(codes), np.int64)
    for code, stable in zip(codes.T, is_stable.T, strict=True):
        hashes = np.where(stable, hashes * _STABLE_HASH_FACTOR + code, hashes)
    return hashes


@Kernel
def pair_up(
    codes: np.ndarray,
    offsets: np.ndarray,
    kinds: np.ndarray,
    weights: np.ndarray,
    held: np.ndarray,
    stable_count: int,
    min_source: int,
    all_differ: bool,
    attribute_sets: np.ndarray,
    probe_starts: np.ndarray,
    probe_codes: np.ndarray,
    probe_hashes: np.ndarray,
    probe_needs: np.ndarray,
    min_source_share: float,
    skipped: np.ndarray,
    first_set: int,
    first_cell: int,
    pairs: np.ndarray,
) -> tuple[int, int, int]:
    """Write (probe, sample row, sums...) to `pairs` for each cell that agrees with a probe's stable values
    and differs from all of its flexible ones or, without `all_differ`, from any.

    `attribute_sets` are sorted; set s has the probes from `probe_starts[s]` on, in order of their hashes
    and then of the rows that they need a cell to have. Pairs that fail on that, or on the cell's share of the
    source class, are counted in `skipped` without being visited.
    Returns the set and cell to go on from when `pairs` is full, and the number written.
    """
    width = attribute_sets.shape[1]
    every_row = np.arange(len(kinds), dtype=np.uint32)
    levels = [(every_row, np.zeros(len(kinds), np.int32), every_row[:1], np.zeros((1, _SUMS), np.int32))]
    used = 0
    for number in range(first_set, len(attribute_sets)):
        attributes = attribute_sets[number]
        length = shared = shared_with_next = 0
        while length < width and attributes[length] >= 0:
            length += 1
        while shared < len(levels) - 1 and attributes[shared] == attribute_sets[number - 1, shared]:
            shared += 1
        while number + 1 < len(attribute_sets) and shared_with_next < length:
            if attributes[shared_with_next] != attribute_sets[number + 1, shared_with_next]:
                break
            shared_with_next += 1
        while len(levels) > shared + 1:
            levels.pop()
        for place in range(shared, length):
            attribute = attributes[place]
            rows, cells, samples, _ = levels[-1]
            values = offsets[attribute + 1] - offsets[attribute]
            keeps_rows = place + 1 < length or shared_with_next == length
            levels.append(
                _refine(
                    codes[attribute],
                    values,
                    kinds,
                    weights,
                    held,
                    rows,
                    cells,
                    len(samples),
                    min_source,
                    keeps_rows,
                )
            )
        _, _, samples, sums = levels[-1]
        start, end = probe_starts[number], probe_starts[number + 1]
        for cell in range(first_cell if number == first_set else 0, len(samples)):
            if used + end - start > len(pairs):
                return number, cell, used
            sample, stable_hash, stable_length = samples[cell], np.int64(0), 0
            while stable_length < length and attributes[stable_length] < stable_count:
                stable_hash = stable_hash * _STABLE_HASH_FACTOR + codes[attributes[stable_length], sample]
                stable_length += 1
            hashes = probe_hashes[start:end]
            first = start + np.searchsorted(hashes, stable_hash)
            last = start + np.searchsorted(hashes, stable_hash, side="right")
            rows_in_cell = sums[cell, SOURCE] + sums[cell, TARGET] + sums[cell, OTHER]
            if sums[cell, SOURCE] < min_source_share * rows_in_cell:
                skipped[TOO_MIXED] += last - first
                continue
            for probe in range(first, last):
                if probe_needs[probe] > rows_in_cell:
                    skipped[TOO_FEW] += last - probe
                    break
                stable_changes = changes = 0
                for place in range(length):
                    differs = probe_codes[probe, place] != codes[attributes[place], sample]
                    changes += differs
                    stable_changes += differs and place < stable_length
                if not stable_changes and changes >= (length - stable_length if all_differ else 1):
                    pairs[used, 0], pairs[used, 1] = probe, sample
                    for kind in range(_SUMS):
                        pairs[used, 2 + kind] = sums[cell, kind]
                    used += 1
    return len(attribute_sets), 0, used
