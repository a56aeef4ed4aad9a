"""A trained model, and its file: one JSON object that holds only names and numbers."""

import os
from collections.abc import Iterator
from dataclasses import astuple, dataclass
from functools import cached_property
from typing import Any

import msgspec
import numpy as np
import polars as pl

from actionmine.base.errors import UserError
from actionmine.io.atomic import write_whole
from actionmine.io.envelope import Envelope
from actionmine.sentiment.learn.calibration import Calibration
from actionmine.sentiment.learn.classifiers import Classifier, Linear
from actionmine.sentiment.ngrams.bags import Bags
from actionmine.sentiment.ngrams.labelled import in_batches
from actionmine.sentiment.ngrams.preprocessing import NGRAMS, REMOVABLE, Preprocessing, as_texts
from actionmine.sentiment.ngrams.term_index import TermIndex
from actionmine.sentiment.ngrams.token_table import TokenTable

PREDICTION, PROBABILITY = "prediction", "probability"

_FILE = Envelope("model", version=2, remedy="Make one with `actionmine train`.")


@dataclass(frozen=True)
class Clues:
    """What a model knows in some texts: its term `terms[i]` ends at token `places[i]`."""

    tokens: TokenTable
    places: np.ndarray
    terms: np.ndarray


@dataclass(frozen=True, eq=False)
class Model:
    """Texts are given in a Polars or pandas series or a list. No text's result depends on the others."""

    method: str  # the classifier's name
    preprocessing: Preprocessing
    classes: list[str]
    terms: pl.Series
    classifier: Classifier
    calibration: Calibration | None = None  # which files of version 1 lack

    def __repr__(self) -> str:
        return f"<Model: {self.method}, {len(self.terms):,} terms, classes {self.classes}>"

    def predict(self, texts: Any) -> pl.Series:
        """The class of each text, or null for an empty one."""
        return self.verdicts(texts)[PREDICTION]

    def predict_proba(self, texts: Any) -> np.ndarray:
        """`[text, class]`: the chance that the text is of each of `classes`."""
        if self.calibration is None:
            raise UserError("this model is of version 1, which has no probabilities. Train it again.")
        return self.calibration.probabilities(self.scores(texts))

    def scores(self, texts: Any) -> np.ndarray:
        """`[text, class]`; the highest wins."""
        return np.concatenate([self._scores(evidence) for evidence in self.read(texts)])

    def verdicts(self, texts: Any) -> pl.DataFrame:
        """Each text's PREDICTION and, unless the model is of version 1, the PROBABILITY that it is right."""
        return pl.concat([self.verdicts_on(evidence) for evidence in self.read(texts)])

    def read(self, texts: Any) -> Iterator[Clues]:
        """In one batch or more."""
        frame = as_texts(texts).to_frame("text")
        for batch in in_batches(frame, "text") if frame.height else [frame]:
            yield self.evidence(self.preprocessing.tokens(batch["text"]))

    def evidence(self, tokens: TokenTable) -> Clues:
        words, codes, places = self.preprocessing.words(tokens)
        ends, terms = self._index.find(words, codes, tokens.lines[places])
        return Clues(tokens, places[ends], terms)

    def verdicts_on(self, evidence: Clues) -> pl.DataFrame:
        scores = self._scores(evidence)
        best = scores.argmax(axis=1)
        verdicts = pl.Series(PREDICTION, self.classes).gather(best).to_frame()
        if self.calibration is None:
            return verdicts
        chances = self.calibration.probabilities(scores)[np.arange(len(best)), best]
        verdicts = verdicts.with_columns(pl.Series(PROBABILITY, np.round(chances, 3)))
        return verdicts.select(pl.when(evidence.tokens.texts != "").then(pl.all()))

    def _scores(self, evidence: Clues) -> np.ndarray:
        tokens, classifier = evidence.tokens, self.classifier
        bags = Bags.of_pairs(self.terms, tokens.rows[evidence.places], evidence.terms, len(tokens.texts))
        reads_sentiment = isinstance(classifier, Linear) and classifier.sentiment_weights is not None
        return classifier.scores(bags, self.preprocessing.sentiment(tokens) if reads_sentiment else None)

    @cached_property
    def _index(self) -> TermIndex:
        return TermIndex(self.terms)

    def save(self, path: str | os.PathLike[str]) -> None:
        write_whole(path, self.to_bytes())

    def to_bytes(self) -> bytes:
        preprocessing, terms = _Preprocessing(*astuple(self.preprocessing)), self.terms.to_list()
        return _FILE.seal(
            _Contents(self.method, preprocessing, self.classes, terms, self.classifier, self.calibration)
        )

    @classmethod
    def from_bytes(cls, data: bytes, where: str = "--model") -> "Model":
        return _FILE.open(data, where, _Contents, _checked)


def load_model(path: str | os.PathLike[str]) -> Model:
    return Model.from_bytes(_FILE.read(path), os.fspath(path))


# The defaults are what a file of version 1 means.
class _Preprocessing(msgspec.Struct):
    ngrams: str
    remove: tuple[str, ...]
    keep_case: bool
    stem: bool
    cleans: bool = False


class _Contents(msgspec.Struct):
    method: str
    preprocessing: _Preprocessing
    classes: list[str]
    terms: list[str]
    classifier: Classifier
    calibration: Calibration | None = None


def _checked(contents: _Contents) -> Model:
    terms = pl.Series("term", contents.terms, pl.String)
    preprocessing = Preprocessing(*msgspec.structs.astuple(contents.preprocessing))
    classes, classifier, calibration = contents.classes, contents.classifier, contents.calibration
    if preprocessing.ngrams not in NGRAMS or not REMOVABLE.keys() >= set(preprocessing.remove):
        raise ValueError("its preprocessing is unknown")
    if not classes or terms.n_unique() != len(terms):
        raise ValueError("its classes are missing, or its terms repeat")
    if not classifier.fits(len(terms), len(classes)) or (calibration and not calibration.fits(len(classes))):
        raise ValueError("its numbers don't fit its terms and classes")
    return Model(contents.method, preprocessing, classes, terms, classifier, calibration)
