"""Groups the rows of a table in memory by each of many sets of attributes.

A *group* is a combination of values that some rows have, so only sets of terms that exist are ever met.
The grouping by a set of attributes is refined from that by its prefix, and groups with too few rows of
the source class are dropped on the way.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from actionmine.base.compiled import InPlaceKernel
from actionmine.counting.entries import Codes, code_at, codes_of
from actionmine.tables.folding import FoldedTable

SOURCE, TARGET, OTHER = 0, 1, 2  # a row's kind, and the place of its count in a group's sums
HELD = 3  # added to a kind, for the held-out counts

_BATCH = 1 << 16


class Groups(NamedTuple):
    attribute_sets: np.ndarray  # each group's, by its number
    codes: np.ndarray  # [group, place in that set]
    sums: np.ndarray  # [group, kind]


class _Rows(NamedTuple):
    kinds: np.ndarray
    weights: np.ndarray
    held: np.ndarray  # empty without a holdout


class _Levels(NamedTuple):
    """By the length of a prefix of the current attributes: the rows that are left, and their groups."""

    rows: np.ndarray  # [length, place]
    groups: np.ndarray  # [length, place]
    row_counts: np.ndarray
    group_counts: np.ndarray


class _Scratch(NamedTuple):
    keys: np.ndarray  # by slot of a hash table: a group of the prefix, with one more code
    group_at: np.ndarray  # by slot
    samples: np.ndarray  # by group: one of its rows
    renumbered: np.ndarray  # by group: its number among those that are kept, or -1


def kinds_by_class(classes: int, source: int, target: int) -> np.ndarray:
    kinds = np.full(classes + 1, OTHER, np.uint8)
    kinds[target], kinds[source] = TARGET, SOURCE
    return kinds


def groups_in(
    table: FoldedTable, attribute_sets: np.ndarray, source: int, target: int, min_source: int
) -> Iterator[Groups]:
    """Batches, each overwritten by the next. `attribute_sets` are sorted, and padded with -1."""
    kinds = kinds_by_class(len(table.layout.decision), source, target)[table.classes]
    rows, height, width = _Rows(kinds, table.weights, table.held), len(kinds), attribute_sets.shape[1]
    shape = (width + 1, height)
    levels = _Levels(
        np.empty(shape, np.uint32), np.empty(shape, np.int32), *np.ones((2, width + 1), np.int64)
    )
    levels.rows[0], levels.groups[0], levels.row_counts[0] = np.arange(height), 0, height
    slots = 4 * height + 64
    scratch = _Scratch(np.empty(slots, np.int64), np.empty(slots, np.int32), *np.empty((2, height), np.int32))
    room = height + _BATCH
    out = Groups(
        np.empty(room, np.int32), np.empty((room, width), np.int32), np.empty((room, 2 * HELD), np.int32)
    )
    done = 0
    while done < len(attribute_sets):
        done, used = _group_rows(
            codes_of(table), rows, attribute_sets, done, min_source, levels, scratch, out, tiny=table.is_tiny
        )
        yield Groups(*(column[:used] for column in out))


@InPlaceKernel
def _group_rows(
    codes: Codes,
    rows: _Rows,
    attribute_sets: np.ndarray,
    first_set: int,
    min_source: int,
    levels: _Levels,
    scratch: _Scratch,
    out: Groups,
) -> tuple[int, int]:
    """Write groups to `out` while it has room. Returns the set to go on from, and the number written."""
    keys, group_at, samples, sums = scratch.keys, scratch.group_at, scratch.samples, out.sums
    sets, width = attribute_sets.shape
    used = 0
    for number in range(first_set, sets):
        if used + len(rows.kinds) > len(sums):
            return number, used
        length = shared = shared_with_next = 0
        while length < width and attribute_sets[number, length] >= 0:
            attribute = attribute_sets[number, length]
            shared += (shared == length) & (number > 0) & (attribute == attribute_sets[number - 1, length])
            shared_with_next += (shared_with_next == length) & (
                attribute == attribute_sets[(number + 1) % sets, length]
            )
            length += 1
        for level in range(shared, length):
            attribute, height = attribute_sets[number, level], levels.row_counts[level]
            keeps_rows = (level + 1 < length) | (shared_with_next == length)
            values = codes.offsets[attribute + 1] - codes.offsets[attribute]
            size = levels.group_counts[level] * values
            is_hashed = size > 2 * height + 64
            if is_hashed:
                size = 2
                while size < 2 * height:
                    size *= 2
            for slot in range(np.uint64(size)):
                group_at[slot] = -1
            count = 0
            for place in range(np.uint64(height)):
                row = levels.rows[level, place]
                at = key = np.int64(levels.groups[level, place]) * values + code_at(codes, attribute, row)
                if is_hashed:
                    at = (key * np.int64(0x2545F4914F6CDD1D) >> 32) & (size - 1)
                    while group_at[at] >= 0 and keys[at] != key:
                        at = (at + 1) & (size - 1)
                    keys[at] = key
                if group_at[np.uint64(at)] < 0:
                    group_at[at], samples[count] = count, row
                    for kind in range(2 * HELD):
                        sums[used + count, kind] = 0
                    count += 1
                group = group_at[np.uint64(at)]
                sums[np.uint64(used + group), rows.kinds[row]] += rows.weights[row]
                if len(rows.held):
                    sums[used + group, HELD + rows.kinds[row]] += rows.held[row]
                if keeps_rows:
                    levels.groups[level + 1, place] = group
            kept = 0
            for old in range(count):
                scratch.renumbered[old], sample = -1, np.uint32(samples[old])
                if sums[used + old, SOURCE] >= min_source and code_at(codes, attribute, sample):
                    scratch.renumbered[old], samples[kept] = kept, sample
                    for kind in range(2 * HELD):
                        sums[used + kept, kind] = sums[used + old, kind]
                    kept += 1
            live = np.uint64(0)
            for place in range(np.uint64(height * keeps_rows)):
                group = scratch.renumbered[np.uint32(levels.groups[level + 1, place])]
                levels.rows[level + 1, live], levels.groups[level + 1, live] = (
                    levels.rows[level, place],
                    group,
                )
                live += np.uint64(group >= 0)
            levels.row_counts[level + 1], levels.group_counts[level + 1] = live, kept
        for new in range(levels.group_counts[length]):
            out.attribute_sets[used] = number
            for column in range(length):
                out.codes[used, column] = code_at(
                    codes, attribute_sets[number, column], np.uint32(samples[new])
                )
            used += 1
    return sets, used
