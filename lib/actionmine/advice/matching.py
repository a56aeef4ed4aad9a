"""Which rules apply to which objects: a bitset of rules per value, intersected along an object's row."""

from collections.abc import Iterator

import numpy as np

from actionmine.advice.own_actions import open_places
from actionmine.base.compiled import Kernel, popcount
from actionmine.flow.shuffling import scramble
from actionmine.rules.batches import RuleBatch
from actionmine.tables.layout import NO_TERM, Layout

_PAIRS = 1 << 19  # handed out at once


@Kernel
def _match(
    objects: np.ndarray,
    bitset_of: np.ndarray,
    bitsets: np.ndarray,
    after: np.ndarray,
    places: np.ndarray,
    tokens: np.ndarray,
    limit: int,
    distinct: bool,
    pairs: np.ndarray,
) -> tuple[int, int]:
    """Fill `pairs` with (object, rule), up to `limit` each. Returns the counts of objects and pairs."""
    rows, seen, count = np.zeros(objects.shape[1], np.int64), np.zeros(limit, np.int64), 0
    for number in range(len(objects)):
        if count + limit > len(pairs):
            return number, count
        for column in range(len(rows)):
            rows[column] = bitset_of[objects[number, column]]
        found = 0
        for word in range(bitsets.shape[1]):
            bits = np.int64(-1)
            for row in rows:
                bits &= bitsets[row, word]
                if not bits:
                    break
            while bits and found < limit:
                rule = 64 * word + popcount((bits & -bits) - 1)
                bits &= bits - 1
                changes = np.int64(0)  # a hash of the values that the object lacks
                for place in range(after.shape[1]):
                    term = after[rule, place]
                    if term != NO_TERM and term != objects[number, places[rule, place]]:
                        changes += tokens[term]
                is_new = changes != 0
                for earlier in range(found if distinct else 0):
                    is_new &= seen[earlier] != changes
                if is_new:
                    seen[found], pairs[count, 0], pairs[count, 1] = changes, number, rule
                    found, count = found + 1, count + 1
            if found == limit:
                break
    return len(objects), count


class RuleIndex:
    """Objects are rows of terms, one for each of `attributes`, which must hold all that the rules name."""

    def __init__(self, rules: RuleBatch, layout: Layout, attributes: np.ndarray) -> None:
        self._after = rules.after
        self._places = np.searchsorted(attributes, layout.attribute_of[rules.after]).astype(np.int32)
        self._tokens = scramble(np.arange(layout.term_count)).view(np.int64)
        is_condition = (rules.after != NO_TERM) & ~open_places(rules, layout)
        numbers, terms, columns = (
            np.nonzero(is_condition)[0],
            rules.before[is_condition],
            self._places[is_condition],
        )
        # An attribute's values that no rule names share one bitset: the rules that ask nothing of it.
        bitsets = np.zeros((len(attributes), -(-len(rules) // 64) * 8), np.uint8)
        for column, bitset in enumerate(bitsets):
            is_free = np.arange(8 * len(bitset)) < len(rules)
            is_free[numbers[columns == column]] = False
            bitset[:] = np.packbits(is_free, bitorder="little")
        column_of = np.searchsorted(attributes, layout.attribute_of[:-1])
        named = np.unique(terms)
        self._bitset_of = column_of.copy()
        self._bitset_of[named] = len(attributes) + np.arange(len(named))
        bitsets = bitsets[np.concatenate([np.arange(len(attributes)), column_of[named]])]
        np.bitwise_or.at(
            bitsets, (self._bitset_of[terms], numbers >> 3), (1 << (numbers & 7)).astype(np.uint8)
        )
        self._bitsets = bitsets.view("<i8")

    def matches(self, objects: np.ndarray, top: int | None, tiny: bool) -> Iterator[np.ndarray]:
        """Batches of (object, rule), rising. With `top`, an object's first rules whose changes differ."""
        limit = min(top or len(self._after), len(self._after))
        start = 0
        while limit and start < len(objects):
            pairs = np.empty((min(_PAIRS + limit, len(objects) * limit), 2), np.int64)
            index = (self._bitset_of, self._bitsets, self._after, self._places, self._tokens)
            done, count = _match(objects[start:], *index, limit, top is not None, pairs, tiny=tiny)
            pairs[:count, 0] += start
            start += done
            yield pairs[:count]
