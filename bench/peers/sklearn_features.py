"""Rank terms, or train and apply naive Bayes, with scikit-learn's CountVectorizer and chi2.

    python bench/peers/sklearn_features.py features tweets.csv TOKENS
    python bench/peers/sklearn_features.py train tweets.csv TOKENS model.pickle
    python bench/peers/sklearn_features.py predict tweets.csv TOKENS model.pickle

TOKENS is `nltk`, for the tokens that actionmine uses, or `default`, for scikit-learn's quicker pattern,
which drops emoticons, emoji and punctuation.
"""

import pickle
import sys
from pathlib import Path

import pandas as pd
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


def main(command, path, tokens, model=None):
    tweets = pd.read_csv(path, keep_default_na=False)
    if command == "features":
        counter = vectorizer(tokens)
        scores, _ = chi2(counter.fit_transform(tweets["text"]), tweets["label"])
        pd.Series(scores, counter.get_feature_names_out()).nlargest(TOP).to_csv(sys.stdout)
    elif command == "train":
        pipeline = make_pipeline(vectorizer(tokens), SelectKBest(chi2, k=TOP), MultinomialNB())
        Path(model).write_bytes(pickle.dumps(pipeline.fit(tweets["text"], tweets["label"])))
    else:
        tweets["prediction"] = pickle.loads(Path(model).read_bytes()).predict(tweets["text"])
        tweets.to_json(sys.stdout, orient="records", lines=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
