"""VADER sentiment scores."""

from functools import cache

import numpy as np
import polars as pl
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

_analyzer = cache(SentimentIntensityAnalyzer)


def vader_lexicon() -> dict[str, float]:
    return _analyzer().lexicon


def vader_scores(texts: pl.Series) -> pl.DataFrame:
    schema = dict.fromkeys(("neg", "neu", "pos", "compound"), pl.Float64)
    return pl.DataFrame([_analyzer().polarity_scores(text or "") for text in texts], schema=schema)


def vader_compound(texts: pl.Series) -> np.ndarray:
    return vader_scores(texts)["compound"].to_numpy()


def sentiment_labels(compound: np.ndarray, levels: int) -> pl.Series:
    """Cut compound scores at ±0.05 and, for five levels, at ±0.5. A cut belongs to the stronger label."""
    strength = (np.abs(compound) >= 0.05).astype(np.int64)
    if levels == 5:
        strength += np.abs(compound) >= 0.5
    names = pl.Series("sentiment", ["very negative", "negative", "neutral", "positive", "very positive"])
    return names.gather(2 + np.where(compound < 0, -strength, strength))
