"""The two passes over the input: describe every text, then find each one's micro-cluster."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from actionmine.base.cells import Spelling
from actionmine.flow import POSITION, ROWS, TALLY, Record, Step, stable_hash
from actionmine.sentiment.clustering.distances import nearest
from actionmine.sentiment.clustering.features import Representation, Texts
from actionmine.sentiment.clustering.tone import tones
from actionmine.sentiment.ngrams.counting import sum_frequencies
from actionmine.sentiment.ngrams.preprocessing import Preprocessing
from actionmine.sentiment.ngrams.token_table import TokenTable
from actionmine.text.cleaning import clean, parted, prose

if TYPE_CHECKING:
    from scipy.sparse import csr_array

DESCRIBED, SUMS, LEADERS, MEMBERS = "described", "sums", "leaders", "members"
NEGATIVE, POSITIVE, UNLABELLED = range(3)


@dataclass(frozen=True)
class Labels:
    """The column of labels that the clusters are scored against."""

    column: str
    negative: tuple[str, ...]
    positive: tuple[str, ...]

    def sides(self, rows: pl.DataFrame, spelling: Spelling) -> np.ndarray:
        keys = spelling.keys(rows[self.column]).fill_null("")
        found = [keys.is_in(list(map(spelling.key_of, names))) for names in (self.negative, self.positive)]
        return np.select([side.to_numpy() for side in found], [NEGATIVE, POSITIVE], UNLABELLED).astype(
            np.int8
        )


def lowest_hashes(samples: Iterable[pl.DataFrame], count: int) -> pl.DataFrame:
    """A sample of distinct texts, as rows of `hash, text`, that is the same in whatever pieces they come."""
    return pl.concat(samples).unique().sort("hash", "text").head(count)


@dataclass(frozen=True)
class Describe(Step):
    """ROWS give ROWS, DESCRIBED (has text, Texts, label sides), and one SUMS for each task."""

    name = "score texts"
    threaded = True

    text_column: str
    labels: Labels | None
    spelling: Spelling
    preprocessing: Preprocessing
    valences: pl.DataFrame
    sample_size: int
    seed: int

    def describe(self, texts: pl.Series) -> Texts:
        """From clean texts."""
        tokens = TokenTable.of(parted(texts))
        bags = self.preprocessing.bags_of(tokens)
        return Texts(bags, tones(prose(tokens.texts), bags, self.valences))

    def map(self, records: Iterator[Record]) -> Iterator[Record]:
        sample = pl.DataFrame(schema={"hash": pl.UInt64, "text": pl.String})
        term_votes, tally = sum_frequencies([]), Counter[str]()
        for key, rows in records:
            cleaned = self.spelling.clean(clean(rows[self.text_column]))
            present = cleaned.is_not_null()
            texts = cleaned.filter(present)
            described = self.describe(texts)
            sides = (
                self.labels.sides(rows, self.spelling) if self.labels else np.full(rows.height, UNLABELLED)
            )
            yield key, rows.drop(POSITION)
            yield DESCRIBED + key.removeprefix(ROWS), (present, described, sides[present.to_numpy()])

            hashed = pl.DataFrame({"hash": stable_hash(texts, self.seed), "text": texts})
            sample = lowest_hashes([sample, hashed], self.sample_size)
            term_votes = sum_frequencies([term_votes, described.term_votes()])
            tally.update(rows=rows.height, texts=len(texts), votes=int(described.votes().sum()))
        if tally:
            yield SUMS, (sample, term_votes)
            yield TALLY, tally


@dataclass(frozen=True)
class Gather(Step):
    """DESCRIBED give LEADERS (each row's) and MEMBERS (each leader's texts by label, and their tone)."""

    name = "gather micro-clusters"
    reads = (DESCRIBED,)
    light = True
    threaded = True

    representation: Representation
    leaders: "csr_array"

    def map(self, records: Iterator[Record]) -> Iterator[Record]:
        members, tone = np.zeros((self.leaders.shape[0], 3), np.int64), np.zeros(self.leaders.shape[0])
        for key, (present, texts, sides) in records:
            found = nearest(self.representation.points(texts), self.leaders)
            np.add.at(members, (found, sides), 1)
            np.add.at(tone, found, texts.tones)  # exact, for tones lie on a grid
            by_row = pl.repeat(None, len(present), dtype=pl.UInt16, eager=True)
            yield LEADERS + key.removeprefix(DESCRIBED), by_row.scatter(present.arg_true(), found)
        if members.any():
            yield MEMBERS, (members, tone)
