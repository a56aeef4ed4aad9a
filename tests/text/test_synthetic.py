import random
from pathlib import Path

import polars as pl

from actionmine.text.tokens import tokenize
from actionmine.text.vader import sentiment_labels, vader_compound
from actionmine.tweets.twitter_json import parse_tweets
from bench.synthetic_tweets import write_tweets
from inputs.make_tweets import make_tweets


def written(path, count, seed):
    write_tweets(path, count, seed)
    return path.read_bytes()


def test_synthetic_tweets_are_distinct_and_follow_the_seed(tmp_path):
    lines = written(tmp_path / "a.jsonl", 2000, seed=1)
    tweets = parse_tweets(lines).frame
    assert tweets["text"].n_unique() == tweets["id"].n_unique() == tweets.drop_nulls().height == 2000
    assert lines == written(tmp_path / "b.jsonl", 2000, seed=1) != written(tmp_path / "c.jsonl", 2000, seed=2)


def test_labels_show_in_the_words_and_the_vocabulary_keeps_growing(tmp_path):
    table = pl.read_csv(written(tmp_path / "a.csv", 4000, seed=0))
    assert (sentiment_labels(vader_compound(table["text"]), 3) == table["label"]).mean() > 0.5
    tokens = tokenize(table["text"])
    assert tokens.explode().n_unique() > 1.4 * tokens[:2000].explode().n_unique()


def test_the_example_file_is_what_its_script_makes():
    path = Path(__file__).resolve().parents[2] / "inputs" / "tweets.jsonl"
    texts = [tweet.get("retweeted_status", tweet)["text"] for tweet in make_tweets(random.Random(0))]
    assert parse_tweets(path.read_bytes()).frame["text"].to_list() == texts
