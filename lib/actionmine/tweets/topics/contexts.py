"""The words that may belong to a topic, and the company that each keeps."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from actionmine.text.lemmas import Sort
from actionmine.text.stopwords import STOP_WORDS, word_set
from actionmine.tweets.topics.sample import TextSample

MOST_WORDS = 400
MOST_CONTEXTS = 1000
LEAST_TEXTS = 4

_NEAR, _IN_CLAUSE = 12, 6  # tokens either way
_BEFORE_VERBS = word_set("to i we you they it will would not won't never don't didn't doesn't can can't")
_JOINING = (",", "and", "or", "nor", "&", "/", "vs")
_COPULAS = ("is", "was", "are", "were")
# They would make alike whatever is often judged.
_ANY_VERDICT = word_set(
    """good great excellent amazing wonderful best nice fine ok okay outstanding fantastic perfect superb
    bad terrible awful poor worst horrible average mediocre"""
)


@dataclass(frozen=True)
class Contexts:
    """Word w is the sample's lemma `lemmas[w]`, the commonest first. Context c is its lemma c."""

    sample: TextSample
    lemmas: np.ndarray
    texts: np.ndarray  # by word: how many have it
    places: np.ndarray  # the tokens that are one of the words
    words: np.ndarray  # and which

    @classmethod
    def of(cls, sample: TextSample) -> "Contexts":
        lemmas, count = sample.lemmas, len(sample.vocabulary)
        places = np.flatnonzero(sample.sorts)
        texts = np.bincount(_distinct(sample.texts[places] * count + lemmas[places]) % count, minlength=count)
        texts[_are_tags(sample)] = 0
        chosen = np.argsort(-texts, kind="stable")[:MOST_WORDS]
        chosen = chosen[texts[chosen] >= LEAST_TEXTS]
        word_of = np.full(count, -1)
        word_of[chosen] = np.arange(len(chosen))
        places = places[word_of[lemmas[places]] >= 0]
        return cls(sample, chosen, texts[chosen], places, word_of[lemmas[places]])

    @cached_property
    def names(self) -> list[str]:
        return self.sample.vocabulary.gather(self.lemmas).to_list()

    @cached_property
    def mentions(self) -> np.ndarray:
        return np.bincount(self.words)

    def mean(self, by_place: np.ndarray) -> np.ndarray:
        """By word."""
        return np.bincount(self.words, by_place) / self.mentions

    def follows(self, words: frozenset[str]) -> np.ndarray:
        """By place: whether the token before is one of `words`."""
        return self.sample.is_word(words)[self.places - 1] & (self.places > 0)

    @cached_property
    def sorts(self) -> np.ndarray:
        """What each word most often is here."""
        sorts = np.where(self.follows(_BEFORE_VERBS), Sort.VERB, self.sample.sorts[self.places])
        sorts[self.follows(word_set("a an the my our your their no"))] = Sort.NOUN
        sorts[self.sample.sorts[self.places] == Sort.ADJECTIVE] = Sort.ADJECTIVE
        return np.argmax([self.mean(sorts == sort) for sort in Sort], axis=0)

    @cached_property
    def is_name(self) -> np.ndarray:
        """By word: whether it is a noun that mostly has a capital, even inside a sentence."""
        table = self.sample.table
        inside = ~table["new_sentence"].to_numpy()[self.places]
        capitals = self.mean(table["capital"].to_numpy()[self.places] & inside)
        return (self.sorts == Sort.NOUN) & (capitals > 0.6 * self.mean(inside))

    @cached_property
    def is_telling(self) -> np.ndarray:
        """By context: whether it says anything of the subject."""
        contexts = self.sample.vocabulary.head(MOST_CONTEXTS)
        is_telling = contexts.str.contains(r"^\p{L}+$") & ~contexts.is_in([*STOP_WORDS, *_ANY_VERDICT])
        return is_telling.to_numpy()

    @cached_property
    def before(self) -> np.ndarray:
        return self._count((-2, -1), self.sample.sentences)

    @cached_property
    def after(self) -> np.ndarray:
        return self._count((1, 2), self.sample.sentences)

    @cached_property
    def in_clause(self) -> np.ndarray:
        return self._count(_around(_IN_CLAUSE), self.sample.clauses)

    @cached_property
    def near(self) -> np.ndarray:
        return self._count(_around(_NEAR), self.sample.texts)

    @cached_property
    def compounds(self) -> np.ndarray:
        """`[word, word]`: how often the second comes right after the first."""
        return self._pairs(1, np.ones(len(self.places), bool))

    @cached_property
    def listed(self) -> np.ndarray:
        """`[word, word]`: how often they stand side by side: "food and wine", "food is..., wine is"."""
        is_joined = np.append(self.sample.is_word(_JOINING), False)[self.places + 1]
        pairs = np.sum([self._pairs(gap, is_joined) for gap in (2, 3, 4)], axis=0)
        subjects = np.flatnonzero(np.append(self.sample.is_word(_COPULAS), False)[self.places + 1])
        texts, clauses = (spans[self.places[subjects]] for spans in (self.sample.texts, self.sample.clauses))
        follow = np.flatnonzero((np.diff(texts) == 0) & (np.diff(clauses) > 0) & (np.diff(clauses) < 3))
        np.add.at(pairs, (self.words[subjects[follow]], self.words[subjects[follow + 1]]), 1)
        pairs = pairs * (self.sorts[:, None] == self.sorts)
        return pairs + pairs.T

    def clauses_with_both(self, groups: list[list[int]]) -> np.ndarray:
        """`[group, group]`, of groups of words."""
        group_of = np.full(len(self.lemmas), len(groups))
        group_of[np.concatenate(groups)] = np.repeat(np.arange(len(groups)), list(map(len, groups)))
        size = len(groups) + 1
        pairs = _distinct(self.sample.clauses[self.places] * size + group_of[self.words])
        clauses, found = np.divmod(pairs, size)
        cells, firsts = list[np.ndarray](), np.arange(len(pairs))
        while len(firsts):  # a clause's groups follow each other
            cells.append(found[firsts] * size + found[firsts + len(cells)])
            firsts = firsts[firsts + len(cells) < len(pairs)]
            firsts = firsts[clauses[firsts + len(cells)] == clauses[firsts]]
        both = np.bincount(np.concatenate(cells), minlength=size * size)
        return np.maximum(both.reshape(size, size), both.reshape(size, size).T)[:-1, :-1]

    def _count(self, offsets: tuple[int, ...], spans: np.ndarray) -> np.ndarray:
        """`[word, context]`: how often the context lies at one of `offsets`, within the same span."""
        width, margin = len(self.is_telling), max(map(abs, offsets))
        spans = np.pad(spans.astype(np.int32), margin, constant_values=-1)
        contexts = np.pad(np.minimum(self.sample.lemmas, width).astype(np.int32), margin)
        places = self.places + margin
        own_spans, starts = spans[places], self.words * (width + 1)
        cells = [(starts + contexts[places + gap])[spans[places + gap] == own_spans] for gap in offsets]
        counts = np.bincount(np.concatenate(cells), minlength=len(self.lemmas) * (width + 1))
        return counts.reshape(-1, width + 1)[:, :width].astype(np.float32)

    def _pairs(self, gap: int, is_counted: np.ndarray) -> np.ndarray:
        others = np.minimum(np.searchsorted(self.places, self.places + gap), len(self.places) - 1)
        texts, size = self.sample.texts[self.places], len(self.lemmas)
        is_counted = is_counted & (self.places[others] == self.places + gap) & (texts[others] == texts)
        cells = (self.words * size + self.words[others])[is_counted]
        return np.bincount(cells, minlength=size * size).reshape(size, size)


def _distinct(numbers: np.ndarray) -> np.ndarray:
    numbers = np.sort(numbers)
    return numbers[np.diff(numbers, prepend=-1) > 0]


def _around(reach: int) -> tuple[int, ...]:
    return tuple(offset for offset in range(-reach, reach + 1) if offset)


def _are_tags(sample: TextSample) -> np.ndarray:
    """By lemma: whether it is mostly a hashtag, or the handle of whoever is addressed."""
    counts = np.bincount(sample.lemmas)
    tagged = np.bincount(sample.lemmas, sample.table["word"].str.starts_with("#").to_numpy())
    vocabulary = pl.DataFrame({"lemma": sample.vocabulary, "count": counts})
    handles = vocabulary.filter(pl.col("lemma").str.starts_with("@")).select(
        pl.col("lemma").str.replace_all("^@|s$", ""), handles="count"
    )
    as_handle = vocabulary.select(pl.col("lemma").str.strip_suffix("s")).join(
        handles.group_by("lemma").sum(), on="lemma", how="left", maintain_order="left"
    )
    return (tagged > 0.75 * counts) | (as_handle["handles"].fill_null(0).to_numpy() > 2 * counts)
