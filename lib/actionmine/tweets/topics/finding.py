"""Finds the topics of a sample of texts, and names them. Labels have no part in it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from actionmine.text.lemmas import Sort, are_known
from actionmine.text.subject_words import NO_NAMES
from actionmine.tweets.topics.contexts import Contexts
from actionmine.tweets.topics.grouping import Group, Settings, word_groups
from actionmine.tweets.topics.sample import TextSample
from actionmine.tweets.topics.topic import Topic, bar_for, phrase_places

MOST_TOPICS = 30

_LEAST_PART = 0.02  # of the commonest word's texts; a rarer word adds more noise than texts
_LEAST_SHARE = 0.2  # of a group's mentions, for its nouns to name it
_CLEAR, _LEAST_CLEAR = 25, 0.05  # the tone of a clear complaint, and a topic's least share of those
_TROUBLE = 8  # how much worse than the usual tone a verb's must be, for it to name a trouble


def find_topics(sample: TextSample, settings: Settings | None = None) -> tuple[Topic, ...]:
    """Those most complained of come first."""
    sample = TextSample(sample.table.filter(~pl.col("foreign")))
    contexts = Contexts.of(sample)
    if not len(contexts.lemmas):
        return ()
    tones, scored = sample.tones[contexts.places], []
    for group in word_groups(contexts, settings or Settings()):
        group = [word for word in group if contexts.texts[word] >= _LEAST_PART * contexts.texts[group[0]]]
        own = tones[np.isin(contexts.words, group)]
        head, bar = _head(contexts, group, own.mean() > tones.mean() + _TROUBLE), bar_for(own)
        if head is not None and (own > _CLEAR).sum() >= 2 + _LEAST_CLEAR * len(own):
            scored.append((-int(np.maximum(own - bar, 0).sum()), head, group, bar))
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


def with_bars(topics: Sequence[Topic], sample: TextSample) -> tuple[tuple[Topic, ...], list[str]]:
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
    return max(heads, key=lambda word: contexts.texts[word] * (2 if contexts.sorts[word] == Sort.NOUN else 1))


def _name(contexts: Contexts, head: int, group: Group, spellings: list[str]) -> str:
    """With the word that mostly comes before or after the head, as in "customer service"."""
    nouns = [word for word in group if word != head and contexts.sorts[[word, head]].max() == Sort.NOUN]
    pairs = [pair for word in nouns for pair in ((word, head), (head, word))]
    if (
        pairs
        and contexts.compounds[pair := max(pairs, key=contexts.compounds.__getitem__)] * 2
        > contexts.texts[head]
    ):
        return " ".join(spellings[word] for word in pair)
    return spellings[head]


def _spellings(contexts: Contexts) -> list[str]:
    """By word: its base form, unless that would be no word or another, as "itune" and "park" would."""
    written = (
        contexts.sample.table["word"].gather(contexts.places).str.strip_prefix("#").str.strip_suffix("'s")
    )
    counts = pl.DataFrame({"number": contexts.words, "word": written}).group_by("number", "word").len()
    ranked = counts.sort("number", "len", "word", descending=[False, True, False])
    names, commonest = (
        pl.Series(contexts.names),
        ranked.unique("number", keep="first", maintain_order=True)["word"],
    )
    is_gerund = commonest.str.ends_with("ing") & pl.Series(contexts.sorts == Sort.NOUN)
    return names.zip_with(are_known(names) & ~is_gerund, commonest).to_list()
