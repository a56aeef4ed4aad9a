"""A bounded sample of labelled texts, drawn by content, for what the driver cannot do on all of them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import polars as pl

from actionmine.flow import Dataset, Engine, Record, Step, stable_hash
from actionmine.sentiment.learn.corpus import Corpus, Vectorize
from actionmine.sentiment.ngrams.labelled import Classes, LabelledColumns, in_batches

MOST_TEXTS = 50_000
MOST_BYTES = 8 << 20

_SAMPLE, _HASH, _KEY = "sample", "␞hash", "␞key"


@dataclass(frozen=True)
class SampleTexts(Step):
    """rows → sample: one task's distinct labelled texts with the lowest hashes."""

    name = "sample texts"
    light = True

    columns: LabelledColumns

    def map(self, records: Iterator[Record]) -> Iterator[Record]:
        sample: list[pl.DataFrame] = []
        for _, frame in records:
            rows, keys = self.columns.labelled(frame)
            texts = rows[self.columns.text].fill_null("")
            hashed = texts.to_frame().with_columns(keys.alias(_KEY), pl.Series(_HASH, stable_hash(texts)))
            sample = [self.lowest([*sample, hashed])]
        yield from ((_SAMPLE, frame) for frame in sample)

    def lowest(self, samples: Iterable[pl.DataFrame]) -> pl.DataFrame:
        """The first text of each class is always in it."""
        rows = pl.concat(samples).unique([_HASH, _KEY]).sort(_HASH, _KEY)
        # Each text takes the room of a short one at least, so that one sum holds both limits.
        room = pl.col(self.columns.text).str.len_bytes().cast(pl.Int64).clip(MOST_BYTES // MOST_TEXTS)
        return rows.filter((room.cum_sum() - room < MOST_BYTES) | pl.col(_KEY).is_first_distinct())


def sampled_corpus(engine: Engine, rows: Dataset, vectorize: Vectorize, classes: Classes) -> Corpus:
    step = SampleTexts(vectorize.columns)
    sample = step.lowest(engine.run(step, rows).values(_SAMPLE))
    batches = [vectorize.batch(part, part[_KEY]) for part in in_batches(sample, step.columns.text)]
    return Corpus.of_batches([batches], classes)
