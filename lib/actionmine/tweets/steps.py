"""The steps that only tweets need: labelling, choosing keywords, and writing their table."""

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
from actionmine.tables.columns import Column
from actionmine.tables.holdout import MINED, Holdout, weighted
from actionmine.tables.profile import UNDECIDED, decided_rows
from actionmine.tweets.columns import ID
from actionmine.tweets.recipe import SENTIMENT, TERMS, TEXT, TweetRecipe, clean_texts

TWEETS_READ = "tweets"

_COPIES, _EMPTY = "skipped: copies of a text", "skipped: tweets with no text"
_BLOCK, _HASH = "␞block", "␞hash"
_TERMS = "terms"
_BATCH = 50_000


@dataclass
class LabelTweets(Step):
    """Brings copies of a text together and keeps one, then tokenizes and labels. Emits ROWS."""

    name = "tokenize and label"

    origins: dict[str, str]
    recipe: TweetRecipe
    spelling: Spelling
    counts_copies: bool
    holdout: Holdout | None
    parts: int

    def map(self, records: Iterator[Record]) -> Iterator[Record]:
        for key, frame in records:
            tweets = pl.DataFrame({name: frame[origin] for name, origin in self.origins.items()})
            tweets = tweets.with_columns(
                clean_texts(tweets[TEXT]), frame[POSITION], pl.lit(key).alias(_BLOCK)
            )
            written = tweets.filter(pl.col(TEXT) != "")
            # Dropped before copies are, so that an unlabelled copy cannot displace a labelled one.
            labelled = (
                decided_rows(written, SENTIMENT, self.spelling) if SENTIMENT in self.origins else written
            )
            skipped = {_EMPTY: tweets.height - written.height, UNDECIDED: written.height - labelled.height}
            yield TALLY, Counter({TWEETS_READ: tweets.height, **skipped})
            hashes = stable_hash(labelled[TEXT])
            yield from scatter(
                ROWS, weighted(labelled).with_columns(pl.Series(_HASH, hashes)), hashes, self.parts
            )

    def reduce(self, key: str, values: Iterator[pl.DataFrame]) -> Iterator[Record]:
        tweets = pl.concat(values)
        if self.holdout or not self.counts_copies:
            tweets = self._copies_in_order(tweets)
        if not self.counts_copies:
            read, tweets = tweets.height, tweets.unique(TEXT, keep="first", maintain_order=True)
            yield TALLY, Counter({_COPIES: read - tweets.height})
        if self.holdout:
            tweets = self.holdout.split(tweets, tweets[_HASH].to_numpy())
        for batch in tweets.drop(_HASH).iter_slices(_BATCH):
            yield key, self.recipe.annotate(batch)

    def _copies_in_order(self, tweets: pl.DataFrame) -> pl.DataFrame:
        """Copies of a text follow each other: the lowest id first, then the smallest row."""
        is_copied = tweets[_HASH].is_duplicated()
        copies = tweets.filter(is_copied)
        cells = [self.spelling.clean(copies[name]) for name in self.origins if name != TEXT]
        keys = [self.spelling.value_keys(column) for column in cells]
        id_lengths = [key.str.len_bytes() for key in keys if key.name == ID]  # shorter numbers are lower
        ordered = copies.sort(_HASH, TEXT, *id_lengths, *keys, *cells, POSITION, nulls_last=True)
        return pl.concat([tweets.filter(~is_copied), ordered])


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
            yield (
                key,
                self._best([pl.DataFrame({"term": terms, "gain": information_gain(frequencies, totals)})]),
            )

    def keywords(self, output: Dataset) -> tuple[str, ...]:
        parts = list(output.values(_TERMS))
        return tuple(self._best(parts)["term"]) if parts else ()

    def _best(self, parts: Sequence[pl.DataFrame]) -> pl.DataFrame:
        return pl.concat(parts).sort(["gain", "term"], descending=[True, False]).head(self.count)


@dataclass
class WriteTable(Step):
    """Emits ROWS as they are mined, back in input order."""

    name = "build the table"
    light = True

    shown: Sequence[str]
    columns: Sequence[Column]  # the decision first
    recipe: TweetRecipe
    spelling: Spelling

    def map(self, records: Iterator[Record]) -> Iterator[Record]:
        for _, frame in records:
            rows = self.recipe.add_keyword(decided_rows(frame, self.columns[0].name, self.spelling))
            unmined = (self.spelling.clean(rows[name]) for name in self.shown if name != TEXT)
            mined = (
                column.decode(column.encode(rows[column.name], self.spelling)) for column in self.columns
            )
            table = rows.with_columns(unmined).with_columns(mined)[[*self.shown, POSITION, _BLOCK]]
            for (block,), part in table.partition_by(_BLOCK, as_dict=True, include_key=False).items():
                yield block, part

    def reduce(self, key: str, values: Iterator[pl.DataFrame]) -> Iterator[Record]:
        yield key, pl.concat(values).sort(POSITION).drop(POSITION)
