import gzip
from pathlib import Path

import polars as pl
import pytest

from actionmine.tweets.twitter_json import parse_tweets

PUBLIC_DATA = Path(__file__).resolve().parents[3] / "shared" / "data"


@pytest.fixture(scope="session")
def real_texts():
    """A sample of tweets and reviews from the public data."""
    if not PUBLIC_DATA.is_dir():
        pytest.skip("needs the public data")
    tweets = parse_tweets(gzip.decompress((PUBLIC_DATA / "tweets/emoticons.jsonl.gz").read_bytes())).frame
    airline = pl.read_csv(PUBLIC_DATA / "tweets/airline.csv", columns=["text"])
    reviews = pl.read_csv(PUBLIC_DATA / "labelled/movie_reviews.csv", columns=["text"], n_rows=10)
    return pl.concat([tweets["text"][::4], airline["text"][::6], reviews["text"]])
