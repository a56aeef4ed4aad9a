"""The n-gram paper's grid as a plain scikit-learn loop: one cross-validated Pipeline for each cell.

    python bench/peers/sklearn_grid.py tweets.csv LABEL_COLUMN FOLDS [TOP,TOP,...]

Texts are tokenized once, and the folds of a cell run on every core. The tree is not pruned.
"""

import itertools
import sys
from functools import partial

import numpy as np
import pandas as pd
from nltk.tokenize import TweetTokenizer
from scipy.stats import entropy
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.feature_selection import SelectKBest, chi2
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.naive_bayes import MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

CLASSIFIERS = {
    "nb": MultinomialNB(),
    "knn": KNeighborsClassifier(5),
    "svm": LinearSVC(),
    "reptree": DecisionTreeClassifier(criterion="entropy", min_samples_leaf=2),
}


def entropy_score(kind, matrix, labels):
    """scikit-learn's mutual_info_classif gives the gain too, but takes far longer."""
    classes = labels[:, None] == np.unique(labels)
    present = matrix.T @ classes.astype(float)
    cells = np.stack([present, classes.sum(axis=0) - present])
    of_term, of_class = entropy(cells.sum(axis=2)), entropy(classes.sum(axis=0))
    gain = of_term + of_class - entropy(np.hstack(cells), axis=1)
    return {"ig": gain, "su": 2 * gain / (of_term + of_class), "gr": gain / np.maximum(of_term, 1e-12)}[kind]


def cfs_rank(top, matrix, labels):
    relevance = entropy_score("su", matrix, labels)
    candidates = np.argsort(-relevance)[:2000]
    columns, relevance = matrix[:, candidates].tocsc(), relevance[candidates]
    chosen, redundancy, total = [], np.zeros(len(candidates)), 0.0
    for count in range(1, top + 1):
        merit = (relevance[chosen].sum() + relevance) / np.sqrt(count + 2 * (total + redundancy))
        merit[chosen] = -1
        chosen.append(merit.argmax())
        total += redundancy[chosen[-1]]
        redundancy += entropy_score("su", columns, columns[:, chosen[-1]].toarray()[:, 0])
    return np.isin(np.arange(matrix.shape[1]), candidates[chosen]).astype(float)


def main(path, label_column, folds, tops="10,50,100,200,400"):
    tweets = pd.read_csv(path, keep_default_na=False)
    tokenize = TweetTokenizer().tokenize
    texts = [" ".join(tokenize(text.lower())) for text in tweets["text"]]
    labels = pd.factorize(tweets[label_column])[0]
    splitter = StratifiedKFold(int(folds), shuffle=True, random_state=0)
    grid = itertools.product(
        (1, 2), ("chi2", "ig", "su", "cfs", "gr"), map(int, tops.split(",")), CLASSIFIERS
    )
    for ngrams, selector, top, classifier in grid:
        score = {"chi2": chi2, "cfs": partial(cfs_rank, top)}.get(selector, partial(entropy_score, selector))
        counter = CountVectorizer(binary=True, token_pattern=r"\S+", ngram_range=(ngrams, ngrams))
        pipeline = make_pipeline(counter, SelectKBest(score, k=top), CLASSIFIERS[classifier])
        accuracy = cross_val_score(pipeline, texts, labels, cv=splitter, n_jobs=-1, error_score="raise")
        print(ngrams, selector, top, classifier, accuracy.mean())


if __name__ == "__main__":
    main(*sys.argv[1:])
