"""How positive a text sounds by itself, before the other texts are consulted."""

import numpy as np
import polars as pl

from actionmine.sentiment.clustering.distances import on_grid
from actionmine.sentiment.ngrams.bags import Bags, rows_of
from actionmine.text.arrays import positions
from actionmine.text.stopwords import NEGATIONS
from actionmine.text.vader import vader_scores

_SMILE = r"[:;=]-?(?:\)|[DP]\b)|<3|\(:|\^_*\^"
_FROWN = r"[:=]'?-?[(\[]|:-?/(?:\s|$)|-_+-"

# Log odds of being positive: a logistic regression on SemEval's training tweets, with classes weighted
# equally, rounded. `bench/accuracy/clustering_settings.py` fits it again.
BASE = 0.35
WEIGHTS = {
    "compound": 1.6,
    "word list": 1.3,
    "negative word": -1.1,
    "negation": -1.2,
    "exclamation": 1.2,
    "question": -0.6,
    "emoticon": 1.8,
}


def cues(texts: pl.Series, bags: Bags, valences: pl.DataFrame) -> dict[str, np.ndarray]:
    """Each between -1 and 1. `valences` is a second opinion beside VADER's, as rows of `term, value`."""

    def has(pattern: str) -> np.ndarray:
        return texts.str.contains(pattern).to_numpy().astype(float)

    vader = vader_scores(texts)
    return {
        "compound": vader["compound"].to_numpy(),
        "word list": np.tanh(sum_by_text(bags, on_grid(looked_up(bags.vocabulary, valences), 20))),
        "negative word": (vader["neg"] > 0).to_numpy(),
        "negation": sum_by_text(bags, bags.vocabulary.is_in(list(NEGATIONS)).to_numpy()) > 0,
        "exclamation": has("!"),
        "question": has(r"\?"),
        "emoticon": has(_SMILE) - has(_FROWN),
    }


def tones(texts: pl.Series, bags: Bags, valences: pl.DataFrame) -> np.ndarray:
    total = np.full(len(texts), BASE)
    for name, cue in cues(texts, bags, valences).items():
        total += WEIGHTS[name] * cue
    return on_grid(total, 10)


def looked_up(terms: pl.Series, table: pl.DataFrame, column: str = "value") -> np.ndarray:
    """Each term's value in `table`, or 0."""
    return np.append(table[column].to_numpy(), 0)[positions(terms, table["term"])]


def sum_by_text(bags: Bags, by_term: np.ndarray) -> np.ndarray:
    """Terms come in no fixed order, so their values must be whole or `on_grid`."""
    return np.bincount(rows_of(bags.indptr), by_term[bags.indices], len(bags))
