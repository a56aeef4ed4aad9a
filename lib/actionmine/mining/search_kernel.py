"""The search for marked sets of terms: depth first, on bitsets.

Terms are ranked from rare to common, and a *unit* of work is the sets whose rarest term is a given one.
A unit builds bitsets over just the rows that have its term, and just for commoner terms, so they take
about one bit per cell of the table however many values a column has.

A *miss* is a matching row of another class. When only minimal sets are wanted, a set is dropped as soon
as one of its terms excludes no miss of its own: without that term, any superset is at least as certain.
"""

from typing import NamedTuple

import numpy as np

from actionmine.base.compiled import Kernel, helper, popcount

FULL, TOO_LONG = -1, -2  # returned in place of the number of sets found
INFREQUENT, UNCERTAIN = 0, 1  # places in `rejected`
MOST_TERMS = 25  # a search that gets this deep has tens of millions of subsets to visit

_HIT, _MISS = 0, 1
_PLANES = 32


class Marking(NamedTuple):
    """When a set is marked, and which marked sets are wanted."""

    min_hits: int
    numerator: int  # of the certainty
    denominator: int
    max_length: int
    minimal: bool


@helper
def _is_certain(marking: Marking, hits: int, misses: int) -> bool:
    return hits * marking.denominator >= marking.numerator * (hits + misses)


@helper
def _record(found: np.ndarray, used: int, path: np.ndarray, length: int, hits: int, misses: int) -> None:
    found[used, 0] = hits
    found[used, 1] = hits + misses
    for place in range(found.shape[1] - 2):
        found[used, 2 + place] = path[place] if place < length else -1


