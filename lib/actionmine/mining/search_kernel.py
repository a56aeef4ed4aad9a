"""The search for marked sets of terms in a table in memory: depth first, on bitsets.

How it is divided: terms are ranked from rare to common, so every set has one rarest term, its *first*. A
*unit* is the search of all sets with a given first term. No two units meet the same set, so any task can
take any unit. A unit too heavy for one task is cut into *pieces*: of n pieces, each takes every n-th of
the terms that can come second.

A unit looks only at the rows that have its term, and only at commoner terms. Its bitsets therefore take
about one bit per cell of the table, however many values a column has.

A *miss* is a matching row of another class. When only minimal sets are wanted, a set is dropped as soon
as one of its terms excludes no miss of its own: without that term, any superset is at least as certain.
"""

from typing import NamedTuple

import numpy as np

from actionmine.base.compiled import InPlaceKernel, helper, popcount
from actionmine.counting.entries import DIGITS, Codes, Entries, code_at

FULL, TOO_LONG = -1, -2  # returned in place of the number of sets found
INFREQUENT, UNCERTAIN = 0, 1  # places in `MarkedSets.rejected`
HITS, MATCHES, TERMS = 0, 1, 2  # where these start in a row of `MarkedSets.sets`
MOST_TERMS = 25  # a search that gets this deep has tens of millions of subsets to visit

_HIT, _MISS = 0, 1  # an entry's side


def _records(*fields: str) -> np.dtype:
    return np.dtype([(field, np.int64) for field in fields], align=True)


# The entries from `start` to `end` have the `term`. Of the unit's `pieces`, only `piece` is searched.
UNIT = _records("term", "start", "end", "piece", "pieces")
# A term that can follow the first, and the misses of the two.
_SECOND = _records("term", "attribute", "misses")
# A second term, by its place among them, that can extend the current set; and the misses when it does.
_OPTION = _records("second", "misses")
# At one depth: the term that led there, the number of options, and the next to try.
_LEVEL = _records("term", "options", "next")


class Marking(NamedTuple):
    """When a set is marked, and which marked sets are wanted."""

    min_hits: int
    numerator: int  # of the certainty
    denominator: int
    max_length: int
    minimal: bool

    def is_certain(self, hits: np.ndarray, misses: np.ndarray) -> np.ndarray:
        return hits * self.denominator >= self.numerator * (hits + misses)


class Terms(NamedTuple):
    ranks: np.ndarray  # by term; -1 if no longer set with it is wanted
    misses: np.ndarray  # by term
    last_ranks: np.ndarray  # by attribute: its greatest rank, but -1 for the units' own attribute


class MarkedSets(NamedTuple):
    sets: np.ndarray  # a row for each marked set, with its terms padded with -1
    rejected: np.ndarray  # [unit, reason]: how many sets failed each threshold
    stop: np.ndarray  # one flag, by which another thread ends the search


class Scratch(NamedTuple):
    """Where a unit is worked on."""

    tallies: np.ndarray  # [term, side]; all 0 between uses
    seen: np.ndarray  # the terms with a tally
    seconds: np.ndarray  # by rising rank
    bits_at: np.ndarray  # by term: where its bitset starts; 0, a spare bitset, if it is no second
    row_at: np.ndarray  # by bit
    digits: np.ndarray  # by word
    bits: np.ndarray  # the spare bitset, then one for each second
    matching: np.ndarray  # [depth, word]: the rows that have the set there
    own_misses: np.ndarray  # a triangle, by depth and then term: the misses that only this term excludes
    options: np.ndarray  # [depth, option]
    levels: np.ndarray  # by depth


