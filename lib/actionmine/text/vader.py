"""VADER sentiment scores for a batch of texts, equal to vaderSentiment's `polarity_scores`."""

import string
from functools import cache

import numpy as np
import polars as pl

from actionmine.text.arrays import encode, flatten
from actionmine.text.valence import read_vader_table, vader_lexicon, word_valences
from actionmine.text.words import Words

__all__ = ["sentiment_labels", "vader_compound", "vader_lexicon", "vader_scores"]

_LABELS = ("very negative", "negative", "neutral", "positive", "very positive")
_LAST_WHITE_SPACE = 0x3000


def vader_scores(texts: pl.Series) -> pl.DataFrame:
    """The columns neg, neu, pos and compound. A null text scores as an empty one."""
    texts = _spelled_out(texts)
    words = _vader_words(texts)
    rows, valence = word_valences(words)
    emphasis = _emphasis(texts)

    positive = np.bincount(rows, (valence > 0) * (valence + 1), len(texts))
    negative = np.bincount(rows, (valence < 0) * (1 - valence), len(texts))
    positive, negative = (
        positive + (positive > negative) * emphasis,
        negative + (negative > positive) * emphasis,
    )
    neutral = np.bincount(words.rows, minlength=len(texts)) - np.bincount(rows, minlength=len(texts))
    total = np.maximum(positive + negative + neutral, 1)
    return pl.DataFrame(
        {
            "neg": _rounded(negative / total, 3),
            "neu": _rounded(neutral / total, 3),
            "pos": _rounded(positive / total, 3),
            "compound": _compound(rows, valence, emphasis),
        }
    )


def vader_compound(texts: pl.Series) -> np.ndarray:
    texts = _spelled_out(texts)
    return _compound(*word_valences(_vader_words(texts)), _emphasis(texts))


def sentiment_labels(compound: np.ndarray, levels: int) -> pl.Series:
    """Cut compound scores at ±0.05 and, for five levels, at ±0.5. A cut belongs to the stronger label."""
    strength = (np.abs(compound) >= 0.05).astype(np.int64)
    if levels == 5:
        strength += np.abs(compound) >= 0.5
    return pl.Series("sentiment", _LABELS).gather(2 + np.where(compound < 0, -strength, strength))


@cache
def _spellings() -> dict[str, str]:
    emoji = read_vader_table("emoji_utf8_lexicon.txt")
    spaces = filter(str.isspace, map(chr, range(_LAST_WHITE_SPACE + 1)))
    # VADER reads one character at a time, so it never meets the table's longer sequences.
    return {sign: " " + name for sign, name in emoji.items() if len(sign) == 1} | {
        space: " " for space in spaces if space != " "
    }


def _spelled_out(texts: pl.Series) -> pl.Series:
    """Emoji as their names, and all white space as plain spaces."""
    return texts.cast(pl.String).fill_null("").str.replace_many(_spellings())


def _vader_words(texts: pl.Series) -> Words:
    """Words lose the punctuation around them, unless so little is left that it was an emoticon."""
    rows, pieces = flatten(texts.str.split(" "))
    written, codes = encode(pieces)
    is_word = (written != "").to_numpy()[codes]
    stripped = written.str.strip_chars(string.punctuation)
    return Words(
        stripped.zip_with(stripped.str.len_chars() > 2, written), codes[is_word], rows[is_word], len(texts)
    )


def _emphasis(texts: pl.Series) -> np.ndarray:
    exclamations = texts.str.count_matches("!", literal=True).to_numpy()
    questions = texts.str.count_matches("?", literal=True).to_numpy()
    asking = np.select([questions > 3, questions > 1], [0.96, questions * 0.18], 0.0)
    return np.minimum(exclamations, 4) * 0.292 + asking


def _compound(rows: np.ndarray, valence: np.ndarray, emphasis: np.ndarray) -> np.ndarray:
    total = np.bincount(rows, valence, len(emphasis))
    # Where valences cancel, the last bit picks the sign, and Python's `sum` rounds differently since 3.12.
    for row in np.unique(rows[np.abs(total[rows]) < 1e-9]):
        start, end = np.searchsorted(rows, [row, row + 1])
        total[row] = sum(valence[start:end].tolist())
    stressed = total + np.sign(total) * emphasis
    return _rounded(stressed / np.sqrt(stressed * stressed + 15), 4)


def _rounded(values: np.ndarray, digits: int) -> np.ndarray:
    """As Python's `round`, from which NumPy's differs close to a half."""
    rounded = np.round(values, digits)
    close = np.abs(values * 10**digits % 1 - 0.5) < 1e-6
    rounded[close] = [round(value, digits) for value in values[close].tolist()]
    return rounded
