"""A trained model, and its file: one JSON object that holds only names and numbers."""

import os
from dataclasses import dataclass
from typing import Any

import msgspec
import numpy as np
import polars as pl

from actionmine.io.atomic import write_whole
from actionmine.io.envelope import Envelope
from actionmine.sentiment.learn.classifiers import Classifier, Linear, sentiment_of
from actionmine.sentiment.ngrams.labelled import in_batches
from actionmine.sentiment.ngrams.preprocessing import NGRAMS, REMOVABLE, Preprocessing, as_texts

_FILE = Envelope("model", version=1, remedy="Make one with `actionmine train`.")


@dataclass(frozen=True, eq=False)
class Model:
    method: str  # the classifier's name
    preprocessing: Preprocessing
    classes: list[str]
    terms: pl.Series
    classifier: Classifier

    def __repr__(self) -> str:
        return f"<Model: {self.method}, {len(self.terms):,} terms, classes {self.classes}>"

    def predict(self, texts: Any) -> pl.Series:
        """The class of each text, given in a Polars or pandas series or a list."""
        return pl.Series("prediction", self.classes).gather(self.scores(texts).argmax(axis=1))

    def scores(self, texts: Any) -> np.ndarray:
        """`[text, class]`; the highest wins. A text's scores don't depend on the others."""
        scores = [np.empty((0, len(self.classes)))]
        for batch in in_batches(as_texts(texts).to_frame("text"), "text"):
            bags = self.preprocessing.bags(batch["text"]).over(self.terms)
            reads_sentiment = (
                isinstance(self.classifier, Linear) and self.classifier.sentiment_weights is not None
            )
            scores.append(
                self.classifier.scores(bags, sentiment_of(batch["text"]) if reads_sentiment else None)
            )
        return np.concatenate(scores)

    def save(self, path: str | os.PathLike[str]) -> None:
        write_whole(path, self.to_bytes())

    def to_bytes(self) -> bytes:
        contents = _Contents(
            self.method, self.preprocessing, self.classes, self.terms.to_list(), self.classifier
        )
        return _FILE.seal(contents)

    @classmethod
    def from_bytes(cls, data: bytes, where: str = "--model") -> "Model":
        return _FILE.open(data, where, _Contents, _checked)


def load_model(path: str | os.PathLike[str]) -> Model:
    return Model.from_bytes(_FILE.read(path), os.fspath(path))


class _Contents(msgspec.Struct):
    method: str
    preprocessing: Preprocessing
    classes: list[str]
    terms: list[str]
    classifier: Classifier


def _checked(contents: _Contents) -> Model:
    terms, preprocessing = pl.Series("term", contents.terms, pl.String), contents.preprocessing
    if preprocessing.ngrams not in NGRAMS or not REMOVABLE.keys() >= set(preprocessing.remove):
        raise ValueError("its preprocessing is unknown")
    if not contents.classes or terms.n_unique() != len(terms):
        raise ValueError("its classes are missing, or its terms repeat")
    if not contents.classifier.fits(len(terms), len(contents.classes)):
        raise ValueError("its numbers don't fit its terms and classes")
    return Model(contents.method, preprocessing, contents.classes, terms, contents.classifier)
