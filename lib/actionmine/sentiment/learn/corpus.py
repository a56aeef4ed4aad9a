"""Labelled texts as one sparse matrix: tasks tokenize, and the driver stacks their batches."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from actionmine.base.errors import UserError
from actionmine.flow import TALLY, Dataset, Record, Step, stable_hash
from actionmine.sentiment.learn.fitting import Examples
from actionmine.sentiment.ngrams.bags import Bags
from actionmine.sentiment.ngrams.labelled import Classes, LabelledColumns, in_batches
from actionmine.sentiment.ngrams.preprocessing import Preprocessing
from actionmine.text.arrays import positions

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
    hashes: np.ndarray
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
                batches.append(self.batch(*self.columns.labelled(rows)))
                entries += len(batches[-1].bags.indices)
                check_entries(entries)
            yield f"batch/{key}", batches
        yield TALLY, Counter(entries=entries)

    def batch(self, rows: pl.DataFrame, keys: pl.Series) -> Batch:
        tokens = self.preprocessing.tokens(rows[self.columns.text])
        bags = self.preprocessing.bags_of(tokens)
        return Batch(
            bags if self.terms is None else bags.over(self.terms).without_unused(),
            keys,
            self.preprocessing.sentiment(tokens) if self.with_sentiment else None,
            fingerprints(tokens.texts),
            stable_hash(tokens.texts),
            None if self.fold_column is None else self.columns.spelling.keys(rows[self.fold_column]),
        )


def fingerprints(texts: pl.Series) -> np.ndarray:
    """Hashes of what a text shares with its retweets and reposts."""
    gist = texts.str.to_lowercase().str.replace_all(r"^\s*(?:rt @\w+:?\s*)+|https?://\S+|\s+", "")
    return stable_hash(gist)


@dataclass(frozen=True)
class Corpus:
    """Each input's rows are in an order that their contents fix, since fitting depends on it."""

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
        inputs = [[batch for some in output.values("batch") for batch in some] for output in outputs]
        return cls.of_batches(inputs, classes_in(*outputs), terms)

    @classmethod
    def of_batches(
        cls, inputs: Sequence[Sequence[Batch]], classes: Classes, terms: pl.Series | None = None
    ) -> "Corpus":
        batches = [batch for some in inputs for batch in some]
        labels = positions(pl.concat([batch.keys for batch in batches]), pl.Series(classes.keys))
        input_of = np.repeat(np.arange(len(inputs)), [sum(len(b.keys) for b in some) for some in inputs])
        order = np.lexsort((labels, np.concatenate([batch.hashes for batch in batches]), input_of))
        sentiment = [batch.sentiment for batch in batches if batch.sentiment is not None]
        folds = [batch.folds for batch in batches if batch.folds is not None]
        return cls(
            Bags.stacked([batch.bags for batch in batches], terms).take(order),
            labels[order],
            classes,
            np.concatenate(sentiment)[order] if sentiment else None,
            np.concatenate([batch.fingerprints for batch in batches])[order],
            pl.concat(folds).gather(order) if folds else None,
        )

    def examples(self, seed: int) -> Examples:
        return Examples(self.bags.matrix(), self.labels, self.sentiment, seed)


def classes_in(*outputs: Dataset) -> Classes:
    return Classes.of(counts for output in outputs for counts in output.values("labels"))
