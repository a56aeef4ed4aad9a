"""Any number of distinct synthetic tweets, from a seed.

    python -m bench.synthetic_tweets tweets.jsonl 1000000

Words follow Zipf's law: English ones first, then made-up ones without end, so the vocabulary keeps growing.
A tweet's mood depends on its author's counts, and sets the odds of its opening, opinion words and emoji.
The JSON has fewer unused fields than a real capture.
"""

import argparse
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl

from actionmine.text.resources import package_file
from actionmine.text.vader import vader_lexicon

MOODS = ("negative", "neutral", "positive")

_BLOCK = 50_000
_SHORTEST, _LONGEST = 6, 24
_FIRST_ID = 10**18
_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
_OPENINGS = (
    "I hate|they cancelled|still waiting for|you lost|we missed|can't find|nobody answered|it broke",
    "I saw|we are flying to|they said|does anyone know|just read|she asked about|heading to|I need",
    "I love|thanks for|we enjoyed|you saved|they upgraded|really appreciate|he helped|finally won",
)
_SIGNS = (":(|😡|😭|💔|...|?!|:-/", "?|.|👀|✈️|&amp; more|(1/2)|…", ":)|😍|🎉|👍🏽|!!!!|&lt;3|:D")
_MODIFIERS = ("not", "never", "don't", "isn’t", "very", "so", "really", "kind of", "but")
_LANGUAGES = {"en": 0.8, "en-gb": 0.1, "es": 0.05, "fr": 0.03, "de": 0.02}


def write_tweets(path: Path | str, count: int, seed: int = 0) -> None:
    """Write API v1.1 JSON lines or, if `path` ends in .csv, the columns text and label."""
    path = Path(path)
    with path.open("wb") as file:
        for start in range(0, count, _BLOCK):
            tweets = _tweets(np.random.default_rng([seed, start]), start, min(_BLOCK, count - start))
            if path.suffix == ".csv":
                tweets.select("text", "label").write_csv(file, include_header=start == 0)
            else:
                _as_api_records(tweets).write_ndjson(file)


def _tweets(rng: np.random.Generator, start: int, count: int) -> pl.DataFrame:
    user = _zipf_ranks(rng, count, head=20_000)
    followers, friends, favourites = (
        _count_of(user, salt) for salt in (0.6180339887, 0.4142135623, 0.7320508075)
    )
    leaning = 0.25 * np.log1p(followers) - 0.15 * np.log1p(friends) + rng.normal(size=count)
    mood = np.digitize(leaning, [0.1, 0.8])
    return pl.DataFrame(
        {
            "id": _FIRST_ID + start + np.arange(count),
            "text": _texts(rng, mood),
            "label": pl.Series(MOODS).gather(mood),
            "user": user + 1,
            "lang": rng.choice(list(_LANGUAGES), count, p=list(_LANGUAGES.values())),
            "followers": followers,
            "friends": friends,
            "favourites": favourites,
            "retweets": rng.poisson(rng.exponential(np.sqrt(followers) / 20)),
            "favorited": rng.random(count) < 0.05 + 0.05 * mood,
        }
    )


def _zipf_ranks(rng: np.random.Generator, count: int, head: float) -> np.ndarray:
    """Ranks from 0 with a power-law tail; about a quarter lie below `head`."""
    return np.minimum(head * rng.pareto(0.42, count), 1e12).astype(np.int64)


def _count_of(user: np.ndarray, salt: float) -> np.ndarray:
    """A log-logistic count that is the same in each of a user's tweets."""
    share = ((user + 1) * salt % 1).clip(1e-5, 1 - 1e-5)
    return (200 * (share / (1 - share)) ** 0.9).astype(np.int64)


