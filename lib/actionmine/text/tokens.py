"""Tweet tokens, as NLTK's TweetTokenizer defines them."""

import polars as pl


def tokenize(texts: pl.Series) -> pl.Series:
    """Each text's tokens, case kept. A null text has none."""
    from nltk.tokenize import TweetTokenizer

    split = TweetTokenizer().tokenize
    return pl.Series("tokens", [split(text or "") for text in texts], dtype=pl.List(pl.String))
