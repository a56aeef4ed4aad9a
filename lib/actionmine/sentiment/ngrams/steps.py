"""The steps that count every n-gram by class, and keep the best."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from operator import add
from typing import Any

import numpy as np
import polars as pl

from actionmine.flow import Dataset, Engine, Record, Step, part_key, stable_hash
from actionmine.sentiment.ngrams.bags import Bags
from actionmine.sentiment.ngrams.counting import document_frequencies, frequency_matrix, sum_frequencies
from actionmine.sentiment.ngrams.labelled import Classes, LabelledColumns, in_batches
from actionmine.sentiment.ngrams.preprocessing import Preprocessing
from actionmine.sentiment.ngrams.selection import Selection, pair_counts


@dataclass(frozen=True)
class CountNgrams(Step):
    """rows → counts/PART: (df of the terms that hash there, label counts) → shortlist: (terms, df)."""

    name = "count terms"
    threaded = True

    columns: LabelledColumns
    preprocessing: Preprocessing
    selection: Selection
    parts: int

    def map(self, records: Iterator[Record]) -> Iterator[Record]:
        label_counts = []

        def counted() -> Iterator[pl.DataFrame]:
            for _, frame in records:
                label_counts.append(self.columns.label_counts(frame))
                for batch in in_batches(frame, self.columns.text):
                    rows, keys = self.columns.labelled(batch)
                    yield document_frequencies(self.preprocessing.bags(rows[self.columns.text]), keys)

        summed = sum_frequencies(counted())
        part_of = stable_hash(summed["term"]) % self.parts if self.parts > 1 else np.zeros(summed.height)
        for part in range(self.parts):  # each needs the classes' sizes, to score its own terms
            yield part_key("counts", part), (summed.filter(part_of == part), label_counts)

    def reduce(self, key: str, values: Iterator[Any]) -> Iterator[Record]:
        label_counts = []

        def partial() -> Iterator[pl.DataFrame]:
            for frequencies, counts in values:
                label_counts.extend(counts)
                yield frequencies

        summed = sum_frequencies(partial())
        classes = Classes.of(label_counts)
        terms, _, df = frequency_matrix(summed, classes.keys, ordered=False)
        rows, _ = self.selection.shortlist(df, classes.totals)
        yield "shortlist", (terms.gather(rows), df[rows])
        if key == part_key("counts", 0):
            yield "classes", classes


@dataclass(frozen=True)
class CountPairs(Step):
    """rows → pairs: for each two of `terms`, how many of one task's texts have both."""

    name = "count pairs of terms"

    columns: LabelledColumns
    preprocessing: Preprocessing
    terms: pl.Series

    def map(self, records: Iterator[Record]) -> Iterator[Record]:
        from scipy.sparse import csr_array

        together = np.zeros((len(self.terms),) * 2, np.int64)
        for _, frame in records:
            for batch in in_batches(self.columns.labelled(frame)[0], self.columns.text):
                together += pair_counts(self._bags(batch).matrix())
        yield "pairs", csr_array(together)

    def _bags(self, batch: pl.DataFrame) -> Bags:
        return self.preprocessing.bags(batch[self.columns.text]).over(self.terms)


@dataclass(frozen=True)
class ChosenNgrams:
    """Best first."""

    terms: pl.Series
    scores: np.ndarray
    df: np.ndarray
    classes: Classes
    summary: list[str]


def choose_ngrams(
    engine: Engine,
    rows: Dataset,
    columns: LabelledColumns,
    preprocessing: Preprocessing,
    selection: Selection,
) -> ChosenNgrams:
    counted = engine.run(CountNgrams(columns, preprocessing, selection, engine.partitions(rows)), rows)
    classes = next(counted.values("classes"), Classes.of([])).require_two(columns.label)
    shortlists = list(counted.values("shortlist"))
    terms = pl.concat([terms for terms, _ in shortlists])
    order = terms.arg_sort().to_numpy()
    terms, df = terms.gather(order), np.concatenate([df for _, df in shortlists])[order]

    def count_pairs(candidates: np.ndarray) -> np.ndarray:
        pairs = engine.run(CountPairs(columns, preprocessing, terms.gather(candidates)), rows)
        return reduce(add, pairs.values("pairs")).toarray()

    kept, scores = selection.choose(df, classes.totals, count_pairs)
    summary = classes.summary(counted.tally())
    return ChosenNgrams(terms.gather(kept), scores, df[kept], classes, summary)
