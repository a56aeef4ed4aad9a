"""Why the IGDFFS paper's 96% is out of reach: it needs terms that were chosen on the test texts too.

python bench/accuracy/leak.py movie_reviews.csv
"""

import sys

import numpy as np
import polars as pl
from sklearn.model_selection import PredefinedSplit, cross_val_score
from sklearn.pipeline import make_pipeline

from actionmine.pipelines.classifier_estimators import TermClassifier
from actionmine.pipelines.term_estimators import TermSelector, TermVectorizer


def main(path):
    reviews = pl.read_csv(path)
    vectorizer = TermVectorizer(ngrams=1, remove="urls,numbers,punctuation,stop-words")
    presence = vectorizer.fit_transform(reviews["text"])
    folds = PredefinedSplit(reviews["fold"].to_numpy())
    selector, classifier = TermSelector("igdffs", min_df=3), TermClassifier("igc")
    true = reviews["label"].to_numpy()
    print("| Labels | Terms chosen on all reviews | Terms chosen in each training fold |\n|---|---|---|")
    for name, labels in (("true", true), ("shuffled", np.random.default_rng(0).permutation(true))):
        selector.fit(presence, labels)
        leaky = cross_val_score(classifier, selector.transform(presence), labels, cv=folds)
        honest = cross_val_score(make_pipeline(selector, classifier), presence, labels, cv=folds)
        print(f"| {name} | {leaky.mean():.1%} | {honest.mean():.1%} |")


if __name__ == "__main__":
    main(sys.argv[1])