def scratch_for(units: np.ndarray, terms: Terms, planes: int, max_length: int) -> Scratch:
    """Room for the largest of `units`, whose entries lie in at most so many `planes`."""
    entries = units["end"] - units["start"]
    words = entries // 64 + np.minimum(planes, entries)
    seconds = np.minimum(terms.ranks.max() - terms.ranks[units["term"]], entries * len(terms.last_ranks))
    depths, term_count = min(max_length, MOST_TERMS + 1), len(terms.ranks)
    return Scratch(
        tallies=np.zeros((term_count, 2), np.int64),
        seen=np.empty(term_count, np.int64),
        seconds=np.empty(seconds.max(), _SECOND),
        bits_at=np.zeros(term_count, np.int64),
        row_at=np.empty(64 * words.max(), np.int32),
        digits=np.empty(words.max(), np.int64),
        bits=np.empty(((seconds + 1) * words).max(), np.int64),
        matching=np.empty((depths, words.max()), np.int64),
        own_misses=np.empty((depths * (depths + 1) // 2, words.max()), np.int64),
        options=np.empty((depths, seconds.max()), _OPTION),
        levels=np.empty(depths + 1, _LEVEL),
    )


@InPlaceKernel
def search_units(
    codes: Codes,
    entries: Entries,
    terms: Terms,
    units: np.ndarray,
    marking: Marking,
    scratch: Scratch,
    findings: MarkedSets,
) -> tuple[int, int, bool]:
    """Write the marked sets of two terms or more to `findings`.

    Returns the units finished before `findings` filled up, their number of sets, and if a set got too long.
    """
    used = int(np.int64(0))  # a literal would have the helpers compiled twice
    for number in range(len(units)):
        unit, rejected, used_before = units[number], findings.rejected[number], used
        seconds, used = _search_pairs(codes, entries, terms, unit, marking, scratch, findings, rejected, used)
        if used != FULL and seconds > 1 and marking.max_length > 2:
            hit_words, words = _lay_out_bits(codes, entries, unit, seconds, scratch)
            used = _descend(unit, seconds, hit_words, words, marking, scratch, findings, rejected, used)
        if used < 0:
            return number, used_before, used == TOO_LONG
    return len(units), used, False


@helper
def _search_pairs(
    codes: Codes,
    entries: Entries,
    terms: Terms,
    unit: np.void,
    marking: Marking,
    scratch: Scratch,
    findings: MarkedSets,
    rejected: np.ndarray,
    used: int,
) -> tuple[int, int]:
    """Record the unit's marked pairs and list its second terms. Returns their number, and the new `used`."""
    tallies, seconds, ranks, found = scratch.tallies, scratch.seconds, terms.ranks, findings.sets
    first, reports = unit["term"], unit["piece"] == 0
    count = 0
    for attribute in range(len(terms.last_ranks)):
        if terms.last_ranks[attribute] <= ranks[first]:
            continue
        offset, seen = np.uint64(codes.offsets[attribute]), 0
        for entry in range(np.uint64(unit["start"]), np.uint64(unit["end"])):
            own, plane = offset + code_at(codes, attribute, entries.rows[entry]), int(entries.planes[entry])
            if not (tallies[own, _HIT] | tallies[own, _MISS]):
                scratch.seen[seen] = own
                seen += 1
            tallies[own, np.uint64(plane // DIGITS)] += 1 << plane % DIGITS
        for at in range(seen):
            term = scratch.seen[at]
            hits, misses = tallies[term, _HIT], tallies[term, _MISS]
            tallies[term, _HIT] = tallies[term, _MISS] = 0
            if ranks[term] <= ranks[first]:
                continue
            if hits < marking.min_hits:
                rejected[INFREQUENT] += reports & (hits > 0)
                continue
            if marking.minimal & ((misses == terms.misses[first]) | (misses == terms.misses[term])):
                continue
            is_marked = hits * marking.denominator >= marking.numerator * (hits + misses)
            rejected[UNCERTAIN] += reports & (not is_marked)
            if is_marked & reports:
                if used == len(found):
                    return count, FULL
                found[used, HITS], found[used, MATCHES] = hits, hits + misses
                for column in range(TERMS, found.shape[1]):
                    found[used, column] = -1
                found[used, TERMS], found[used, TERMS + 1] = first, term
                used += 1
            if not (is_marked & marking.minimal):
                # Kept in order of rank, so that every task numbers the second terms alike.
                place = count
                while place and ranks[seconds[place - 1]["term"]] > ranks[term]:
                    seconds[place] = seconds[place - 1]
                    place -= 1
                second = seconds[place]
                second["term"], second["attribute"], second["misses"] = term, attribute, misses
                count += 1
    return count, used


@helper
def _lay_out_bits(
    codes: Codes, entries: Entries, unit: np.void, seconds: int, scratch: Scratch
) -> tuple[int, int]:
    """Make each second's bitset, a word holding one plane. Returns the words of hits, and of all entries."""
    row_at, bits, bits_at = scratch.row_at, scratch.bits, scratch.bits_at
    entry = unit["start"]
    hit_words = words = 0
    while entry < unit["end"]:
        plane = entries.planes[entry]
        for bit in range(64 * words, 64 * words + 64):
            row_at[bit] = -1
            if entry < unit["end"] and entries.planes[entry] == plane:
                row_at[bit] = entries.rows[entry]
                entry += 1
        scratch.digits[words] = plane % DIGITS
        hit_words += plane < DIGITS
        words += 1
    for word in range(np.uint64((seconds + 1) * words)):
        bits[word] = 0
    for second in range(seconds):
        bits_at[scratch.seconds[second]["term"]] = (second + 1) * words
    for attribute in range(len(codes.offsets) - 1):
        second = 0
        while second < seconds and scratch.seconds[second]["attribute"] != attribute:
            second += 1
        offset = np.uint64(codes.offsets[attribute])
        for bit in range(64 * words * (second < seconds)):
            row = row_at[np.uint64(bit)]
            if row >= 0:
                word = bits_at[offset + code_at(codes, attribute, np.uint32(row))] + (bit >> 6)
                bits[np.uint64(word)] |= np.int64(1) << (bit & 63)
    for second in range(seconds):
        bits_at[scratch.seconds[second]["term"]] = 0
    return hit_words, words


@helper
def _descend(
    unit: np.void,
    count: int,
    hit_words: int,
    words: int,
    marking: Marking,
    scratch: Scratch,
    findings: MarkedSets,
    rejected: np.ndarray,
    used: int,
) -> int:
    """Search the sets of three terms and more, given `count` second terms. Returns the new `used`."""
    seconds, options, levels, found = scratch.seconds, scratch.options, scratch.levels, findings.sets
    bits, digits, matching, own_misses = scratch.bits, scratch.digits, scratch.matching, scratch.own_misses
    # Unsigned indices spare the inner loops a check for negative ones, which would stop vectorization.
    zero, split, end = np.uint64(0), np.uint64(hit_words), np.uint64(words)
    for word in range(zero, end):
        matching[0, word] = -1
    for second in range(count):
        options[0, second]["second"], options[0, second]["misses"] = second, seconds[second]["misses"]
    levels[0]["term"], levels[0]["options"], levels[0]["next"] = unit["term"], count, unit["piece"]
    depth = 0
    while depth >= 0 and not findings.stop[0]:
        level, deeper = levels[depth], depth + 1
        at = level["next"]
        if at >= level["options"] - 1:
            depth -= 1
            continue
        if depth + 3 > MOST_TERMS:
            return TOO_LONG
        level["next"] += 1 if depth else unit["pieces"]
        added = options[depth, at]
        levels[deeper]["term"] = seconds[added["second"]]["term"]
        added_bits = np.uint64((added["second"] + 1) * words)
        for word in range(zero, end):
            matching[deeper, word] = matching[depth, word] & bits[added_bits + word]
        above, here = depth * (depth - 1) // 2, deeper * depth // 2
        if marking.minimal:
            for earlier in range(depth):
                for word in range(split, end):
                    own_misses[here + earlier, word] = (
                        own_misses[above + earlier, word] & bits[added_bits + word]
                    )
            for word in range(split, end):
                own_misses[here + depth, word] = matching[depth, word] ^ matching[deeper, word]
        kept, can_grow = 0, depth + 3 < marking.max_length
        for other in range(at + 1, level["options"]):
            last = options[depth, other]
            if seconds[last["second"]]["attribute"] == seconds[added["second"]]["attribute"]:
                continue
            last_bits = np.uint64((last["second"] + 1) * words)
            hits = 0
            for word in range(zero, split):
                hits += popcount(matching[deeper, word] & bits[last_bits + word]) << (digits[word] & 63)
            if hits < marking.min_hits:
                rejected[INFREQUENT] += hits > 0
                continue
            misses = 0
            for word in range(split, end):
                misses += popcount(matching[deeper, word] & bits[last_bits + word]) << (digits[word] & 63)
            is_marked = hits * marking.denominator >= marking.numerator * (hits + misses)
            rejected[UNCERTAIN] += not is_marked
            if not (is_marked | can_grow):
                continue
            if marking.minimal:
                is_needed = (misses != added["misses"]) & (misses != last["misses"])
                earlier = 0
                while is_needed & (earlier < depth):
                    is_needed = False
                    for word in range(split, end):
                        if own_misses[here + earlier, word] & bits[last_bits + word]:
                            is_needed = True
                            break
                    earlier += 1
                if not is_needed:
                    continue
            if is_marked:
                if used == len(found):
                    return FULL
                found[used, HITS], found[used, MATCHES] = hits, hits + misses
                levels[depth + 2]["term"] = seconds[last["second"]]["term"]
                for place in range(found.shape[1] - TERMS):
                    found[used, TERMS + place] = levels[place]["term"] if place < depth + 3 else -1
                used += 1
            if can_grow & (not (is_marked & marking.minimal)):
                options[deeper, kept]["second"], options[deeper, kept]["misses"] = last["second"], misses
                kept += 1
        if kept > 1:
            levels[deeper]["options"], levels[deeper]["next"] = kept, 0
            depth = deeper
    return used
