"""Reads twarc's CSV into the rows that its JSON gives."""

import polars as pl

from actionmine.tweets.twitter_json import COLUMNS

_ORIGINAL = "referenced_tweets.retweeted.id"
_RETWEETS = "public_metrics.retweet_count"
_AUTHOR_COUNTS = {
    "followers": "author.public_metrics.followers_count",
    "friends": "author.public_metrics.following_count",
    "favourites": "author.public_metrics.like_count",
}


class TwarcCsv:
    columns = COLUMNS
    reads = (
        "id",
        "text",
        "lang",
        "author_id",
        "retweeted_user_id",
        _ORIGINAL,
        _RETWEETS,
        *_AUTHOR_COUNTS.values(),
    )

    def restore(self, cells: pl.DataFrame) -> pl.DataFrame:
        """A retweet has its original's text there, but the counts of whoever retweeted it, which go."""
        is_own = pl.col(_ORIGINAL).fill_null("") == ""
        text = pl.col("text").str.replace_all("\\n", "\n", literal=True)
        counts: dict[str, pl.Expr] = {
            name: pl.when(is_own).then(origin) for name, origin in _AUTHOR_COUNTS.items()
        }
        counts["retweets"] = pl.col(_RETWEETS)
        return cells.select(
            "lang",
            id=pl.when(is_own).then("id").otherwise(_ORIGINAL),
            text=pl.when(is_own).then(text).otherwise(text.str.replace(r"^RT @\w+: ", "")),
            user_id=pl.when(is_own).then("author_id").otherwise("retweeted_user_id"),
            favorited=pl.lit(None, pl.String),
            **{name: count.str.strip_suffix(".0") for name, count in counts.items()},
        )
