"""From texts to their terms."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

import numpy as np
import polars as pl

from actionmine.base.errors import UserError
from actionmine.base.forks import refuse_if_forked
from actionmine.base.options import Options, list_of, names, one_of, option, switch, text, whole
from actionmine.sentiment.ngrams.bags import Bags
from actionmine.sentiment.ngrams.token_table import TokenTable
from actionmine.text.arrays import encode
from actionmine.text.cleaning import clean, composed, parted, prose
from actionmine.text.stopwords import NEGATIONS, STOP_WORDS
from actionmine.text.token_kinds import is_mention, is_number, is_punctuation, is_url

NGRAMS = ("1", "2", "1-2")
SENTIMENTS = ("neg", "pos", "compound")

REMOVABLE: dict[str, Callable[[pl.Expr], pl.Expr]] = {
    "urls": is_url,
    "mentions": is_mention,
    "numbers": is_number,
    "punctuation": is_punctuation,
    "stop-words": lambda token: token.str.to_lowercase().is_in(list(STOP_WORDS)),
    "negations": lambda token: token.str.to_lowercase().is_in(list(NEGATIONS)),
}


@dataclass(frozen=True)
class Preprocessing:
    """A bigram is two neighbours among the words that remain on one line, joined by a space."""

    ngrams: str = "1-2"
    remove: tuple[str, ...] = ("urls", "mentions")
    keep_case: bool = False
    stem: bool = False
    cleans: bool = True  # models of version 1 only made accents, apostrophes and line breaks plain

    def terms(self, texts: pl.Series) -> pl.Series:
        """Each text's distinct terms, by code point, as a List(String) series."""
        return Bags.stacked([self.bags(texts)]).lists()

    def bags(self, texts: pl.Series) -> Bags:
        """The same as a matrix, whose columns come in no fixed order."""
        return self.bags_of(self.tokens(texts))

    def tokens(self, texts: pl.Series) -> TokenTable:
        if self.cleans:
            return TokenTable.of(parted(clean(texts)))
        return TokenTable.of(
            composed(texts.cast(pl.String).fill_null("").str.replace_many({"’": "'", "\r": "\n"}))
        )

    def words(self, tokens: TokenTable) -> tuple[pl.Series, np.ndarray, np.ndarray]:
        """The distinct words; and for each token that is not removed, its word's number and its place."""
        words, word_of = encode(self._words(tokens.spellings))
        columns = word_of[tokens.codes]
        places = np.flatnonzero(columns >= 0)
        return words, columns[places], places

    def sentiment(self, tokens: TokenTable) -> np.ndarray:
        """`[text, score]`: VADER's SENTIMENTS."""
        from actionmine.text.vader import vader_scores

        return (
            vader_scores(prose(tokens.texts) if self.cleans else tokens.texts).select(SENTIMENTS).to_numpy()
        )

    def bags_of(self, tokens: TokenTable) -> Bags:
        words, columns, places = self.words(tokens)
        texts, rows, line_of = tokens.texts, tokens.rows[places], tokens.lines[places]
        if self.ngrams == "1":
            return Bags.of_pairs(words, rows, columns, len(texts))
        bigrams, starts, bigram_columns = _bigrams(words, line_of, columns)
        bigram_rows = rows[starts]
        if self.ngrams == "2":
            return Bags.of_pairs(bigrams, bigram_rows, bigram_columns, len(texts))
        return Bags.of_pairs(
            pl.concat([words, bigrams]),
            np.concatenate([rows, bigram_rows]),
            np.concatenate([columns, bigram_columns + len(words)]),
            len(texts),
        )

    def _words(self, tokens: pl.Series) -> pl.Series:
        """The word that each token stands for, or null if it is removed."""
        token = pl.col("word")
        removed = pl.any_horizontal(pl.lit(False), *(REMOVABLE[kind](token) for kind in self.remove))
        # Only bigrams may hold a space; telephone numbers and ". . ." come as one token with some.
        word = (token if self.keep_case else token.str.to_lowercase()).str.replace_all(r"\s", "")
        words = tokens.to_frame("word").select(word=pl.when(~removed & (word != "")).then(word)).to_series()
        if self.stem:
            return pl.Series("word", [word and _stemmer()(word) for word in words], pl.String)
        return words


def as_texts(texts: Any) -> pl.Series:
    """From a list, or a series of any library. None and NaN stand for an empty text."""
    refuse_if_forked()
    if isinstance(texts, str | bytes) or getattr(texts, "ndim", 1) != 1 or isinstance(texts, pl.DataFrame):
        raise UserError(f"expected a list or a series of texts, but got a {type(texts).__name__}.")
    if isinstance(texts, pl.Series):
        return texts.cast(pl.String)
    return pl.Series([str(text) if isinstance(text, str | int) else None for text in texts], dtype=pl.String)


@cache
def _stemmer() -> Callable[[str], str]:
    from nltk.stem import PorterStemmer

    stem = PorterStemmer().stem
    return lru_cache(1 << 18)(lambda word: stem(word, to_lowercase=False))


def _bigrams(
    words: pl.Series, line_of: np.ndarray, columns: np.ndarray
) -> tuple[pl.Series, np.ndarray, np.ndarray]:
    """Pairs are told apart as numbers, so that each distinct one is spelled out only once."""
    starts = np.flatnonzero(line_of[1:] == line_of[:-1])
    pairs, pair_of = encode(pl.Series(columns[starts].astype(np.int64) * len(words) + columns[starts + 1]))
    first, second = np.divmod(pairs.to_numpy(), max(len(words), 1))
    return words.gather(first) + " " + words.gather(second), starts, pair_of


def removable(value: Any) -> tuple[str, ...]:
    kinds = list_of(one_of(*REMOVABLE, "none"))(names(value) or "none")
    if "none" in kinds and len(kinds) > 1:
        raise ValueError("either none or a list of what to remove")
    return tuple(kind for kind in REMOVABLE if kind in kinds)


def remove_option(*default: str) -> Any:
    help = f"tokens to leave out: any of {', '.join(REMOVABLE)}; or none (default: {','.join(default)})"
    return option(default, removable, "A,B", help)


def text_column_option() -> Any:
    return option("text", text, "NAME", "the column of texts (default: text)")


def ngrams_option(default: str) -> Any:
    return option(default, one_of(*NGRAMS), "1|2|1-2", f"words, pairs of words, or both (default: {default})")


@dataclass(frozen=True, kw_only=True)
class NgramOptions(Options):
    """Terms."""

    ngrams: Any = ngrams_option(Preprocessing.ngrams)  # noqa: RUF009
    remove: tuple[str, ...] = remove_option(*Preprocessing.remove)
    keep_case: bool = switch("don't turn words to lower case")
    stem: bool = switch("reduce words to their Porter stems")
    min_df: int = option(1, whole(1), "N", "leave out terms that fewer than N texts have (default: 1)")

    @property
    def preprocessing(self) -> Preprocessing:
        return Preprocessing(self.ngrams, self.remove, self.keep_case, self.stem)
