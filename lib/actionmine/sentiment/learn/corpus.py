"""Labelled texts as one sparse matrix: tasks tokenize, and the driver stacks their batches."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from actionmine.base.errors import UserError
from actionmine.flow import TALLY, Dataset, Record, Step, stable_hash
from actionmine.sentiment.learn.classifiers import sentiment_of
from actionmine.sentiment.ngrams.bags import Bags, positions
from actionmine.sentiment.ngrams.labelled import Classes, LabelledColumns, in_batches
from actionmine.sentiment.ngrams.preprocessing import Preprocessing

MOST_ENTRIES = 50_000_000  # pairs of a text and one of its terms; training takes some 80 bytes for each


def check_entries(entries: int) -> None:
    if entries > MOST_ENTRIES:
        raise UserError(
            f"the texts' terms make a matrix of over {MOST_ENTRIES:,} entries, the limit for one process. "
            "Use --ngrams 1 or fewer texts; or `train` with --top, or with --classifier nb (no limit)."
        )


@dataclass(frozen=True)
class Batch:
    bags: Bags
    keys: pl.Series
    sentiment: np.ndarray | None
    fingerprints: np.ndarray  # equal for copies of one text
    folds: pl.Series | None


@dataclass(frozen=True)
class Vectorize(Step):
    """rows → batch/KEY: a Batch of the labelled rows; labels: their `label_counts`."""

    name = "find terms"
    threaded = True

    columns: LabelledColumns
    preprocessing: Preprocessing
    with_sentiment: bool
    terms: pl.Series | None = None  # keep only these
    fold_column: str | None = None

    def map(self, records: Iterator[Record]) -> Iterator[Record]:
        entries = 0
        for key, frame in records:
            yield "labels", self.columns.label_counts(frame)
            batches = []
            for rows in in_batches(frame, self.columns.text):
                batches.append(self._batch(*self.columns.labelled(rows)))
                entries += len(batches[-1].bags.indices)
                check_entries(entries)
            yield f"batch/{key}", batches
        yield TALLY, Counter(entries=entries)

    def _batch(self, rows: pl.DataFrame, keys: pl.Series) -> Batch:
        texts = rows[self.columns.text]
        bags = self.preprocessing.bags(texts)
        return Batch(
            bags if self.terms is None else bags.over(self.terms).without_unused(),
            keys,
            sentiment_of(texts) if self.with_sentiment else None,
            stable_hash(_gist(texts)),
            None if self.fold_column is None else self.columns.spelling.keys(rows[self.fold_column]),
        )


def _gist(texts: pl.Series) -> pl.Series:
    """What a text shares with its retweets and reposts."""
    lowered = texts.fill_null("").str.to_lowercase()
    return lowered.str.replace_all(r"^\s*(?:rt @\w+:?\s*)+|https?://\S+|\s+", "")


@dataclass(frozen=True)
class Corpus:
    """Rows are in input order."""

    bags: Bags
    labels: np.ndarray
    classes: Classes
    sentiment: np.ndarray | None
    fingerprints: np.ndarray
    folds: pl.Series | None

    @classmethod
    def of(cls, outputs: Sequence[Dataset], terms: pl.Series | None = None) -> "Corpus":
        """From what `Vectorize` made of one input or more, which hold a labelled row."""
        check_entries(sum(output.tally()["entries"] for output in outputs))
        classes = classes_in(*outputs)
        batches = [batch for output in outputs for some in output.values("batch") for batch in some]
        sentiment = [batch.sentiment for batch in batches if batch.sentiment is not None]
        folds = [batch.folds for batch in batches if batch.folds is not None]
        return cls(
            Bags.stacked([batch.bags for batch in batches], terms),
            positions(pl.concat([batch.keys for batch in batches]), pl.Series(classes.keys)),
            classes,
            np.concatenate(sentiment) if sentiment else None,
            np.concatenate([batch.fingerprints for batch in batches]),
            pl.concat(folds) if folds else None,
        )


def classes_in(*outputs: Dataset) -> Classes:
    return Classes.of(counts for output in outputs for counts in output.values("labels"))
