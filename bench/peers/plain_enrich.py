"""The script an analyst would write to enrich tweets: one JSON line in, one JSON line out.

    python bench/peers/plain_enrich.py tweets.jsonl > enriched.jsonl

It does less than `enrich`: it neither drops copies, nor ranks keywords, nor bins counts.
"""

import json
import sys
from pathlib import Path

from nltk.tokenize import TweetTokenizer
from textblob.en import parser
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer


def main(path: Path) -> None:
    tokenizer = TweetTokenizer()
    analyzer = SentimentIntensityAnalyzer()
    with path.open(encoding="utf-8") as lines:
        for line in lines:
            tweet = json.loads(line)
            tweet = tweet.get("retweeted_status", tweet)
            text = tweet.get("extended_tweet", {}).get("full_text") or tweet["text"]
            compound = analyzer.polarity_scores(text)["compound"]
            tagged = parser.find_tags(tokenizer.tokenize(text))
            user = tweet["user"]
            row = {
                "id": tweet["id_str"],
                "text": text,
                "sentiment": "positive"
                if compound >= 0.05
                else "negative"
                if compound <= -0.05
                else "neutral",
                "verb": next((word.lower() for word, tag in tagged if tag.startswith("VB")), None),
                "lang": user["lang"],
                "user_id": user["id_str"],
                "followers": user["followers_count"],
                "friends": user["friends_count"],
                "favourites": user["favourites_count"],
                "retweets": tweet["retweet_count"],
                "favorited": tweet["favorited"],
            }
            sys.stdout.write(json.dumps(row) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
