"""A batch of texts as words in clauses, each with the tone in which it is said. No label has a part in it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from actionmine.sentiment.labeller import built_in_labeller
from actionmine.sentiment.learn.classifiers import Linear
from actionmine.sentiment.learn.model_file import Clues
from actionmine.sentiment.ngrams.token_table import TokenTable
from actionmine.text.arrays import encode, nested
from actionmine.text.lemmas import are_subjects, lemmas
from actionmine.text.stopwords import NEGATIONS
from actionmine.text.valence import vader_lexicon
from actionmine.tweets.topics.topic import HIGHEST_BAR, LOWEST_BAR, MENTIONS, TONES, Topic, phrase_places

_ENDS_SENTENCE = r"^(?:[.!?;。！？]+|but|however|although|though|while|whereas|except|yet)$"
_ENDS_CLAUSE = [",", "-", "and", "&", "(", ")", ":", "，"]
_NEGATION_REACH = 3  # words
_NEGATED = -0.74  # as in VADER
_PRAISE = 0.75  # a clause that is positive with this chance is no complaint, whatever surrounds it
_PRAISE_WEIGHT = 0.3


@dataclass(frozen=True)
class Clauses:
    """Token i of `tokens` has the base form `vocabulary[lemmas[i]]`. Clauses and sentences rise from 0."""

    tokens: TokenTable
    is_foreign: np.ndarray  # by text
    vocabulary: pl.Series
    lemmas: np.ndarray
    sorts: np.ndarray
    clauses: np.ndarray
    sentences: np.ndarray
    tones: np.ndarray  # from about -100 to 100: how likely it is that the token is said in complaint

    @classmethod
    def of(cls, evidence: Clues, is_foreign: np.ndarray) -> "Clauses":
        """From the built-in labeller's evidence."""
        tokens = evidence.tokens
        ends_sentence = tokens.each(tokens.lower.str.contains(_ENDS_SENTENCE))
        ends_clause = tokens.each(tokens.lower.is_in(_ENDS_CLAUSE))
        new_sentence = np.diff(tokens.lines, prepend=-1) > 0
        new_sentence[1:] |= ends_sentence[:-1] & ~ends_sentence[1:]
        new_clause = new_sentence | ends_clause
        clauses, sentences = (np.cumsum(is_new, dtype=np.int32) - 1 for is_new in (new_clause, new_sentence))
        tones = _tones(evidence, clauses, sentences[new_clause], tokens.rows[new_clause])
        # The labeller finds little tone in another language, so there to name a topic is to raise it.
        tones[is_foreign[tokens.rows[new_clause]]] += HIGHEST_BAR
        words = lemmas(tokens.lower)
        vocabulary, lemma_of = encode(words["lemma"])
        sorts = words["sort"].to_numpy()[tokens.codes]
        return cls(
            tokens, is_foreign, vocabulary, lemma_of[tokens.codes], sorts, clauses, sentences, tones[clauses]
        )

    def mentions(self, topics: Sequence[Topic]) -> list[pl.Series]:
        """MENTIONS and TONES: of `topics` or, with none, of every word that could belong to one."""
        if topics:
            keys = list(dict.fromkeys(key for topic in topics for key in topic.keys))
            found = phrase_places(self.vocabulary, self.lemmas, self.sentences, keys)
            order = np.argsort(places := np.concatenate(found), kind="stable")
            places, numbers = places[order], np.repeat(np.arange(len(keys)), list(map(len, found)))[order]
            names = pl.Series(keys)
        else:
            places = np.flatnonzero(are_subjects(self.vocabulary).to_numpy()[self.lemmas])
            names, numbers = self.vocabulary, self.lemmas[places]
        may_raise = self.tones[places] > LOWEST_BAR
        places, height = places[may_raise], len(self.is_foreign)
        lists = (names.gather(numbers[may_raise]).alias(MENTIONS), pl.Series(TONES, self.tones[places]))
        return [nested(items, self.tokens.rows[places], height) for items in lists]


def _tones(evidence: Clues, clauses: np.ndarray, sentences: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """By clause, from what the labeller would make of it alone, of its sentence, and of its text."""
    labeller = built_in_labeller()
    linear, calibration = labeller.classifier, labeller.calibration
    assert isinstance(linear, Linear) and calibration
    assert linear.squared_lengths is not None and linear.sentiment_weights is not None
    by_term = [*linear.weights.T, linear.squared_lengths.mean(axis=1)]
    clause_of, valences = clauses[evidence.places], _valences(evidence.tokens, clauses)
    scored = np.flatnonzero(valences)
    valences = valences[scored]
    by_word = [(valences < 0) * (1 - valences), (valences > 0) * (1 + valences), valences, np.abs(valences)]
    # All of these add up from clauses to longer spans.
    sums = [np.bincount(clause_of, values[evidence.terms], len(rows)) for values in by_term]
    sums += [np.bincount(clauses[scored], values, len(rows)) for values in by_word]
    sums.append(np.bincount(clauses))

    def chances(spans: np.ndarray) -> np.ndarray:
        *weights, squares, negative, positive, total, strength, words = (np.bincount(spans, n) for n in sums)
        size = np.maximum(words + strength, 1)
        sentiment = (negative / size, positive / size, total / np.sqrt(total**2 + 15))
        scores = np.stack(weights) / np.sqrt(np.maximum(squares, 1e-9)) + linear.bias[:, None]
        for values, by_class in zip(sentiment, linear.sentiment_weights, strict=True):  # type: ignore[arg-type]
            scores += by_class[:, None] * values
        return calibration.probabilities(scores.T)[spans]

    own, sentence, text = map(chances, (np.arange(len(rows)), sentences, rows))
    tones = (own + sentence + text)[:, 0] / 3 - _PRAISE_WEIGHT * (own + sentence)[:, -1] / 2
    return np.round(100 * np.where(own[:, -1] > _PRAISE, -own[:, -1], tones)).astype(np.int8)


def _valences(tokens: TokenTable, clauses: np.ndarray) -> np.ndarray:
    """Each token's valence in VADER's lexicon, turned round after a negation in its clause."""
    valences = tokens.each(tokens.lower.replace_strict(vader_lexicon(), default=0.0))
    negations = np.flatnonzero(tokens.lower.is_in(list(NEGATIONS)).to_numpy()[tokens.codes])
    negated = np.zeros(len(valences), bool)
    for distance in range(1, _NEGATION_REACH + 1):
        places = negations[negations + distance < len(clauses)]
        negated[places[clauses[places + distance] == clauses[places]] + distance] = True
    return np.where(negated, _NEGATED * valences, valences)
