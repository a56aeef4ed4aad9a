"""A topic, its mentions in texts, and which texts raise it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from actionmine.tables.columns import Column
from actionmine.text.arrays import flatten, nested, positions

# Lists that a tweet carries until the topics are known: what it speaks of, and in what tone.
MENTIONS, TONES = "␞mentions", "␞tones"
LOWEST_BAR, HIGHEST_BAR = -5, 10


@dataclass(frozen=True)
class Topic:
    name: str
    words: tuple[str, ...]  # as they print
    keys: tuple[str, ...]  # the same in base forms, with a space between those of a phrase
    bar: int = HIGHEST_BAR  # a mention in a tone above this raises the topic

    @property
    def column(self) -> Column:
        return Column.of_topic(self.name, self.words)


# No base form has capitals, so no text raises it.
# Mined where none was found, so that the answer is "no rules" and not an error.
NO_TOPIC = Topic("(none)", (), ("NONE",))


def bar_for(tones: np.ndarray) -> int:
    """The more a topic is complained of, the less it takes: to name a delay is a complaint already."""
    return int(np.clip(round(HIGHEST_BAR - 0.3 * tones.mean()), LOWEST_BAR, HIGHEST_BAR)) if len(tones) else 0


def phrase_places(
    vocabulary: pl.Series, lemmas: np.ndarray, sentences: np.ndarray, keys: Sequence[str]
) -> list[np.ndarray]:
    """For each key, the tokens of `vocabulary[lemmas]` at which it starts."""
    phrase_of, parts = flatten(pl.Series(keys, dtype=pl.String).str.split(" "))
    phrases = np.split(positions(parts, vocabulary), np.flatnonzero(np.diff(phrase_of)) + 1) if keys else []
    starts = np.flatnonzero(np.isin(lemmas, [phrase[0] for phrase in phrases]))
    starts = starts[np.argsort(lemmas[starts], kind="stable")]
    firsts, found = lemmas[starts], []
    for first, *rest in phrases:
        places = starts[slice(*np.searchsorted(firsts, [first, first + 1]))]
        for gap, lemma in enumerate(rest, start=1):
            places = places[places + gap < len(lemmas)]
            places = places[(lemmas[places + gap] == lemma) & (sentences[places + gap] == sentences[places])]
        found.append(places)
    return found


def raised(tweets: pl.DataFrame, topics: Sequence[Topic]) -> np.ndarray:
    """`[topic, tweet]`, from MENTIONS and TONES."""
    rows, mentions = flatten(tweets[MENTIONS])
    keys = pl.Series([key for topic in topics for key in topic.keys], dtype=pl.String).unique()
    key_of = positions(mentions, keys)
    tones = tweets[TONES].explode(empty_as_null=False).to_numpy()[key_of >= 0]
    rows, key_of = rows[key_of >= 0], key_of[key_of >= 0]
    flags = np.zeros((len(topics), tweets.height), bool)
    for topic, row in zip(topics, flags, strict=True):
        row[rows[keys.is_in(topic.keys).to_numpy()[key_of] & (tones > topic.bar)]] = True
    return flags


def names_raised(tweets: pl.DataFrame, topics: Sequence[Topic]) -> pl.Series:
    """Each complete tweet's topics, as a list in their order."""
    flags = np.array([tweets[topic.column.name] for topic in topics], bool).reshape(
        len(topics), tweets.height
    )
    rows, numbers = np.nonzero(flags.T)
    return nested(
        pl.Series([topic.name for topic in topics], dtype=pl.String).gather(numbers), rows, tweets.height
    )
