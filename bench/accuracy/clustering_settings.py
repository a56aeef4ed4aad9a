"""How the `score` representation was chosen: on SemEval's training tweets, and on nothing else.

    python -m bench.accuracy.clustering_settings semeval_train.csv

Fits the tone's weights again, then varies one setting at a time on samples of several sizes, class
balances and topics.
"""

import sys
from collections import defaultdict

import numpy as np
import polars as pl
from sklearn.linear_model import LogisticRegression

from actionmine.sentiment.clustering.features import CorpusCounts, ScoreSettings, SentimentScore, Texts
from actionmine.sentiment.clustering.fitting import Fit
from actionmine.sentiment.clustering.lexicons import pattern_words
from actionmine.sentiment.clustering.options import ClusterOptions
from actionmine.sentiment.clustering.tone import BASE, WEIGHTS, cues, tones
from actionmine.sentiment.ngrams.preprocessing import Preprocessing

TOPICS = (
    "obama|trump|clinton|hillary|biden|bush|sanders|gop|republican|democrat",
    "apple|iphone|ipad|google|microsoft|amazon|windows",
    "game|match|league|season",
    "movie|film|watch",
    "muslim|islam|iran|israel|isis|christian",
    "concert|album|song|kanye",
)
ALTERNATIVES = {
    "company": (0, 2, 8),
    "prior_texts": (3, 30),
    "valley": (0.01, 1, 100),
}
PREPROCESSING = Preprocessing("1", ClusterOptions().remove)


def samples(tweets):
    for size in (400, 1500):
        for seed, share in enumerate((0.3, 0.5, 0.7) * 2):
            sides = (tweets.filter(positive=True), share), (tweets.filter(positive=False), 1 - share)
            yield (
                f"{size} tweets",
                pl.concat(side.sample(round(size * part), seed=seed) for side, part in sides),
            )
    for topic in TOPICS:
        yield "one topic", tweets.filter(pl.col("text").str.contains(f"(?i){topic}"))


def balanced_accuracy(texts, is_positive, settings):
    corpus = CorpusCounts(len(is_positive), texts.votes().sum(), texts.term_votes())
    points = SentimentScore.of(corpus, settings).points(texts)
    members = np.eye(3, dtype=int)[is_positive.astype(int)]
    return Fit.of(points, members, texts.tones, "cooperative", 0).scores()["balanced_accuracy"]


def main(path):
    tweets = pl.read_csv(path).filter(pl.col("label") != "neutral")
    tweets = tweets.with_columns(positive=pl.col("label") == "positive")
    words = pattern_words()
    found = cues(tweets["text"], PREPROCESSING.bags(tweets["text"]), words)
    model = LogisticRegression(class_weight="balanced")
    model.fit(np.column_stack(list(found.values())), tweets["positive"])
    print("| Cue | In use | Fitted |\n|---|---|---|")
    for name, fitted in zip(["base", *found], [*model.intercept_, *model.coef_[0]], strict=True):
        print(f"| {name} | {WEIGHTS.get(name, BASE)} | {fitted:.2f} |")

    trials = {"in use": ScoreSettings()}
    for name, values in ALTERNATIVES.items():
        trials |= {f"{name} {value}": ScoreSettings()._replace(**{name: value}) for value in values}
    scores = defaultdict(lambda: defaultdict(list))
    for kind, sample in samples(tweets):
        bags = PREPROCESSING.bags(sample["text"])
        texts = Texts(bags, tones(sample["text"], bags, words))
        for name, settings in trials.items():
            scores[name][kind].append(balanced_accuracy(texts, sample["positive"].to_numpy(), settings))
    print(f"\nMean (least) balanced accuracy, around {ScoreSettings()}\n")
    print("| Setting |", " | ".join(scores["in use"]), "|\n|---|---|---|---|")
    for name, by_kind in scores.items():
        print(f"| {name} |", " | ".join(f"{np.mean(s):.3f} ({min(s):.3f})" for s in by_kind.values()), "|")


if __name__ == "__main__":
    main(sys.argv[1])
