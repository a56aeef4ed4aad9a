"""Gathers words into groups: synonyms first, then related groups, then minor groups into major ones."""

import re
from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from actionmine.text.lemmas import Sort
from actionmine.text.stopwords import word_set
from actionmine.tweets.topics import likeness
from actionmine.tweets.topics.contexts import Contexts

Group = list[int]  # words, the commonest first


@dataclass(frozen=True)
class Settings:
    """Least scores for joining, and what adds to a score. `bench/accuracy/topics.py` tries others."""

    rare_synonym: float = 0.28
    common_synonym: float = 0.58  # a common word can stand alone, so it needs more
    shared_stem: float = 0.2
    listed: float = 2.5  # taken off, for each mention in a list with the other
    related: float = 0.29
    minor: float = 0.5


_COMPOUND = 0.4  # of the commoner noun's texts have the other beside it
_AFTER_THIS, _FAR_COMMONER = 0.08, 2.5
_MAJORS, _MINOR_SIZE, _LEAST_MINOR = 8, 0.5, 12
_INSEPARABLE = 0.75  # of a group's texts have the other


def word_groups(contexts: Contexts, settings: Settings) -> list[Group]:
    """Without those that stand for what all the texts are about."""
    alike = likeness.interchangeable(contexts)
    synonyms = _synonyms(contexts, alike, settings)
    is_whole, is_telling = _are_whole(contexts, synonyms), contexts.is_telling.copy()
    groups = [group for group, whole in zip(synonyms, is_whole, strict=True) if not whole]
    wholes = contexts.lemmas[[word for number in np.flatnonzero(is_whole) for word in synonyms[number]]]
    is_telling[wholes[wholes < len(is_telling)]] = False
    if len(groups) < 2:
        return groups
    groups = _related(contexts, _with_inseparable(contexts, groups), alike, is_telling, settings)
    return _with_inseparable(contexts, _with_minor(contexts, groups, alike, is_telling, settings))


def _synonyms(contexts: Contexts, alike: np.ndarray, settings: Settings) -> list[Group]:
    texts, singles = contexts.texts, [[word] for word in range(len(contexts.texts))]
    scores = alike + settings.shared_stem * _share_stems(contexts.names) - _apart(contexts, singles, settings)
    scores -= 0.15 * (contexts.is_name[:, None] != contexts.is_name)
    is_noun = contexts.sorts == Sort.NOUN
    are_compound = contexts.compounds + contexts.compounds.T > _COMPOUND * np.maximum(texts[:, None], texts)
    scores[are_compound & is_noun & is_noun[:, None]] = 1
    bars = ([0, 0.3 * texts[:20].mean()], [settings.rare_synonym, settings.common_synonym])
    return _merged(singles, scores, texts, bars)


def _are_whole(contexts: Contexts, groups: list[Group]) -> np.ndarray:
    """Reviews say "this camera" of the whole, and "the lens" of a part.

    And a word far commoner than any other is where troubles happen, as in "my flight was delayed".
    """
    after_this = _summed(np.bincount(contexts.words, contexts.follows(word_set("this"))), groups)
    is_whole = after_this > _AFTER_THIS * _summed(contexts.mentions, groups) + 1
    if len(groups) > 1:
        is_whole[0] |= contexts.texts[0] > _FAR_COMMONER * contexts.texts[groups[1][0]]
    return is_whole


def _related(
    contexts: Contexts, groups: list[Group], alike: np.ndarray, is_telling: np.ndarray, settings: Settings
) -> list[Group]:
    sizes = _summed(contexts.texts, groups)
    # Counted as its own context now and then, a group is also related to those that come with it.
    near = _contexts_of(contexts, contexts.near, groups, own=0.3)[:, is_telling]
    scores = 0.8 * likeness.related(near, sizes) + 0.2 * _between(contexts, alike, groups)
    is_name = contexts.is_name[[group[0] for group in groups]]
    scores[is_name] = scores[:, is_name] = -1  # each party or person is a topic alone
    return _merged(groups, scores - _apart(contexts, groups, settings), sizes, ([0], [settings.related]))


def _with_minor(
    contexts: Contexts, groups: list[Group], alike: np.ndarray, is_telling: np.ndarray, settings: Settings
) -> list[Group]:
    """A minor thing joins a major one of which the same is said: waiters are slow or rude, as service is."""
    sizes = _summed(contexts.texts, groups)
    is_thing = ((contexts.sorts == Sort.NOUN) & ~contexts.is_name)[[group[0] for group in groups]]
    order = np.argsort(-sizes, kind="stable")
    majors = order[is_thing[order]][:_MAJORS]
    fit, z = likeness.fitting(
        _contexts_of(contexts, contexts.in_clause, groups, own=0)[:, is_telling], majors
    )
    scores = np.zeros((len(groups), len(groups)))
    scores[:, majors] = (np.minimum(fit, 0.4) + 2 * _between(contexts, alike, groups)[:, majors]) * (z > 3)
    may_join = (_apart(contexts, groups, settings) < 0.15) & (sizes[:, None] < _MINOR_SIZE * sizes)
    may_join &= (is_thing & (sizes >= _LEAST_MINOR))[:, None]
    return _joined(groups, sizes, scores * may_join, settings.minor)


