"""VADER's rules for the valence of each word in its context (Hutto and Gilbert, 2014), on arrays.

The arithmetic keeps the order of vaderSentiment 3.3.2, so that the results are equal to the last bit.
"""

import heapq
from collections import defaultdict
from functools import cache

import numpy as np
from vaderSentiment.vaderSentiment import BOOSTER_DICT, C_INCR, N_SCALAR, NEGATE, SPECIAL_CASES

from actionmine.text.resources import package_file
from actionmine.text.words import Vocabulary, Words, neighbours

_RULE_WORDS = "at but doubt kind least never no nor of or so this very without"
_BOOST_BY_DISTANCE = {1: 1.0, 2: 0.95, 3: 0.9}
# Where a phrase may lie, as offsets from the scored word. A later idiom overrides an earlier one.
_IDIOM_SPANS = ((-3, -2), (-3, -2, -1), (-2, -1), (-2, -1, 0), (-1, 0), (0, 1), (0, 1, 2))
_BOOSTER_SPANS = ((-3, -2, -1), (-3, -2), (-2, -1))


def read_vader_table(name: str) -> dict[str, str]:
    lines = package_file("vaderSentiment", name).read_text(encoding="utf-8").strip().split("\n")
    return {fields[0]: fields[1] for fields in (line.strip().split("\t", 2) for line in lines)}


@cache
def vader_lexicon() -> dict[str, float]:
    """Each word that VADER scores, with its valence."""
    return {word: float(valence) for word, valence in read_vader_table("vader_lexicon.txt").items()}


class _Tables:
    """VADER's word lists as arrays indexed by word code."""

    def __init__(self) -> None:
        lexicon = vader_lexicon()
        others = " ".join([*BOOSTER_DICT, *SPECIAL_CASES, *NEGATE, _RULE_WORDS]).split()
        words = list(dict.fromkeys([*lexicon, *others]))
        self.vocabulary = Vocabulary(words)
        self.code = {word: code for code, word in enumerate(words, start=1)}
        self.valence = self._by_code(lexicon)
        self.boost = self._by_code(BOOSTER_DICT)
        self.in_lexicon = self._by_code(dict.fromkeys(lexicon, 1.0)) > 0
        self.negates = self._by_code(dict.fromkeys(NEGATE, 1.0)) > 0

    def _by_code(self, values: dict[str, float]) -> np.ndarray:
        return np.array([0.0, *(values.get(word, 0.0) for word in self.code)])


_tables = cache(_Tables)


class _Context:
    """The words from three before to two after each scored word."""

    def __init__(self, words: Words, codes: np.ndarray, places: np.ndarray) -> None:
        self.codes = {offset: neighbours(codes, words.rows, places, offset) for offset in range(-3, 3)}
        self.words_before = places - np.searchsorted(words.rows, words.rows[places])

    def has(self, offset: int, *choices: str) -> np.ndarray:
        return np.logical_or.reduce([self.codes[offset] == _tables().code[word] for word in choices])

    def phrases(self, span: tuple[int, ...], values: dict[str, float]) -> list[tuple[np.ndarray, float]]:
        """For each phrase as long as `span`, where it lies there, and its value."""
        return [
            (np.logical_and.reduce(list(map(self.has, span, phrase.split()))), value)
            for phrase, value in values.items()
            if phrase.count(" ") == len(span) - 1
        ]


