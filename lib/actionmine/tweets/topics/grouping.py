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

    rare_synonym: float = 0.265
    common_synonym: float = 0.55  # a common word can stand alone, so it needs more
    shared_stem: float = 0.2
    listed: float = 1.6  # taken off, for each mention side by side with the other
    dependent: float = 0.67  # of a group's clauses have the other
    related: float = 0.27
    minor: float = 0.43


_COMPOUND = 0.4  # of the commoner noun's texts have the other beside it
_OF_A_WHOLE = word_set("this another other different favorite favourite")
_WHOLE_SHARE, _FAR_COMMONER = 0.1, 2.5
_BY_CHANCE = 5  # over their number: how alike a few groups seem, for want of others to differ from
_MAJORS, _MINOR_SIZE, _LEAST_MINOR = 8, 0.5, 12


def word_groups(contexts: Contexts, settings: Settings) -> list[Group]:
    """Without those that stand for what all the texts are about."""
    alike, singles = likeness.interchangeable(contexts), [[word] for word in range(len(contexts.texts))]
    scores = _synonymy(contexts, alike, settings) - _apart(contexts, singles, alike, settings)
    groups = _merged(singles, scores, contexts.texts, ([0], [settings.common_synonym]))
    is_whole, is_telling = _are_whole(contexts, groups, settings), contexts.is_telling.copy()
    wholes = contexts.lemmas[[word for number in np.flatnonzero(is_whole) for word in groups[number]]]
    is_telling[wholes[wholes < len(is_telling)]] = False
    groups = [group for group, whole in zip(groups, is_whole, strict=True) if not whole]
    if len(groups) < 2:
        return groups
    groups = _with_dependents(contexts, groups, settings)
    rare = min(settings.rare_synonym + _BY_CHANCE / len(groups), settings.common_synonym)
    bars = ([0, 0.3 * contexts.texts[:20].mean()], [rare, settings.common_synonym])
    heads = [group[0] for group in groups]
    # An adjective is no topic by itself, however common.
    standing = np.where(contexts.sorts[heads] == Sort.ADJECTIVE, 1, _summed(contexts.texts, groups))
    groups = _merged(
        groups,
        np.maximum(_between(contexts, scores, groups), scores[np.ix_(heads, heads)] - 0.05),
        standing,
        bars,
    )
    groups = _related(contexts, groups, alike, is_telling, settings)
    return _with_minor(contexts, groups, alike, is_telling, settings)


def _synonymy(contexts: Contexts, alike: np.ndarray, settings: Settings) -> np.ndarray:
    scores = alike + settings.shared_stem * _share_stems(contexts.names)
    scores -= 0.15 * (contexts.is_name[:, None] != contexts.is_name)
    texts, is_noun = contexts.texts, contexts.sorts == Sort.NOUN
    are_compound = contexts.compounds + contexts.compounds.T > _COMPOUND * np.maximum(texts[:, None], texts)
    return np.where(are_compound & is_noun & is_noun[:, None], 1, scores)


def _are_whole(contexts: Contexts, groups: list[Group], settings: Settings) -> np.ndarray:
    """Reviews say "this camera" or "another camera" of the whole, and "the lens" of a part.

    The commonest group is also left out if it is only where troubles happen, as flights are to delays and
    cancellations: if it is far commoner than any other, or two of the next four depend on it.
    """
    pointed_at, mentions = np.bincount(contexts.words, contexts.follows(_OF_A_WHOLE)), contexts.mentions
    as_whole = mentions * (pointed_at > _WHOLE_SHARE * mentions + 1)
    is_whole = 3 * _summed(as_whole, groups) > _summed(mentions, groups)
    if len(groups) > 2:
        both = contexts.clauses_with_both(groups[:5])
        dependents = (both[0] > settings.dependent * both.diagonal())[1:]
        are_rivals = np.triu(both[1:, 1:] < 0.1 * both.diagonal()[1:], 1) & dependents & dependents[:, None]
        is_whole[0] |= contexts.texts[0] > _FAR_COMMONER * contexts.texts[1] or are_rivals.any()
    return is_whole