def _with_inseparable(contexts: Contexts, groups: list[Group]) -> list[Group]:
    """Of two groups that nearly always come together, neither's effect could be told."""
    sizes, both = _summed(contexts.texts, groups), contexts.texts_with_both(groups)
    shares = both / np.maximum(both.diagonal()[:, None], both.diagonal())
    is_earlier = np.tri(len(groups), k=-1, dtype=bool)
    is_smaller = (sizes[:, None] < sizes) | ((sizes[:, None] == sizes) & is_earlier)
    return _joined(
        groups, sizes, np.sqrt(shares * both / both.diagonal()[:, None]) * is_smaller, _INSEPARABLE
    )


def _joined(groups: list[Group], sizes: np.ndarray, scores: np.ndarray, bar: float) -> list[Group]:
    """Each group goes where the larger one does with which it scores best, if that is above the bar."""
    joins = np.arange(len(groups))
    for group in np.argsort(-sizes, kind="stable"):
        if scores[group].max() > bar:
            joins[group] = joins[scores[group].argmax()]
    return [sorted(w for g in np.flatnonzero(joins == kept) for w in groups[g]) for kept in np.unique(joins)]


def _merged(
    groups: list[Group], scores: np.ndarray, sizes: np.ndarray, bars: tuple[list[float], list[float]]
) -> list[Group]:
    """Average linkage. `bars` are some sizes, and the least score where the smaller group is so large."""
    groups, scores, sizes, weights = list(groups), scores.copy(), sizes.astype(float), np.sqrt(sizes)
    np.fill_diagonal(scores, -np.inf)
    margins = scores - np.interp(np.minimum(sizes[:, None], sizes), *bars)
    while margins.flat[best := margins.argmax()] >= 0:
        kept, gone = pair = sorted(divmod(int(best), len(groups)))
        scores[kept] = scores[:, kept] = np.average(scores[pair], axis=0, weights=weights[pair])
        weights[kept], sizes[kept] = weights[pair].sum(), sizes[pair].sum()
        groups[kept], groups[gone] = sorted(groups[kept] + groups[gone]), []
        margins[kept] = margins[:, kept] = scores[kept] - np.interp(np.minimum(sizes[kept], sizes), *bars)
        scores[gone] = scores[:, gone] = margins[gone] = margins[:, gone] = -np.inf
    return [group for group in groups if group]


def _summed(by_word: np.ndarray, groups: list[Group]) -> np.ndarray:
    return np.add.reduceat(by_word[np.concatenate(groups)], np.cumsum([0, *map(len, groups[:-1])]))


def _between(contexts: Contexts, by_words: np.ndarray, groups: list[Group]) -> np.ndarray:
    """The mean over the pairs of two groups' words."""
    weights = np.sqrt(contexts.texts)
    totals, sums = _summed(weights, groups), _summed(by_words * np.outer(weights, weights), groups)
    return _summed(sums.T, groups) / np.outer(totals, totals)


def _apart(contexts: Contexts, groups: list[Group], settings: Settings) -> np.ndarray:
    """Things that people list side by side are alike in every way, and yet two."""
    sizes, listed = _summed(contexts.texts, groups), _summed(_summed(contexts.listed, groups).T, groups)
    return np.minimum(settings.listed * listed / (np.minimum(sizes[:, None], sizes) + 10), 0.6)


def _contexts_of(contexts: Contexts, counts: np.ndarray, groups: list[Group], own: float) -> np.ndarray:
    """`[group, context]`, in which a group's own words count `own` for each text that has them."""
    summed = _summed(counts, groups)
    for row, group in zip(summed, groups, strict=True):
        words = np.array(group)[contexts.lemmas[group] < len(row)]
        row[contexts.lemmas[words]] = own * contexts.texts[words]
    return summed


def _share_stems(names: list[str]) -> np.ndarray:
    """As noise and noisy do, bag and baggage, or price and overpriced."""
    stems = [re.sub("^(?:over|under|mis|re)(?=....)", "", name) for name in names]
    shared, by_start = np.zeros((len(names), len(names))), defaultdict[str, list[int]](list)
    for word, stem in enumerate(stems):
        for other in by_start[stem[:3]]:
            length = min(len(stem), len(stems[other]))
            if stem.startswith(stems[other][: length - (length > 4)]):
                shared[word, other] = shared[other, word] = 1
        by_start[stem[:3]].append(word)
    return shared
