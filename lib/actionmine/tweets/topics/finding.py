"""Finds the topics of a sample of texts, and names them. Labels have no part in it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from actionmine.text.lemmas import Sort
from actionmine.text.subject_words import NO_NAMES
from actionmine.tweets.topics.contexts import Contexts
from actionmine.tweets.topics.grouping import Group, Settings, word_groups
from actionmine.tweets.topics.sample import Sample
from actionmine.tweets.topics.topic import Topic, bar_for, phrase_places

MOST_TOPICS = 30

_LEAST_SHARE = 0.2  # of a group's mentions, for its nouns to name it
_TROUBLE = 8  # how much worse than the usual tone a verb's must be, for it to name a trouble


def find_topics(sample: Sample, settings: Settings | None = None) -> tuple[Topic, ...]:
    """Those most complained of come first."""
    sample = Sample(sample.table.filter(~pl.col("foreign")))
    contexts = Contexts.of(sample)
    if not len(contexts.lemmas):
        return ()
    tones, scored = sample.tones[contexts.places], []
    for group in word_groups(contexts, settings or Settings()):
        own = tones[np.isin(contexts.words, group)]
        head, bar = _head(contexts, group, own.mean() > tones.mean() + _TROUBLE), bar_for(own)
        if head is not None and (complaints := int(np.maximum(own - bar, 0).sum())):
            scored.append((-complaints, head, group, bar))
    spellings = _spellings(contexts)
    return tuple(
        Topic(
            _name(contexts, head, group, spellings),
            tuple(spellings[word] for word in dict.fromkeys([head, *group])),
            tuple(contexts.names[word] for word in group),
            bar,
        )
        for _, head, group, bar in sorted(scored)[:MOST_TOPICS]
    )


def with_bars(topics: Sequence[Topic], sample: Sample) -> tuple[tuple[Topic, ...], list[str]]:
    """Given topics, with the bars that the sample sets them; and the names of those that it lacks."""
    keys = list(dict.fromkeys(key for topic in topics for key in topic.keys))
    found = dict(
        zip(keys, phrase_places(sample.vocabulary, sample.lemmas, sample.sentences, keys), strict=True)
    )
    tones = {
        topic: sample.tones[np.unique(np.concatenate([found[key] for key in topic.keys]))] for topic in topics
    }
    unseen = [topic.name for topic in topics if not len(tones[topic])]
    return tuple(replace(topic, bar=bar_for(tones[topic])) for topic in topics), unseen


def _head(contexts: Contexts, group: Group, is_trouble: bool) -> int | None:
    """The word that names a group: a thing or, for a trouble, an event. None if there is neither."""
    sorts = (Sort.NOUN, Sort.VERB) if is_trouble else (Sort.NOUN,)
    heads = [w for w in group if contexts.sorts[w] in sorts]
    heads = [w for w in heads if contexts.sorts[w] == Sort.NOUN or contexts.names[w] not in NO_NAMES]
    if contexts.mentions[heads].sum() < _LEAST_SHARE * contexts.mentions[group].sum():
        return None
    return heads[0]


def _name(contexts: Contexts, head: int, group: Group, spellings: list[str]) -> str:
    """With the word that mostly comes before or after the head, as in "customer service"."""
    pairs = [pair for word in group if word != head for pair in ((word, head), (head, word))]
    if (
        pairs
        and contexts.compounds[pair := max(pairs, key=contexts.compounds.__getitem__)] * 2
        > contexts.texts[head]
    ):
        return " ".join(spellings[word] for word in pair)
    return spellings[head]


def _spellings(contexts: Contexts) -> list[str]:
    """By word: its base form if people write that too, or else their commonest spelling."""
    written = contexts.sample.table["word"].gather(contexts.places)
    counts = pl.DataFrame({"number": contexts.words, "word": written}).group_by("number", "word").len()
    counts = counts.with_columns(pl.col("word").str.strip_prefix("#").str.strip_suffix("'s"))
    is_base = counts["word"] == pl.Series(contexts.names).gather(counts["number"])
    is_usual = is_base & (20 * counts["len"] > contexts.mentions[counts["number"].to_numpy()])
    ranked = counts.sort("number", ~is_usual, -pl.col("len").cast(pl.Int64), "word")
    return ranked.unique("number", keep="first", maintain_order=True)["word"].to_list()