def _with_dependents(contexts: Contexts, groups: list[Group], settings: Settings) -> list[Group]:
    """What is said only of one thing belongs to it. Nor could its own effect be told."""
    both = contexts.clauses_with_both(groups)
    sizes = both.diagonal()
    is_smaller = (sizes[:, None] < sizes) | ((sizes[:, None] == sizes) & np.tri(len(sizes), k=-1, dtype=bool))
    return _joined(groups, sizes, both / (sizes[:, None] + 1) * is_smaller, settings.dependent)


def _related(
    contexts: Contexts, groups: list[Group], alike: np.ndarray, is_telling: np.ndarray, settings: Settings
) -> list[Group]:
    sizes = _summed(contexts.texts, groups)
    # Counted as its own context now and then, a group is also related to those that come with it.
    near = _contexts_of(contexts, contexts.near, groups, own=0.3)[:, is_telling]
    scores = 0.8 * likeness.related(near, sizes) + 0.2 * _between(contexts, alike, groups)
    bar = settings.related + _BY_CHANCE / len(groups)
    is_name = contexts.is_name[[group[0] for group in groups]]
    scores[is_name] = scores[:, is_name] = -1  # each party or person is a topic alone
    return _merged(groups, scores - _apart(contexts, groups, alike, settings), sizes, ([0], [bar]))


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
    similar, shares = _between(contexts, alike, groups), sizes[:, None] / sizes
    scores = np.zeros_like(shares)
    scores[:, majors] = (np.minimum(fit, 0.5) + similar[:, majors] - 0.3 * shares[:, majors]) * (z > 3)
    may_join = (_apart(contexts, groups, alike, settings) < 0.15) & (similar > 0.08) & (shares < _MINOR_SIZE)
    may_join &= (is_thing & (sizes >= _LEAST_MINOR))[:, None]
    return _joined(groups, sizes, scores * may_join, settings.minor)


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


def _apart(contexts: Contexts, groups: list[Group], alike: np.ndarray, settings: Settings) -> np.ndarray:
    """Things can be alike in every way and yet be two: those that people set side by side, and any two of
    many that fit one frame, such as "the ... was awful"."""
    sizes, listed = _summed(contexts.texts, groups), _summed(_summed(contexts.listed, groups).T, groups)
    crowding = np.sort(alike, axis=1)[[group[0] for group in groups], -min(4, len(alike))]
    crowded = 3 * np.maximum(np.minimum(crowding[:, None], crowding) - 0.4, 0)
    return np.minimum(settings.listed * listed / (np.minimum(sizes[:, None], sizes) + 10), 0.6) + crowded


def _contexts_of(contexts: Contexts, counts: np.ndarray, groups: list[Group], own: float) -> np.ndarray:
    """`[group, context]`, in which a group's own words count `own` for each text that has them."""
    summed = _summed(counts, groups)
    for row, group in zip(summed, groups, strict=True):
        words = np.array(group)[contexts.lemmas[group] < len(row)]
        row[contexts.lemmas[words]] = own * contexts.texts[words]
    return summed


def _share_stems(names: list[str]) -> np.ndarray:
    """As noise and noisy do, bag and baggage, or price and overpriced."""
    stems = [re.sub("^(?:over|under|mis)(?=....)", "", name) for name in names]
    shared, by_start = np.zeros((len(names), len(names))), defaultdict[str, list[int]](list)
    for word, stem in enumerate(stems):
        for other in by_start[stem[:3]]:
            length = min(len(stem), len(stems[other]))
            if stem.startswith(stems[other][: length - (length > 4)]):
                shared[word, other] = shared[other, word] = 1
        by_start[stem[:3]].append(word)
    return shared
