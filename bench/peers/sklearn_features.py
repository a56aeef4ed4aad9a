"""Rank terms, or train and apply naive Bayes, with scikit-learn's CountVectorizer and chi2.

    python bench/peers/sklearn_features.py features tweets.csv TOKENS
    python bench/peers/sklearn_features.py train tweets.csv TOKENS model.pickle
    python bench/peers/sklearn_features.py predict tweets.csv TOKENS model.pickle

TOKENS is `nltk`, for the tokens that actionmine uses, or `default`, for scikit-learn's quicker pattern,
which drops emoticons, emoji and punctuation. Texts are counted and classified on every core, with joblib.
"""

import pickle
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, cpu_count, delayed
from scipy.stats import chisquare
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.feature_selection import SelectKBest, chi2
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

TOP = 1000


def vectorizer(tokens):
    if tokens == "default":
        return CountVectorizer(binary=True)
    from nltk.tokenize import TweetTokenizer

    return CountVectorizer(binary=True, tokenizer=TweetTokenizer().tokenize, token_pattern=None)


def on_every_core(function, tweets, *arguments):
    parts = np.array_split(np.arange(len(tweets)), cpu_count())
    run = Parallel(n_jobs=-1, backend="multiprocessing")  # forks, so workers import nothing again
    return run(delayed(function)(tweets.iloc[part], *arguments) for part in parts)


def frequencies(tweets, tokens):
    counter, classes = vectorizer(tokens), pd.get_dummies(tweets["label"], dtype=int)
    counts = counter.fit_transform(tweets["text"]).T @ classes.to_numpy()
    return pd.DataFrame(counts, counter.get_feature_names_out(), classes.columns)


def predictions(tweets, model):
    predicted = pickle.loads(Path(model).read_bytes()).predict(tweets["text"])
    return tweets.assign(prediction=predicted).to_json(orient="records", lines=True)


def main(command, path, tokens, model=None):
    tweets = pd.read_csv(path, keep_default_na=False)
    if command == "features":
        # The statistic of scikit-learn's chi2, from the parts' counts.
        counts = pd.concat(on_every_core(frequencies, tweets, tokens)).groupby(level=0).sum()
        shares = tweets["label"].value_counts(normalize=True)[counts.columns]
        scores = chisquare(counts, np.outer(counts.sum(axis=1), shares), axis=1).statistic
        pd.Series(scores, counts.index).nlargest(TOP).to_csv(sys.stdout)
    elif command == "train":
        pipeline = make_pipeline(vectorizer(tokens), SelectKBest(chi2, k=TOP), MultinomialNB())
        Path(model).write_bytes(pickle.dumps(pipeline.fit(tweets["text"], tweets["label"])))
    else:
        sys.stdout.writelines(on_every_core(predictions, tweets, model))


if __name__ == "__main__":
    main(*sys.argv[1:])
