"""Kinds of token, as Polars expressions, and the tokens that may be keywords."""

import numpy as np
import polars as pl

from actionmine.text.arrays import encode, nested
from actionmine.text.stopwords import STOP_WORDS
from actionmine.text.words import Words

# A bare name needs a well-known ending, or "late.again" would be an address. A tweet cut short ends in "htt".
_URL = (
    r"(?i:https?:.*|ht|htt|https?|www\..*|[a-z0-9.\-]+\.[a-z]{2,13}/.*"
    r"|[a-z0-9.\-]+\.(?:com|org|net|gov|edu|info|co|uk|ly|io|tv))"
)
_MENTION = r"@\w+"
_NUMBER = r"[+\-(]*\d[\d\s,/.:*+\-()]*"
# Emoji are symbols (So), which count as words; joiners and variation selectors alone do not.
_PUNCTUATION = (
    r"[\p{P}\p{Sm}\p{Sc}\p{Sk}\p{M}\p{Z}\p{Cc}\p{Cf}\x{FFFD}]+"
    r"|(?i:[<>]?[:;=][\-o*']?[dp()]|[dp][\-o*']?[:;=][<>]?)|</?3"
)


def _is_any(token: pl.Expr, *patterns: str) -> pl.Expr:
    return token.str.contains(f"^(?:{'|'.join(patterns)})$")


def is_url(token: pl.Expr) -> pl.Expr:
    return _is_any(token, _URL)


def is_mention(token: pl.Expr) -> pl.Expr:
    return _is_any(token, _MENTION)


def is_number(token: pl.Expr) -> pl.Expr:
    """Whole numbers, decimals, times, fractions and telephone numbers."""
    return _is_any(token, _NUMBER)


def is_punctuation(token: pl.Expr) -> pl.Expr:
    """Includes typed emoticons, such as `:-)`, `:D` and `<3`; emoji are not punctuation."""
    return _is_any(token, _PUNCTUATION)


def keyword_candidates(words: Words) -> pl.Series:
    """Each tweet's distinct lower-cased tokens that may be a keyword, in order of first use."""
    term = pl.col("term")
    may_be_keyword = ~term.is_in(list(STOP_WORDS)) & ~_is_any(term, _URL, _MENTION, _PUNCTUATION)
    terms, term_of = encode(
        words.lower.to_frame("term").select(pl.when(may_be_keyword).then(term)).to_series()
    )
    numbers = term_of[words.codes]
    rows, numbers = words.rows[numbers >= 0], numbers[numbers >= 0]
    is_first = pl.Series(rows.astype(np.int64) * len(terms) + numbers).is_first_distinct().to_numpy()
    return nested(terms.gather(numbers[is_first]).alias("terms"), rows[is_first], words.row_count)
