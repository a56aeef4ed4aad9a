"""The default classifier beside its baselines.

python bench/accuracy/classifiers.py movie_reviews.csv semeval_train.csv tweeteval_val.csv
"""

import sys

import polars as pl
from nltk.tokenize import TweetTokenizer
from scipy.sparse import hstack
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score, balanced_accuracy_score

from actionmine import evaluate
from actionmine.text.vader import vader_scores


def logistic_baselines(train, test):
    """Tf-idf of unigrams and bigrams, and VADER's four scores, under several settings."""
    tokenizer = TweetTokenizer(preserve_case=False).tokenize
    tfidf = TfidfVectorizer(
        tokenizer=tokenizer, token_pattern=None, ngram_range=(1, 2), min_df=2, sublinear_tf=True
    )
    tfidf.fit(train["text"])
    seen, unseen = (
        hstack([tfidf.transform(part["text"]), vader_scores(part["text"]).to_numpy()]).tocsr()
        for part in (train, test)
    )
    for weights in (None, "balanced"):
        for cost in (0.3, 1, 3):
            model = LogisticRegression(C=cost, class_weight=weights, max_iter=1000)
            predicted = model.fit(seen, train["label"].to_numpy()).predict(unseen)
            truth = test["label"].to_numpy()
            recall = balanced_accuracy_score(truth, predicted)
            print(
                f"logistic regression, C {cost}, class weights {weights}: accuracy "
                f"{accuracy_score(truth, predicted):.4f}, macro recall {recall:.4f}"
            )


def main(reviews, train, test):
    shown = ("classifier", "accuracy", "balanced_accuracy", "majority_rate")
    print(evaluate(reviews, fold_column="fold", classifier="nbsvm,nb,svm").select(shown))
    print(evaluate(train, test=test, classifier="nbsvm,nb,svm").select(shown))
    logistic_baselines(pl.read_csv(train), pl.read_csv(test))


if __name__ == "__main__":
    main(*sys.argv[1:])
