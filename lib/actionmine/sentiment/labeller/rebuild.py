"""Trains the built-in labeller from the SemEval 2013-16 tweets of Rosenthal et al., and from nothing else.

python -m actionmine.sentiment.labeller.rebuild semeval_train.csv [FILE]
"""

import argparse
from functools import partial

import numpy as np
import polars as pl

from actionmine.sentiment.labeller import LABELLER_FILE
from actionmine.sentiment.learn.calibration import calibrate
from actionmine.sentiment.learn.corpus import fingerprints
from actionmine.sentiment.learn.fitting import Examples, FitSettings, nbsvm
from actionmine.sentiment.learn.model_file import Model
from actionmine.sentiment.ngrams.bags import Bags
from actionmine.sentiment.ngrams.preprocessing import Preprocessing
from actionmine.text.arrays import positions
from actionmine.text.cleaning import clean

CLASSES = ["negative", "neutral", "positive"]
LEAST_TWEETS = 5  # that have a term, copies aside; a rarer one could give a tweet away
# A far lower cost than `train` uses, since the labeller reads texts unlike those it learned from.
SETTINGS = FitSettings(smoothing=20, least_scale=0.25, cost=0.05)
_PERSONAL = r"@|\d{5}|\d{3}\D{1,2}\d{4}"  # handles, addresses, telephone numbers


def train_labeller(tweets: pl.DataFrame) -> Model:
    """From the columns text and label, whose rows may come in any order."""
    tweets = tweets.select(clean(tweets["text"]), "label").sort("text", "label")
    tweets = tweets.with_columns(copy=fingerprints(tweets["text"])).unique(
        "copy", keep="first", maintain_order=True
    )
    preprocessing = Preprocessing()
    tokens = preprocessing.tokens(tweets["text"])
    bags = Bags.stacked([preprocessing.bags_of(tokens)])
    terms = bags.vocabulary.filter(np.bincount(bags.indices) >= LEAST_TWEETS)
    terms = terms.filter(~terms.str.contains(_PERSONAL))
    labels = positions(tweets["label"], pl.Series(CLASSES))
    examples = Examples(bags.over(terms).matrix(), labels, preprocessing.sentiment(tokens))
    fit = partial(nbsvm, settings=SETTINGS)
    # Nobody knows how common each class is where it will be used.
    calibration = calibrate(fit, examples, tweets["copy"].to_numpy(), balanced=True)
    return Model("nbsvm", preprocessing, CLASSES, terms, fit(examples), calibration)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tweets", help="a CSV file with the columns text and label")
    parser.add_argument("file", nargs="?", default=LABELLER_FILE, help="default: the package's own")
    given = parser.parse_args()
    train_labeller(pl.read_csv(given.tweets, infer_schema=False)).save(given.file)


if __name__ == "__main__":
    main()
