"""The later steps that only tweets need: choosing keywords, and writing their table."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from actionmine.base.cells import Spelling
from actionmine.flow import POSITION, ROWS, TALLY, Dataset, Record, Step, part_key, stable_hash
from actionmine.flow.shuffling import scatter
from actionmine.sentiment.ngrams.counting import document_frequencies, frequency_matrix, sum_frequencies
from actionmine.sentiment.ngrams.scores import information_gain
from actionmine.tables.columns import TOPICS, Column
from actionmine.tables.holdout import MINED
from actionmine.tables.profile import decided_rows
from actionmine.tweets.labelling import BLANK, BLOCK
from actionmine.tweets.recipe import CHANCE, TERMS, TEXT, TweetRecipe
from actionmine.tweets.topics.topic import names_raised

_TERMS, _CANDIDATES = "terms", "candidates"


@dataclass
class ChooseKeywords(Step):
    """Maps to document frequencies by class, and reduces each slice of the terms to its best."""

    name = "document frequency and information gain"
    light = True

    decision: Column
    spelling: Spelling
    count: int
    parts: int

    def map(self, records: Iterator[Record]) -> Iterator[Record]:
        counted, totals = [], np.zeros(len(self.decision) + 1, np.int64)
        for _, frame in records:
            classes = self.decision.encode(frame[self.decision.name], self.spelling)
            is_mined = (classes > 0) & (frame[MINED].to_numpy() > 0)
            totals += np.bincount(classes[is_mined], minlength=len(totals))
            labels = pl.Series(classes[is_mined]).cast(pl.String)
            counted.append(document_frequencies(frame[TERMS].filter(is_mined), labels))
        frequencies = sum_frequencies(counted)
        hashes = (
            stable_hash(frequencies["term"]) if self.parts > 1 else np.zeros(frequencies.height, np.uint64)
        )
        yield from scatter(_TERMS, frequencies, hashes, self.parts)
        yield from ((part_key(_TERMS, part), totals[1:]) for part in range(self.parts))

    def reduce(self, key: str, values: Iterator[pl.DataFrame | np.ndarray]) -> Iterator[Record]:
        counted, totals = [], np.zeros(len(self.decision), np.int64)
        for value in values:
            if isinstance(value, np.ndarray):
                totals += value
            else:
                counted.append(value)
        if counted:
            classes = [str(code) for code in range(1, len(totals) + 1)]
            terms, _, frequencies = frequency_matrix(sum_frequencies(counted), classes)
            yield TALLY, Counter({_CANDIDATES: len(terms)})
            yield (
                key,
                self._best([pl.DataFrame({"term": terms, "gain": information_gain(frequencies, totals)})]),
            )

    def keywords(self, output: Dataset) -> tuple[tuple[str, ...], int]:
        """With the number of terms that they were chosen from."""
        parts = list(output.values(_TERMS))
        return tuple(self._best(parts)["term"]) if parts else (), output.tally()[_CANDIDATES]

    def _best(self, parts: Sequence[pl.DataFrame]) -> pl.DataFrame:
        return pl.concat(parts).sort(["gain", "term"], descending=[True, False]).head(self.count)


@dataclass
class WriteTable(Step):
    """Emits ROWS as they are mined, back in input order."""

    name = "build the table"
    reads = (ROWS, BLANK)
    light = True

    shown: dict[str, str]  # the output's name for each column
    columns: Sequence[Column]  # the decision first
    recipe: TweetRecipe
    spelling: Spelling

    def map(self, records: Iterator[Record]) -> Iterator[Record]:
        for key, frame in records:
            if key.startswith(BLANK):
                rows = self.recipe.annotate(frame)
            else:
                rows = decided_rows(frame, self.columns[0].name, self.spelling)
            table = self._table(self.recipe.complete(rows))
            for (block,), part in table.partition_by(BLOCK, as_dict=True, include_key=False).items():
                yield block, part

    def _table(self, rows: pl.DataFrame) -> pl.DataFrame:
        columns = {column.name: column for column in self.columns}
        cells = [
            columns[name].decode(columns[name].encode(rows[name], self.spelling))
            if name in columns
            else self.spelling.clean(rows[name])
            for name in self.shown
            if name not in (TEXT, TOPICS, CHANCE)
        ]
        if TOPICS in self.shown:
            cells.append(names_raised(rows, self.recipe.topics).alias(TOPICS))
        return rows.with_columns(cells).select(*self.shown, POSITION, BLOCK).rename(self.shown)

    def reduce(self, key: str, values: Iterator[pl.DataFrame]) -> Iterator[Record]:
        yield key, pl.concat(values).sort(POSITION).drop(POSITION)
