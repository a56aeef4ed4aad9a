"""Writes tweets.jsonl: synthetic tweets from the customers of two made-up airlines.

python inputs/make_tweets.py
"""

import json
import random
from pathlib import Path
from typing import Any

TWEET_COUNT = 1300
USER_COUNT = 500
RETWEET_SHARE = 0.03

# Each topic's weight, and the ways a customer puts it.
COMPLAINTS = (
    (
        5,
        [
            "you cancelled my flight to {city}",
            "flight {flight} was cancelled again, awful",
            "they cancelled our {day} flight",
        ],
    ),
    (
        4,
        [
            "my flight to {city} is delayed by {hours} hours",
            "flight {flight} was delayed again",
            "you delayed us in {city}",
        ],
    ),
    (
        3,
        [
            "you lost my bag in {city}",
            "my suitcase was lost on flight {flight}",
            "they lost our luggage on {day}",
            "you lost my luggage in {city}",
            "my bag was lost on flight {flight}",
        ],
    ),
    (
        3,
        [
            "I waited {hours} hours on hold, what a mess",
            "still waiting on hold since {day}, this is awful",
            "you left me on hold for {hours} hours and nobody answered",
        ],
    ),
    (
        2,
        [
            "your app crashed {hours} times while I tried to pay",
            "the app keeps crashing when I pick flight {flight}, useless",
            "I can't log in to your app since {day}",
        ],
    ),
    (
        2,
        [
            "still no refund after {hours} weeks, this is unacceptable",
            "you refused my refund for flight {flight}",
            "where is the refund that I asked for on {day}? Terrible",
        ],
    ),
)
PRAISE = (
    (
        5,
        [
            "thanks for the smooth flight to {city}",
            "thanks for getting me home on {day}",
            "thanks to the crew of flight {flight}",
        ],
    ),
    (
        4,
        [
            "you rebooked me to {city} in minutes, brilliant",
            "your agent rebooked us on flight {flight}, so helpful",
        ],
    ),
    (
        3,
        [
            "I love the new seats on flight {flight}",
            "we love the lounge in {city}",
            "love the coffee on the {city} route",
        ],
    ),
    (
        3,
        [
            "you upgraded me on the way to {city}, wonderful",
            "they upgraded us on flight {flight}, best surprise",
        ],
    ),
)
QUESTIONS = (
    (1, ["when does flight {flight} depart for {city}?", "which gate does flight {flight} depart from?"]),
    (1, ["can I change my seat on flight {flight}?", "how do I change my {day} trip to {city}?"]),
    (1, ["do you fly to {city} on {day}?", "flying to {city} on flight {flight} this {day}"]),
)
# Afterthoughts that go against the topic, so that no rule is certain.
FORGIVING = ["but I still love you", "but thanks for trying, you are great"]
GRUDGING = ["but the rest was horrible", "but overall a terrible day"]
AIRLINES = ["@ExampleAir", "@SampleJet"]
CITIES = ["Austin", "Boston", "Chicago", "Denver", "Dublin", "Lisbon", "Miami", "Oslo", "Seattle", "Toronto"]
DAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]


def make_user(rng: random.Random, number: int) -> dict[str, Any]:
    return {
        "id_str": str(number),
        "screen_name": f"user{number}",
        "lang": rng.choices(["en", "es"], [9, 1])[0],
        "followers_count": int(rng.lognormvariate(5.5, 1.3)),
        "friends_count": int(rng.lognormvariate(5.5, 0.9)),
        "favourites_count": int(rng.lognormvariate(6, 1.5)),
    }


def make_text(rng: random.Random) -> str:
    topics, afterthoughts = rng.choices(
        [(COMPLAINTS, FORGIVING), (PRAISE, GRUDGING), (QUESTIONS, [])], [9, 7, 4]
    )[0]
    weights, wordings = zip(*topics, strict=True)
    text = rng.choice(rng.choices(wordings, weights)[0]).format(
        city=rng.choice(CITIES), day=rng.choice(DAYS), flight=rng.randint(100, 2999), hours=rng.randint(2, 9)
    )
    if afterthoughts and rng.random() < 0.1:
        text += f", {rng.choice(afterthoughts)}"
    ending = rng.choice(["", "", ".", "!", " #travel", " ✈️"]) if afterthoughts else ""
    return f"{rng.choice(AIRLINES)} {text[0].upper()}{text[1:]}{ending}"


def make_tweets(rng: random.Random) -> list[dict[str, Any]]:
    users = [make_user(rng, number) for number in range(1, USER_COUNT + 1)]
    originals: dict[str, dict[str, Any]] = {}
    tweets: list[dict[str, Any]] = []
    while len(tweets) < TWEET_COUNT:
        text = make_text(rng)
        if text in originals:
            continue
        tweet = {
            "id_str": str(10_000 + len(tweets)),
            "text": text,
            "retweet_count": int(rng.expovariate(1.2)),
            "favorited": rng.random() < 0.1,
            "user": rng.choice(users),
        }
        if originals and rng.random() < RETWEET_SHARE:
            original = rng.choice(list(originals.values()))
            tweet["text"] = f"RT @{original['user']['screen_name']}: {original['text']}"
            tweet["retweeted_status"] = original
        else:
            originals[text] = tweet
        tweets.append(tweet)
    return tweets


if __name__ == "__main__":
    lines = (json.dumps(tweet, ensure_ascii=False) + "\n" for tweet in make_tweets(random.Random(0)))
    Path(__file__).with_name("tweets.jsonl").write_text("".join(lines), encoding="utf-8")
