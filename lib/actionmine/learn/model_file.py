"""A trained model, and its file: one JSON object that holds only names and numbers."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import msgspec
import numpy as np
import polars as pl
import xxhash

from actionmine.errors import UserError
from actionmine.io.atomic import write_whole
from actionmine.learn.classifiers import Classifier, Linear, sentiment_of
from actionmine.terms.labelled import in_batches
from actionmine.terms.preprocessing import NGRAMS, REMOVABLE, Preprocessing, as_texts

FORMAT = "actionmine model"
VERSION = 1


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
        body = msgspec.json.encode(contents, enc_hook=_stored_array)
        return (
            msgspec.json.encode(_File(FORMAT, VERSION, xxhash.xxh3_64_hexdigest(body), msgspec.Raw(body)))
            + b"\n"
        )

    @classmethod
    def from_bytes(cls, data: bytes, where: str = "--model") -> "Model":
        try:
            file = msgspec.json.decode(data, type=_File)
        except (ValueError, RecursionError):
            file = _File()
        if file.format != FORMAT:
            raise UserError(
                f"{where}: this is not a model, or not a whole one. Make one with `actionmine train`."
            )
        if file.version > VERSION:
            raise UserError(
                f"{where}: this model is of version {file.version}, and this release reads up to version "
                f"{VERSION}. Upgrade actionmine."
            )
        try:
            return _checked(file)
        except (ValueError, OverflowError, RecursionError) as error:
            raise UserError(f"{where}: this model is damaged ({error}). Copy or train it again.") from None


def load_model(path: str | os.PathLike[str]) -> Model:
    where = os.fspath(path)
    try:
        data = Path(path).expanduser().read_bytes()
    except OSError as error:
        raise UserError(f"{where}: cannot read this model ({error.strerror}). Check its path.") from None
    return Model.from_bytes(data, where)


class _File(msgspec.Struct):
    format: str = ""
    version: int = 0
    checksum: str = ""  # of `model`, with no white space between its parts
    model: msgspec.Raw = msgspec.Raw(b"{}")


class _Contents(msgspec.Struct):
    method: str
    preprocessing: Preprocessing
    classes: list[str]
    terms: list[str]
    classifier: Classifier


class _Array(msgspec.Struct):
    type: Literal["<f4", "<i4"]
    shape: list[int]
    data: bytes  # in base 64


def _stored_array(array: np.ndarray) -> _Array:
    kind: Any = array.dtype.newbyteorder("<").str
    return _Array(kind, list(array.shape), array.astype(kind).tobytes())


def _loaded_array(_: type, stored: Any) -> np.ndarray:
    array = msgspec.convert(stored, _Array)
    return np.frombuffer(array.data, array.type).reshape(array.shape).copy()


def _checked(file: _File) -> Model:
    if xxhash.xxh3_64_hexdigest(msgspec.json.format(bytes(file.model), indent=-1)) != file.checksum:
        raise ValueError("its checksum differs")
    contents = msgspec.json.decode(file.model, type=_Contents, dec_hook=_loaded_array)
    terms, preprocessing = pl.Series("term", contents.terms, pl.String), contents.preprocessing
    if preprocessing.ngrams not in NGRAMS or not REMOVABLE.keys() >= set(preprocessing.remove):
        raise ValueError("its preprocessing is unknown")
    if not contents.classes or terms.n_unique() != len(terms):
        raise ValueError("its classes are missing, or its terms repeat")
    if not contents.classifier.fits(len(terms), len(contents.classes)):
        raise ValueError("its numbers don't fit its terms and classes")
    return Model(contents.method, preprocessing, contents.classes, terms, contents.classifier)
