"""Counts given sets of terms on some rows in memory, with bitsets.

The sets that have the same rarest term form a *unit*, which is counted on just the rows with that term.
Laying out bitsets for those rows does not pay for a few sets, so all such sets form one more unit, which
is counted on every row. Within a unit the sets are sorted, and each starts from the bitset of the prefix
that it shares with the one before.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from actionmine.base.compiled import InPlaceKernel, popcount
from actionmine.counting.entries import DIGITS, Codes, Entries, code_at, codes_of, entries_of, grouped_by_code
from actionmine.counting.lookup import rising_order, starts_of_runs
from actionmine.tables.folding import FoldedTable
from actionmine.tables.layout import NO_TERM, Layout

_MOST_WORDS = 512  # of a bitset: rows are taken in blocks, whose bitsets stay in the processor's cache
_CELL_IN_WORDS = 8  # laying out one cell takes as long as counting so many words

# The sets from `first_set` to `end_set` are counted on the entries from `start` to `end`.
_UNIT = np.dtype([(field, np.int64) for field in ("first_set", "end_set", "start", "end")], align=True)


class _Scratch(NamedTuple):
    slots: np.ndarray  # by term: the number of its bitset; 0, a spare one, if the unit has no use for it
    is_used: np.ndarray  # by attribute
    bits: np.ndarray
    prefixes: np.ndarray  # [length, word]: the rows that have so many of the current set's terms


class CountingPlan:
    """Sets, arranged in units. It is made once, however many parts of a table they are counted on."""

    def __init__(self, sets: np.ndarray, layout: Layout, term_rows: np.ndarray) -> None:
        by_rank = np.append(np.argsort(term_rows, kind="stable"), NO_TERM).astype(np.int32)
        ranks = np.full(len(by_rank), NO_TERM, np.int32)
        ranks[by_rank[:-1]] = np.arange(len(term_rows))
        ranked = np.sort(ranks[sets].view(np.uint32), axis=1).view(np.int32)
        sizes = np.bincount(ranked[:, 0], minlength=len(term_rows))
        shares = term_rows[by_rank[:-1]] / max(1, term_rows[: layout.offsets[1]].sum())
        cells = 3 + np.minimum(len(layout.attributes), sizes * (sets.shape[1] - 1)) / 2  # of a row, roughly
        has_unit = sizes * (1 - shares) > shares * cells * 64 * _CELL_IN_WORDS
        # The first column is now the unit's term, if it has one, and the others are what is left to count.
        ranked = np.column_stack([ranked, np.full(len(sets), NO_TERM, np.int32)])
        elsewhere = np.flatnonzero(~has_unit[ranked[:, 0]])
        ranked[elsewhere] = np.roll(ranked[elsewhere], 1, axis=1)
        self._order = rising_order(ranked).astype(np.int32)
        arranged = by_rank[ranked[self._order]]
        self._starts = np.append(np.flatnonzero(starts_of_runs(arranged[:, :1])), len(sets))
        self._unit_terms, self._sets = arranged[self._starts[:-1], 0], arranged[:, 1:].copy()
        self._term_count = int(np.count_nonzero(np.bincount(self._sets.ravel() + 1)))

    def count(self, table: FoldedTable, classes: Sequence[int], with_held: bool) -> np.ndarray:
        """[set, side]. The sides are `classes` and then all others; `with_held`, the same for held rows."""
        layout, sides = table.layout, len(classes) + 1
        side_of = np.full(len(layout.decision) + 1, len(classes), np.uint16)
        side_of[list(classes)] = np.arange(len(classes))
        counts = np.zeros((len(self._sets), sides * (1 + with_held)), np.int32)
        for number, weights in enumerate([table.weights, table.held][: 1 + with_held]):
            if len(weights):
                self._count(table, entries_of(weights, side_of[table.classes] + number * sides), counts)
        in_given_order = np.empty_like(counts)
        in_given_order[self._order] = counts
        return in_given_order

    def _count(self, table: FoldedTable, entries: Entries, counts: np.ndarray) -> None:
        layout = table.layout
        scratch = _Scratch(
            np.zeros(layout.term_count, np.int64),
            np.zeros(len(layout.attributes), np.bool_),
            np.empty(max(256 * _MOST_WORDS, 16 * (self._term_count + 1)), np.int64),
            np.full((self._sets.shape[1], _MOST_WORDS), -1, np.int64),
        )
        attributes = layout.attribute_of[self._unit_terms]
        for attribute in np.unique(attributes):
            own = np.flatnonzero(attributes == attribute)
            units, grouped = np.zeros(len(own), _UNIT), entries
            units["first_set"], units["end_set"] = self._starts[own], self._starts[own + 1]
            units["end"] = len(entries.rows)
            if attribute >= 0:
                codes = self._unit_terms[own] - layout.offsets[attribute]
                grouped, units["start"], units["end"] = grouped_by_code(
                    entries, table.codes[attribute], codes
                )
            is_tiny = table.is_tiny and len(self._sets) < 5000
            _count_units(
                codes_of(table),
                layout.attribute_of,
                grouped,
                units,
                self._sets,
                scratch,
                counts,
                tiny=is_tiny,
            )


@InPlaceKernel
def _count_units(
    codes: Codes,
    attribute_of: np.ndarray,
    entries: Entries,
    units: np.ndarray,
    sets: np.ndarray,
    scratch: _Scratch,
    counts: np.ndarray,
) -> None:
    slots, bits, prefixes, width = scratch.slots, scratch.bits, scratch.prefixes, sets.shape[1]
    for number in range(len(units)):
        unit, used = units[number], 0
        for row in range(unit["first_set"], unit["end_set"]):
            for place in range(width):
                term = sets[row, place]
                if term >= 0 and not slots[term]:
                    used += 1
                    slots[term], scratch.is_used[attribute_of[term]] = used, True
        start = unit["start"]
        while start < unit["end"]:
            # A block's entries are all of one plane.
            plane, end = int(entries.planes[start]), start
            limit = min(unit["end"], start + 64 * min(_MOST_WORDS, len(bits) // (used + 1)))
            while end < limit and entries.planes[end] == plane:
                end += 1
            words = (end - start + 63) // 64
            for word in range(np.uint64((used + 1) * words)):
                bits[word] = 0
            for attribute in range(len(scratch.is_used)):
                offset = np.uint64(codes.offsets[attribute])
                for bit in range((end - start) * scratch.is_used[attribute]):
                    slot = slots[offset + code_at(codes, attribute, entries.rows[np.uint64(start + bit)])]
                    bits[np.uint64(slot * words + (bit >> 6))] |= np.int64(1) << (bit & 63)
            ready = 0  # the terms of the set before whose prefixes are in `prefixes`
            for row in range(unit["first_set"], unit["end_set"]):
                shared = 0
                while shared < ready and sets[row, shared] == sets[row - 1, shared]:
                    shared += 1
                ready = shared
                while ready + 1 < width and sets[row, ready + 1] >= 0:
                    own = np.uint64(slots[sets[row, ready]] * words)
                    for word in range(np.uint64(words)):
                        prefixes[ready + 1, word] = prefixes[ready, word] & bits[own + word]
                    ready += 1
                count = end - start
                if sets[row, ready] >= 0:
                    own, count = np.uint64(slots[sets[row, ready]] * words), 0
                    for word in range(np.uint64(words)):
                        count += popcount(prefixes[ready, word] & bits[own + word])
                counts[row, plane // DIGITS] += count << plane % DIGITS
            start = end
        for row in range(unit["first_set"], unit["end_set"]):
            for place in range(width):
                term = sets[row, place]
                if term >= 0:
                    slots[term], scratch.is_used[attribute_of[term]] = 0, False