def _texts(rng: np.random.Generator, mood: np.ndarray) -> pl.Series:
    count = len(mood)

    def sometimes(share: float | np.ndarray, words: pl.Series) -> pl.Expr:
        return pl.when(pl.Series(rng.random(count) < share)).then(words)

    def by_mood(choices: list[list[str]]) -> pl.Series:
        """A Zipf draw from the list of the tweet's mood or, one time in four, of any mood."""
        shown = np.where(rng.random(count) < 0.75, mood, rng.integers(len(MOODS), size=count))
        sizes = np.array([len(words) for words in choices])
        place = ((sizes[shown] + 1) ** rng.random(count)).astype(np.int64) - 1
        return pl.Series([word for words in choices for word in words]).gather(
            (sizes.cumsum() - sizes)[shown] + place
        )

    length = rng.integers(_SHORTEST, _LONGEST, count)
    parts = [
        sometimes(0.55, "@" + _made_up(_zipf_ranks(rng, count, head=300))),
        sometimes(0.8, by_mood([openings.split("|") for openings in _OPENINGS])),
    ]
    for place in range(_LONGEST):
        word = _plain_words(rng, count)
        if place % 6 == 2:
            parts.append(
                sometimes(
                    0.2 * (place < length),
                    pl.Series(_MODIFIERS).gather(rng.integers(len(_MODIFIERS), size=count)),
                )
            )
            word = by_mood(_opinion_words())
        style = pl.Series(rng.random(count))
        styled = (
            pl.when(style < 0.02).then(word.str.to_uppercase())
            .when(style < 0.10).then(word.str.to_titlecase())
            .when(style < 0.14).then(word + ",")
            .when(style < 0.18).then(word + ".")
            .when(style < 0.19).then(word + " " + (style * 100_000 % 500).cast(pl.Int64).cast(pl.String))
            .otherwise(word)
        )  # fmt: skip
        parts.append(pl.when(pl.Series(place < length)).then(styled))
    parts += [
        sometimes(0.5, by_mood([signs.split("|") for signs in _SIGNS])),
        sometimes(0.3, "#" + _made_up(_zipf_ranks(rng, count, head=50))),
        sometimes(0.25, "https://example.com/" + _made_up(rng.integers(10**7, 10**9, count))),
    ]
    return pl.select(pl.concat_str(parts, separator=" ", ignore_nulls=True)).to_series()


def _plain_words(rng: np.random.Generator, count: int) -> pl.Series:
    english = _english_words()
    ranks = _zipf_ranks(rng, count, head=12)
    rare = np.flatnonzero(ranks >= len(english))
    return english.gather(ranks % len(english)).scatter(rare, _made_up(ranks[rare]))


def _made_up(numbers: np.ndarray) -> pl.Series:
    """A different pronounceable word for each number."""
    syllables, base = pl.Series([*_SYLLABLES, ""]), len(_SYLLABLES)
    numbers = numbers + base
    words = syllables.gather(numbers % base)
    while (numbers := numbers // base).any():
        words += syllables.gather(np.where(numbers > 0, numbers % base, base))
    return words


@cache
def _words_by_frequency() -> pl.Series:
    path = package_file("textblob", "en", "en-spelling.txt")
    schema = {"word": pl.String, "count": pl.Int64}
    counts = pl.read_csv(path, has_header=False, separator=" ", comment_prefix=";;;", schema=schema)
    return counts.drop_nulls().sort("count", "word", descending=[True, False])["word"]


@cache
def _english_words() -> pl.Series:
    words = _words_by_frequency()
    return words.filter(~words.is_in(list(vader_lexicon())))


@cache
def _opinion_words() -> list[list[str]]:
    valence = vader_lexicon()
    words = _words_by_frequency().to_list()
    negative = [word for word in words if valence.get(word, 0) <= -1.5]
    positive = [word for word in words if valence.get(word, 0) >= 1.5]
    return [negative, _english_words()[200:1200].to_list(), positive]


def _as_api_records(tweets: pl.DataFrame) -> pl.DataFrame:
    name = pl.format("user{}", "user")
    return tweets.select(
        created_at=pl.lit("Mon Feb 23 12:00:00 +0000 2015"),
        id="id",
        id_str=pl.col("id").cast(pl.String),
        text="text",
        source=pl.lit('<a href="https://example.com" rel="nofollow">Synthetic</a>'),
        truncated=False,
        in_reply_to_status_id=None,
        user=pl.struct(
            id="user",
            id_str=pl.col("user").cast(pl.String),
            screen_name=name,
            description=pl.lit("A synthetic account, made for benchmarks."),
            verified=False,
            followers_count="followers",
            friends_count="friends",
            favourites_count="favourites",
            lang="lang",
            profile_image_url=pl.format("https://example.com/images/{}.png", name),
        ),
        place=None,
        retweet_count="retweets",
        favorited="favorited",
        lang=pl.lit("en"),
    )


if __name__ == "__main__":
    options = argparse.ArgumentParser(description="Write synthetic tweets as JSON lines or CSV.")
    options.add_argument("path", type=Path)
    options.add_argument("count", type=int)
    options.add_argument("--seed", type=int, default=0)
    write_tweets(**vars(options.parse_args()))
