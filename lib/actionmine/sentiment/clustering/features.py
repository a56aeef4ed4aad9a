"""The representations: each turns texts into points, given counts over the whole input."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple, Protocol

import numpy as np
import polars as pl

from actionmine.sentiment.clustering.distances import on_grid
from actionmine.sentiment.clustering.tone import looked_up, sum_by_text
from actionmine.sentiment.ngrams.bags import Bags
from actionmine.sentiment.ngrams.counting import frequency_matrix

if TYPE_CHECKING:
    from scipy.sparse import csr_array

FEATURES = ("unigram", "tfidf", "polarity", "score")

# A text counts for each of its terms as this many votes, divided between the two sides by its tone.
_VOTES = 1024
_SIDES = ("negative", "positive")


class ScoreSettings(NamedTuple):
    """Of the score. Chosen on SemEval's training tweets: `bench/accuracy/clustering_settings.py`."""

    company: float = 4.0  # the weight of the tone of other texts with the same terms
    prior_texts: float = 10.0  # texts of mean tone that every term is taken to have, to calm rare ones
    valley: float = 0.1  # how far from 0 a score is when it has moved halfway to its pole


@dataclass(frozen=True)
class Texts:
    """What clustering knows of a batch of texts."""

    bags: Bags
    tones: np.ndarray

    def votes(self) -> np.ndarray:
        """How many of each text's votes are positive."""
        return np.rint(_VOTES / (1 + np.exp(-self.tones))).astype(np.int64)

    def term_votes(self) -> pl.DataFrame:
        """Rows that `sum_frequencies` adds up."""
        positive, sizes = self.votes(), np.diff(self.bags.indptr)
        terms = self.bags.vocabulary.to_frame("term")
        sums = (
            np.bincount(self.bags.indices, np.repeat(votes, sizes), terms.height).astype(np.int64)
            for votes in (_VOTES - positive, positive)
        )
        return pl.concat(
            terms.with_columns(label=pl.lit(side), df=votes) for side, votes in zip(_SIDES, sums, strict=True)
        )


@dataclass(frozen=True)
class CorpusCounts:
    """Sums over all texts."""

    texts: int
    positive_votes: int
    term_votes: pl.DataFrame

    def terms(self) -> pl.DataFrame:
        """Rows of `term, df, positive` (votes)."""
        terms, _, votes = frequency_matrix(self.term_votes, _SIDES)
        return pl.DataFrame({"term": terms, "df": votes.sum(axis=1) // _VOTES, "positive": votes[:, 1]})


class Representation(Protocol):
    def points(self, texts: Texts) -> "csr_array": ...


@dataclass(frozen=True)
class WeightedTerms:
    """One dimension per term: its weight where a text has it, else 0."""

    terms: pl.Series
    weights: np.ndarray

    def points(self, texts: Texts) -> "csr_array":
        points = texts.bags.over(self.terms).matrix().astype(float)
        points.data = self.weights[points.indices]
        points.resize(len(texts.bags), max(1, len(self.terms)))
        return points


@dataclass(frozen=True)
class SentimentScore:
    """One dimension: a text's own tone, plus that of the other texts that use its terms."""

    mean_share: float  # of positive votes
    terms: pl.DataFrame  # `term, pull, weight`
    settings: ScoreSettings

    @classmethod
    def of(cls, corpus: CorpusCounts, settings: ScoreSettings) -> "SentimentScore":
        mean_share = corpus.positive_votes / (_VOTES * corpus.texts)
        shared = corpus.terms().filter(pl.col("df") > 1)
        df = shared["df"].to_numpy()
        weight = 1 / (df - 1 + settings.prior_texts)
        pull = 2 * (shared["positive"].to_numpy() / _VOTES - df * mean_share) * weight
        terms = shared.select("term", pull=on_grid(pull, 30), weight=on_grid(weight, 30))
        return cls(mean_share, terms, settings)

    def scores(self, texts: Texts) -> np.ndarray:
        pull, weight = (
            sum_by_text(texts.bags, looked_up(texts.bags.vocabulary, self.terms, column))
            for column in ("pull", "weight")
        )
        own = 2 * (texts.votes() / _VOTES - self.mean_share) * weight  # a text is not its own company
        company = (pull - own) / np.sqrt(np.diff(texts.bags.indptr).clip(1))
        return texts.tones + self.settings.company * company

    def points(self, texts: Texts) -> "csr_array":
        from scipy.sparse import csr_array

        # Linkages cut where points are few. Unsquashed, that is at the extremes; squashed, it is near 0.
        scores = self.scores(texts)
        return csr_array(on_grid(scores / (np.abs(scores) + self.settings.valley), 20)[:, None])


def representation(
    name: str, corpus: CorpusCounts, terms: pl.Series, valences: pl.DataFrame
) -> Representation:
    """`terms` are the leaders'. Any other term takes a text equally far from all of them."""
    if name == "score":
        return SentimentScore.of(corpus, ScoreSettings())
    if name == "tfidf":
        weights = on_grid(np.log10(corpus.texts / looked_up(terms, corpus.terms(), "df")), 16)
    elif name == "polarity":
        valence = looked_up(terms, valences)
        weights = np.select([valence > 0, valence < 0], [1.0, 0.5])
    else:
        weights = np.ones(len(terms))
    return WeightedTerms(terms.filter(weights > 0), weights[weights > 0])