def word_valences(words: Words) -> tuple[np.ndarray, np.ndarray]:
    """The row and the valence of each word that is not neutral, in reading order."""
    tables = _tables()
    codes = tables.vocabulary.codes(words.lower)[words.codes]
    places = np.flatnonzero((tables.in_lexicon & (tables.boost == 0))[codes])
    context = _Context(words, codes, places)
    shouted = _shouted(words)
    negates = tables.negates[codes] | words.each(words.lower.str.contains("n't", literal=True))

    valence = _after_no(context)
    valence = valence + shouted[places] * np.where(valence > 0, C_INCR, -C_INCR)
    for distance, share in _BOOST_BY_DISTANCE.items():
        before = context.codes[-distance]
        boost = tables.boost[before] * np.where(valence < 0, -1, 1)
        is_loud = (boost != 0) & neighbours(shouted, words.rows, places, -distance)
        boost = boost + is_loud * np.where(valence > 0, C_INCR, -C_INCR)
        negated = neighbours(negates, words.rows, places, -distance)
        changed = (valence + boost * share) * _negation_factor(context, distance, negated)
        if distance == 3:
            changed = _with_phrases(context, changed)
        valence = np.where((context.words_before >= distance) & ~tables.in_lexicon[before], changed, valence)
    valence[context.has(-1, "least") & ~context.has(-2, "at", "very")] *= N_SCALAR
    valence[context.has(0, "kind") & context.has(1, "of")] = 0

    places, valence = places[valence != 0], valence[valence != 0]
    _weigh_around_but(words, np.flatnonzero(codes == tables.code["but"]), places, valence)
    return words.rows[places], valence


def _shouted(words: Words) -> np.ndarray:
    """The words in capitals, in texts that are not all capitals."""
    in_capitals = ~words.spellings.str.contains("[a-z]").to_numpy()
    in_capitals[in_capitals] = list(map(str.isupper, words.spellings.filter(in_capitals).to_list()))
    upper = in_capitals[words.codes]
    has_other_words = np.bincount(words.rows[~upper], minlength=words.row_count) > 0
    return upper & has_other_words[words.rows]


def _after_no(context: _Context) -> np.ndarray:
    """The word "no" negates what follows, and then has no valence of its own."""
    tables = _tables()
    listed = tables.valence[context.codes[0]]
    negates_next = context.has(0, "no") & tables.in_lexicon[context.codes[1]]
    negated = context.has(-1, "no") | context.has(-2, "no")
    negated |= context.has(-3, "no") & context.has(-1, "or", "nor")
    return np.select([negated, negates_next], [listed * N_SCALAR, 0.0], listed)


def _negation_factor(context: _Context, distance: int, negated: np.ndarray) -> np.ndarray:
    """A negation flips the valence, but "never so" stresses it and "without doubt" leaves it."""
    if distance == 1:
        return np.where(negated, N_SCALAR, 1.0)
    stressed = context.has(-distance, "never") & context.has(1 - distance, "so", "this")
    if distance == 3:
        stressed |= context.has(-1, "so", "this")
    certain = context.has(-distance, "without") & (
        context.has(1 - distance, "doubt") | context.has(-1, "doubt")
    )
    return np.select([stressed, certain, negated], [1.25, 1.0, N_SCALAR], 1.0)


def _with_phrases(context: _Context, valence: np.ndarray) -> np.ndarray:
    for span in _IDIOM_SPANS:
        for found, value in context.phrases(span, SPECIAL_CASES):
            valence[found] = value
    for span in _BOOSTER_SPANS:
        for found, value in context.phrases(span, BOOSTER_DICT):
            valence[found] += value
    return valence


def _weigh_around_but(words: Words, buts: np.ndarray, places: np.ndarray, valence: np.ndarray) -> None:
    """Halve the valences before a text's first "but" and add half to those after it, in place."""
    rows, first = np.unique(words.rows[buts], return_index=True)
    scored_rows = words.rows[places]
    starts, ends = np.searchsorted(scored_rows, rows), np.searchsorted(scored_rows, rows, side="right")
    turns = np.searchsorted(places, buts[first])
    for start, turn, end in zip(starts.tolist(), turns.tolist(), ends.tolist(), strict=True):
        values = valence[start:end].tolist()
        # VADER finds each word by its value, so it may weigh an earlier word of that value a second time.
        holders: defaultdict[float, list[int]] = defaultdict(list)
        for place, value in enumerate(values):
            earliest = heapq.heappushpop(holders[value], place)
            values[earliest] = value * (0.5 if earliest < turn - start else 1.5)
            heapq.heappush(holders[values[earliest]], earliest)
        valence[start:end] = values
