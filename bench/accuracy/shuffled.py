"""With shuffled labels, every selector and classifier must score at chance.

python bench/accuracy/shuffled.py hcr.csv
"""

import sys

import numpy as np
import polars as pl

from actionmine import evaluate
from actionmine.sentiment.learn.fitting import CLASSIFIERS
from actionmine.sentiment.ngrams.selection import SELECTORS


def main(path):
    texts = pl.read_csv(path)
    texts = texts.with_columns(label=np.random.default_rng(0).permutation(texts["label"].to_list()))
    cells = evaluate(texts, selector=[*SELECTORS, "none"], top=400, classifier=CLASSIFIERS)
    for measure, chance in (("balanced_accuracy", 1 / texts["label"].n_unique()), ("auc", 0.5)):
        scores = cells[measure]
        print(f"{measure}: {scores.min():.3f} to {scores.max():.3f}, chance {chance:.3f}")


if __name__ == "__main__":
    main(sys.argv[1])
