"""The texts that topics are found in: those with the lowest hashes, token by token."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np
import polars as pl

from actionmine.text.arrays import positions
from actionmine.tweets.topics.clauses import Clauses

MOST_TEXTS, MOST_TOKENS = 20_000, 400_000


def texts_of_part(parts: int) -> int:
    """How many of the lowest texts one part may hold. Hashes put more there less than once in 10**14."""
    return round(MOST_TEXTS / parts + 8 * (MOST_TEXTS / parts) ** 0.5 + 20)


def sample_of(clauses: Clauses, hashes: np.ndarray, is_chosen: np.ndarray, most: int) -> pl.DataFrame:
    """One row for each of the first tokens of the chosen texts."""
    tokens = clauses.tokens
    places = np.flatnonzero(is_chosen[tokens.rows])[:most]
    return pl.DataFrame(
        {
            "hash": hashes[tokens.rows[places]],
            "foreign": clauses.is_foreign[tokens.rows[places]],
            "word": tokens.lower.gather(tokens.codes[places]),
            "lemma": clauses.vocabulary.gather(clauses.lemmas[places]),
            "capital": (tokens.spellings != tokens.lower).to_numpy()[tokens.codes[places]],
            "sort": clauses.sorts[places],
            "tone": clauses.tones[places],
            "new_clause": np.diff(clauses.clauses[places], prepend=-1) != 0,
            "new_sentence": np.diff(clauses.sentences[places], prepend=-1) != 0,
        }
    )


def lowest(samples: Iterable[pl.DataFrame]) -> pl.DataFrame:
    """Of one sample or more, which have no text in common."""

    def both(one: pl.DataFrame, other: pl.DataFrame) -> pl.DataFrame:
        tokens = pl.concat([one, other]).sort("hash", maintain_order=True).head(MOST_TOKENS)
        return tokens.filter(pl.col("hash").rle_id() < MOST_TEXTS)

    first = next(samples := iter(samples))
    return reduce(both, samples, first.filter(pl.col("hash").rle_id() < MOST_TEXTS))


@dataclass(frozen=True)
class TextSample:
    """Lemmas are numbered from the commonest, so that nothing depends on how the texts were batched."""

    table: pl.DataFrame

    @cached_property
    def vocabulary(self) -> pl.Series:
        counts = self.table["lemma"].value_counts()
        return counts.sort("count", "lemma", descending=[True, False])["lemma"]

    @cached_property
    def lemmas(self) -> np.ndarray:
        return positions(self.table["lemma"], self.vocabulary)

    @cached_property
    def texts(self) -> np.ndarray:
        return self.table["hash"].rle_id().to_numpy().astype(np.int64)

    @cached_property
    def clauses(self) -> np.ndarray:
        return np.cumsum(self.table["new_clause"].to_numpy())

    @cached_property
    def sentences(self) -> np.ndarray:
        return np.cumsum(self.table["new_sentence"].to_numpy())

    @cached_property
    def sorts(self) -> np.ndarray:
        return self.table["sort"].to_numpy()

    @cached_property
    def tones(self) -> np.ndarray:
        return self.table["tone"].to_numpy().astype(np.int64)

    def is_word(self, words: Iterable[str]) -> np.ndarray:
        """By token."""
        return self.table["word"].is_in(list(words)).to_numpy()
