"""The built-in labeller: a model of English tweets' sentiment, which `rebuild` trains."""

from functools import cache
from pathlib import Path

import polars as pl

from actionmine.sentiment.learn.model_file import Model, load_model
from actionmine.text.cleaning import parted, prose
from actionmine.text.vader import sentiment_labels, vader_compound

LABELLER_FILE = Path(__file__).with_name("english.model")
VADER = "vader"  # as a value of --model
MODEL_HELP = "a model that `train` wrote, or vader (default: the built-in labeller of English)"


@cache
def built_in_labeller() -> Model:
    """Its classes are negative, neutral and positive."""
    return load_model(LABELLER_FILE)


def load_labeller(name: str | None) -> Model | None:
    """What --model names: a file, the built-in labeller by default, or None for VADER."""
    if name is None:
        return built_in_labeller()
    return None if name.lower() == VADER else load_model(name)


def vader_labels(clean_texts: pl.Series, levels: int) -> pl.Series:
    """Null for an empty text."""
    labels = sentiment_labels(vader_compound(prose(parted(clean_texts))), levels)
    return labels.set(clean_texts == "", None)