@helper
def _lay_out_bits(
    rows: np.ndarray, weights: np.ndarray, sides: np.ndarray
) -> tuple[np.ndarray, np.ndarray, int]:
    """Give each row one bit for each binary digit of its weight, in words that hold one digit of one side.

    Returns the row at each bit (-1 for padding), each word's digit, and the number of words of hits.
    """
    sizes = np.zeros(2 * _PLANES, np.int64)
    for row in rows:
        weight, plane = weights[row], _PLANES * int(sides[row])
        while weight:
            sizes[plane] += weight & 1
            weight >>= 1
            plane += 1
    next_bit = np.zeros(2 * _PLANES + 1, np.int64)
    for plane in range(2 * _PLANES):
        next_bit[plane + 1] = next_bit[plane] + (sizes[plane] + 63) // 64 * 64
    digits = np.empty(next_bit[-1] // 64, np.int64)
    for plane in range(2 * _PLANES):
        digits[next_bit[plane] // 64 : next_bit[plane + 1] // 64] = plane % _PLANES
    hit_words = next_bit[_PLANES] // 64
    row_at = np.full(next_bit[-1], -1, np.int32)
    for row in rows:
        weight, plane = weights[row], _PLANES * int(sides[row])
        while weight:
            if weight & 1:
                row_at[next_bit[plane]] = row
                next_bit[plane] += 1
            weight >>= 1
            plane += 1
    return row_at, digits, hit_words


@helper
def _descend(
    bits: np.ndarray,
    digits: np.ndarray,
    hit_words: int,
    seconds: np.ndarray,
    unit: np.ndarray,
    marking: Marking,
    stop: np.ndarray,
    rejected: np.ndarray,
    found: np.ndarray,
    used: int,
) -> int:
    """Search the sets of three terms and more. Row s of `seconds` (term, attribute, misses) has `bits[s]`."""
    count, words = len(seconds), len(digits)
    depths = min(marking.max_length, MOST_TERMS + 1)
    # Unsigned indices spare the inner loops a check for negative ones, which would stop vectorization.
    zero, split, end = np.uint64(0), np.uint64(hit_words), np.uint64(words)
    matching = np.empty((depths, words), np.int64)
    matching[0] = -1
    own_misses = np.empty((depths * (depths + 1) // 2, words), np.int64)  # a triangle: by depth, then term
    # By depth: the terms that may extend the set there, their misses when they do, and the next to try.
    options = np.empty((depths, count), np.int64)
    option_misses = np.empty((depths, count), np.int64)
    option_counts = np.zeros(depths, np.int64)
    cursors = np.zeros(depths, np.int64)
    for slot in range(count):
        options[0, slot], option_misses[0, slot] = slot, seconds[slot, 2]
    option_counts[0], cursors[0] = count, unit[3]
    path = np.empty(depths + 1, np.int64)
    path[0] = unit[0]
    depth = 0
    while depth >= 0 and not stop[0]:
        at = cursors[depth]
        if at >= option_counts[depth] - 1:
            depth -= 1
            continue
        if depth + 3 > MOST_TERMS:
            return TOO_LONG
        cursors[depth] += 1 if depth else unit[4]
        added, deeper = options[depth, at], depth + 1
        path[deeper] = seconds[added, 0]
        for word in range(zero, end):
            matching[deeper, word] = matching[depth, word] & bits[added, word]
        above, here = depth * (depth - 1) // 2, deeper * depth // 2
        if marking.minimal:
            for earlier in range(depth):
                for word in range(split, end):
                    own_misses[here + earlier, word] = own_misses[above + earlier, word] & bits[added, word]
            for word in range(split, end):
                own_misses[here + depth, word] = matching[depth, word] & ~bits[added, word]
        kept = 0
        for other in range(at + 1, option_counts[depth]):
            last = options[depth, other]
            if seconds[last, 1] == seconds[added, 1]:
                continue
            hits = 0
            for word in range(zero, split):
                hits += popcount(matching[deeper, word] & bits[last, word]) << (digits[word] & 63)
            if hits < marking.min_hits:
                rejected[INFREQUENT] += hits > 0
                continue
            misses = 0
            for word in range(split, end):
                misses += popcount(matching[deeper, word] & bits[last, word]) << (digits[word] & 63)
            is_marked = _is_certain(marking, hits, misses)
            rejected[UNCERTAIN] += not is_marked
            can_grow = depth + 3 < marking.max_length
            if not (is_marked or can_grow):
                continue
            if marking.minimal:
                is_needed = misses != option_misses[depth, at] and misses != option_misses[depth, other]
                earlier = 0
                while is_needed and earlier < depth:
                    is_needed = False
                    for word in range(split, end):
                        if own_misses[here + earlier, word] & bits[last, word]:
                            is_needed = True
                            break
                    earlier += 1
                if not is_needed:
                    continue
            if is_marked:
                if used == len(found):
                    return FULL
                path[depth + 2] = seconds[last, 0]
                _record(found, used, path, depth + 3, hits, misses)
                used += 1
            if can_grow and not (is_marked and marking.minimal):
                options[deeper, kept], option_misses[deeper, kept] = last, misses
                kept += 1
        if kept > 1:
            option_counts[deeper], cursors[deeper] = kept, 0
            depth = deeper
    return used


@Kernel
def search_units(
    codes: np.ndarray,
    offsets: np.ndarray,
    weights: np.ndarray,
    sides: np.ndarray,
    ranks: np.ndarray,
    last_ranks: np.ndarray,
    term_misses: np.ndarray,
    grouped_rows: np.ndarray,
    units: np.ndarray,
    marking: Marking,
    stop: np.ndarray,
    rejected: np.ndarray,
    found: np.ndarray,
) -> tuple[int, int, bool]:
    """Write marked sets of two terms or more to `found`, as (hits, matches, terms...).

    A unit is (term, start, end, piece, pieces): `grouped_rows[start:end]` have the term, and of its second
    terms every `pieces`-th is searched. `last_ranks` has each attribute's greatest rank, and -1 for the
    units' own. Returns the units finished before `found` filled up, their sets, and if a set got too long.
    """
    tallies = np.zeros((len(ranks), 2), np.int64)
    seen = np.empty(len(ranks), np.int64)
    seconds = np.empty((len(ranks), 3), np.int64)
    slots = np.zeros(len(ranks), np.int64)  # a term's bitset, plus 1; bitset 0 takes the unwanted terms
    pair = np.empty(2, np.int64)
    used = 0
    for number in range(len(units)):
        unit, used_before = units[number], used
        first, rows, reports_pairs = unit[0], grouped_rows[unit[1] : unit[2]], unit[3] == 0
        unit_rejected = np.zeros(2, np.int64)
        count = 0
        for attribute in range(len(codes)):
            if last_ranks[attribute] <= ranks[first]:
                continue
            column, seen_count = codes[attribute], 0
            for row in rows:
                term = offsets[attribute] + column[row]
                if not (tallies[term, _HIT] | tallies[term, _MISS]):
                    seen[seen_count] = term
                    seen_count += 1
                tallies[term, sides[row]] += weights[row]
            for term in seen[:seen_count]:
                hits, misses = tallies[term, _HIT], tallies[term, _MISS]
                tallies[term, _HIT] = tallies[term, _MISS] = 0
                if ranks[term] <= ranks[first]:
                    continue
                if hits < marking.min_hits:
                    unit_rejected[INFREQUENT] += reports_pairs and hits > 0
                    continue
                if marking.minimal and (misses == term_misses[first] or misses == term_misses[term]):
                    continue
                is_marked = _is_certain(marking, hits, misses)
                unit_rejected[UNCERTAIN] += reports_pairs and not is_marked
                if is_marked and reports_pairs:
                    if used == len(found):
                        return number, used_before, False
                    pair[0], pair[1] = first, term
                    _record(found, used, pair, 2, hits, misses)
                    used += 1
                if not (is_marked and marking.minimal):
                    # Kept in order of rank, so that every task numbers the second terms alike.
                    place = count
                    while place and ranks[seconds[place - 1, 0]] > ranks[term]:
                        for field in range(3):
                            seconds[place, field] = seconds[place - 1, field]
                        place -= 1
                    seconds[place, 0], seconds[place, 1], seconds[place, 2] = term, attribute, misses
                    count += 1
        if count > 1 and marking.max_length > 2:
            row_at, digits, hit_words = _lay_out_bits(rows, weights, sides)
            bits = np.zeros((count + 1, len(digits)), np.int64)
            is_used = np.zeros(len(codes), np.bool_)
            for slot in range(count):
                slots[seconds[slot, 0]] = slot + 1
                is_used[seconds[slot, 1]] = True
            for attribute in range(len(codes)):
                if is_used[attribute]:
                    column = codes[attribute]
                    for bit in range(len(row_at)):
                        if row_at[bit] >= 0:
                            slot = slots[offsets[attribute] + column[row_at[bit]]]
                            bits[slot, bit >> 6] |= np.int64(1) << (bit & 63)
            for slot in range(count):
                slots[seconds[slot, 0]] = 0
            used = _descend(
                bits[1:], digits, hit_words, seconds[:count], unit, marking, stop, unit_rejected, found, used
            )
            if used < 0:
                return number, used_before, used == TOO_LONG
        for reason in range(2):
            rejected[reason] += unit_rejected[reason]
    return len(units), used, False
