"""Topics beside scikit-learn's NMF: how well they match what people said the texts complain of.

    python bench/accuracy/topics.py airline.csv restaurants.csv [--neighbours]

Each of people's subjects is matched to a different one of the first topics, by F1. With --neighbours, each
setting of the grouping is also moved a tenth either way.
"""

import argparse
import time
from dataclasses import asdict, replace
from unittest.mock import patch

import numpy as np
import polars as pl
from scipy.optimize import linear_sum_assignment
from sklearn.decomposition import NMF
from sklearn.feature_extraction.text import TfidfVectorizer

import actionmine
from actionmine.tweets.topics import finding
from actionmine.tweets.topics.grouping import Settings

REASONS = ["Customer Service Issue", "Late Flight", "Cancelled Flight", "Lost Luggage"]
OPTIONS = {"text_column": "text", "label_column": "label"}


def ours(table: pl.DataFrame, count: int) -> tuple[np.ndarray, float]:
    """`[topic, text]` for the topics of the first rules, and the CPU seconds to get those rules."""
    texts, start = table.select("text", "label"), time.process_time()
    rules = actionmine.mine(texts, **OPTIONS)
    seconds = time.process_time() - start
    raised = actionmine.enrich(texts, **OPTIONS, keep_duplicates=True)["topics"]
    names = list(dict.fromkeys(rule.changes[0].source for rule in rules))[:count]
    return np.array([raised.list.contains(name) for name in names]), seconds


def nmf(table: pl.DataFrame, count: int) -> tuple[np.ndarray, float]:
    """Fitted to the negative texts, each of which gets its strongest topic."""
    is_negative, start = (table["label"] == "negative").to_numpy(), time.process_time()
    texts = table["text"].filter(is_negative).str.replace_all(r"@\w+|https?://\S+", "")
    terms = TfidfVectorizer(stop_words="english", min_df=3).fit_transform(texts)
    strongest = np.full(table.height, -1)
    strongest[is_negative] = (
        NMF(count, init="nndsvd", max_iter=500, random_state=0).fit_transform(terms).argmax(axis=1)
    )
    return strongest == np.arange(count)[:, None], time.process_time() - start


def matched(raised: np.ndarray, subjects: np.ndarray) -> np.ndarray:
    both = subjects.astype(int) @ raised.T.astype(int)
    f1 = 2 * both / (subjects.sum(axis=1)[:, None] + raised.sum(axis=1))
    return f1[linear_sum_assignment(-f1)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("airline")
    parser.add_argument("restaurants")
    parser.add_argument("--neighbours", action="store_true")
    given = parser.parse_args()
    airline = pl.read_csv(given.airline, infer_schema=False).rename({"airline_sentiment": "label"})
    reviews = pl.read_csv(given.restaurants, infer_schema=False).fill_null("")
    reasons = np.array([airline["negativereason"].eq_missing(reason) for reason in REASONS])
    verdicts = np.array([reviews[aspect] == "negative" for aspect in ("food", "service")])
    is_negative = (airline["label"] == "negative").to_numpy()

    def report(name: str, method=ours) -> None:
        (tweets, seconds), (aspects, _) = method(airline, 10), method(reviews, 5)
        scores = matched(tweets[:, is_negative], reasons[:, is_negative])
        figures = [*scores, scores.mean(), *matched(aspects, verdicts), seconds]
        print(f"| {name} |", " | ".join(f"{figure:.2f}" for figure in figures), "|")

    print("| Method | Service | Late | Cancelled | Luggage | Mean | Food | Service | CPU seconds, airline |")
    actionmine.mine(reviews.select("text", "label"), **OPTIONS)  # imports are not timed
    report("actionmine")
    report("NMF", nmf)
    for name, value in asdict(Settings()).items() if given.neighbours else ():
        for factor in (0.9, 1.1):
            with patch.object(
                finding, "Settings", return_value=replace(Settings(), **{name: value * factor})
            ):
                report(f"{name} × {factor}")


if __name__ == "__main__":
    main()
