"""Kinds of token, as Polars expressions, and the tokens that may be keywords."""

import polars as pl

from actionmine.text.stopwords import STOP_WORDS

_URL = r"(?i)^(?:https?(?::|$)|[a-z0-9.\-]+\.[a-z]{2,13}/|www\.|[a-z0-9.\-]+\.(?:com|org|net|gov|edu|co|uk|ly|io)$)"
_MENTION = r"^@\w"
_NUMBER = r"^[+\-(]*\d[\d\s,/.:*+\-()]*$"
# Emoji are symbols (So), which count as words; joiners and variation selectors alone do not.
_PUNCTUATION = r"^[\p{P}\p{Sm}\p{Sc}\p{Sk}\p{M}\p{Z}\p{Cc}\p{Cf}\x{FFFD}]+$"


def is_url(token: pl.Expr) -> pl.Expr:
    return token.str.contains(_URL)


def is_mention(token: pl.Expr) -> pl.Expr:
    return token.str.contains(_MENTION)


def is_number(token: pl.Expr) -> pl.Expr:
    """Whole numbers, decimals, times, fractions and telephone numbers."""
    return token.str.contains(_NUMBER)


def is_punctuation(token: pl.Expr) -> pl.Expr:
    """Includes emoticons made of punctuation, such as `:-)`; emoji are not punctuation."""
    return token.str.contains(_PUNCTUATION)


def keyword_candidates(tokens: pl.Series) -> pl.Series:
    """Each tweet's distinct lower-cased tokens that may be a keyword."""
    token = pl.element()
    unfit = is_url(token) | is_mention(token) | is_punctuation(token) | token.is_in(list(STOP_WORDS))
    lowered = tokens.list.eval(token.str.to_lowercase())
    return lowered.list.eval(token.filter(~unfit)).list.unique(maintain_order=True).alias("terms")
