"""The n-gram paper's grid as a scikit-learn loop that repeats no work.

    python bench/peers/sklearn_grid.py tweets.csv LABEL_COLUMN FOLDS [TOP,TOP,...]

Texts are tokenized once, vectorized once for each fold and length of term, and ranked once by each selector.
The folds run on every core. The tree is not pruned.
"""

import sys

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from nltk.tokenize import TweetTokenizer
from scipy.stats import entropy
from sklearn.base import clone
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.feature_selection import chi2
from sklearn.model_selection import StratifiedKFold
from sklearn.naive_bayes import MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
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
    return candidates[chosen]


def ranked(selector, top, matrix, labels):
    if selector == "cfs":
        return cfs_rank(top, matrix, labels)
    scores = chi2(matrix, labels)[0] if selector == "chi2" else entropy_score(selector, matrix, labels)
    return np.argsort(-scores, kind="stable")[:top]


def score_fold(texts, labels, ngrams, tops, train, test):
    counter = CountVectorizer(binary=True, token_pattern=r"\S+", ngram_range=(ngrams, ngrams))
    known, unknown = counter.fit_transform(texts[train]), counter.transform(texts[test])
    records = []
    for selector in ("chi2", "ig", "su", "cfs", "gr"):
        terms = ranked(selector, max(tops), known, labels[train])
        for top in tops:
            fitting, scoring = known[:, terms[:top]], unknown[:, terms[:top]]
            for name, classifier in CLASSIFIERS.items():
                accuracy = clone(classifier).fit(fitting, labels[train]).score(scoring, labels[test])
                records.append((ngrams, selector, top, name, accuracy))
    return pd.DataFrame(records)


def main(path, label_column, folds, tops="10,50,100,200,400"):
    tweets = pd.read_csv(path, keep_default_na=False)
    tokenize = TweetTokenizer().tokenize
    texts = np.array([" ".join(tokenize(text.lower())) for text in tweets["text"]], object)
    labels, sizes = pd.factorize(tweets[label_column])[0], list(map(int, tops.split(",")))
    splits = StratifiedKFold(int(folds), shuffle=True, random_state=0).split(texts, labels)
    scores = Parallel(n_jobs=-1)(
        delayed(score_fold)(texts, labels, ngrams, sizes, *split) for split in splits for ngrams in (1, 2)
    )
    pd.concat(scores).groupby([0, 1, 2, 3]).mean().to_csv(sys.stdout, header=False)


if __name__ == "__main__":
    main(*sys.argv[1:])
