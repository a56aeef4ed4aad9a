"""Reads the JSON of snscrape, Mastodon and Bluesky into the rows that Twitter's API would give."""

import html
import re
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any

from actionmine.io.json_values import as_null, cell_of, decode_object
from actionmine.io.purpose import ParsedPosts, Sample
from actionmine.tweets.twitter_json import COLUMNS, posts_frame

Post = Mapping[str, Any]

_BLUESKY_POST = "app.bsky.feed.post"


def _object(value: Any) -> Post:
    return value if isinstance(value, dict) else {}


def _first(values: Any) -> Any:
    return next(iter(values), None) if isinstance(values, list | dict) else None


class _Service(ABC):
    columns = COLUMNS

    @abstractmethod
    def posts(self, record: Post) -> list[Post] | None:
        """Those on one line, perhaps none; None if the line is not this service's."""

    @abstractmethod
    def cells(self, post: Post) -> dict[str, Any]:
        """By column. A repost stands for its original."""

    def recognizes(self, record: Post) -> bool:
        return self.posts(record) is not None

    def fields(self, sample: Sample) -> list[str]:
        names = (name for record in sample for post in (record, *(self.posts(record) or ())) for name in post)
        return [name for name in dict.fromkeys(names) if name not in COLUMNS]

    def parse(self, lines: bytes, extra: Sequence[str]) -> ParsedPosts:
        extra = [name for name in dict.fromkeys(extra) if name not in COLUMNS]
        rows, notices, bad_lines = [], 0, []
        for number, line in enumerate(lines.split(b"\n")):
            if not line.strip():
                continue
            try:
                record = decode_object(line, as_null)
                if (posts := self.posts(record)) is None:
                    raise ValueError(f"not a post as {type(self).__name__} writes it")
            except ValueError as error:
                bad_lines.append((number, str(error)))
                continue
            notices += not posts
            for post in posts:
                values = [*map(self.cells(post).get, COLUMNS), *(post.get(n, record.get(n)) for n in extra)]
                rows.append(tuple(v if v is None or isinstance(v, str) else cell_of(v) for v in values))
        return ParsedPosts(posts_frame(rows, [*COLUMNS, *extra]), notices, bad_lines)


class Snscrape(_Service):
    def posts(self, record: Post) -> list[Post] | None:
        has_text = "rawContent" in record or "content" in record
        if has_text and "retweetCount" in record and isinstance(record.get("user"), dict):
            return [record]
        return [] if str(record.get("_type")).endswith(("twitter.Tombstone", "twitter.TweetRef")) else None

    def cells(self, post: Post) -> dict[str, Any]:
        original = _object(post.get("retweetedTweet"))
        post = original if "user" in original else post
        user = _object(post["user"])
        return {
            "id": post.get("id"),
            "text": post.get("rawContent") or post.get("content"),
            "lang": post.get("lang"),
            "user_id": user.get("id"),
            "followers": user.get("followersCount"),
            "friends": user.get("friendsCount"),
            "favourites": user.get("favouritesCount"),
            "retweets": post.get("retweetCount"),
        }


class Mastodon(_Service):
    """The API's statuses, a search's page of them, and the outbox.json of a user's own archive."""

    def posts(self, record: Post) -> list[Post] | None:
        if "content" in record and "acct" in _object(record.get("account")):
            return [record]
        if isinstance(activities := record.get("orderedItems"), list):
            notes = (_object(_object(activity).get("object")) for activity in activities)
            return [note for note in notes if "content" in note]  # a boost is only a link there
        if isinstance(page := record.get("statuses"), list) and "accounts" in record:
            return list(map(_object, page))
        return None

    def cells(self, post: Post) -> dict[str, Any]:
        post = _object(post.get("reblog")) or post
        account = _object(post.get("account"))
        text = re.sub(r"</p>\s*<p>", "\n\n", re.sub(r"<br\s*/?>", "\n", str(post.get("content") or "")))
        return {
            "id": post.get("id"),
            "text": html.unescape(re.sub(r"<[^<>]*>", "", text)),
            "lang": post.get("language") or _first(post.get("contentMap")),
            "user_id": account.get("id") or post.get("attributedTo"),
            "followers": account.get("followers_count"),
            "friends": account.get("following_count"),
            "retweets": post.get("reblogs_count"),
            "favorited": post.get("favourited"),
        }


class Bluesky(_Service):
    """The API's posts, feed items and pages of either, and Jetstream's events."""

    def posts(self, record: Post) -> list[Post] | None:
        if "did" in record and record.get("kind") in ("commit", "identity", "account"):
            commit = _object(record.get("commit"))
            if commit.get("collection") != _BLUESKY_POST or commit.get("operation") != "create":
                return []
            uri = f"at://{record['did']}/{_BLUESKY_POST}/{commit.get('rkey')}"
            return [{"uri": uri, "author": {"did": record["did"]}, "record": commit.get("record")}]
        page = record.get("feed", record.get("posts"))
        items = list(map(_object, page)) if isinstance(page, list) else [record]
        posts = [_object(item.get("post")) or item for item in items]
        if not posts:
            return [] if record.keys() <= {"feed", "posts", "cursor", "hitsTotal"} else None
        return (
            posts
            if all(_BLUESKY_POST in str(post.get("uri")) and _object(post.get("record")) for post in posts)
            else None
        )

    def cells(self, post: Post) -> dict[str, Any]:
        written, author = _object(post.get("record")), _object(post.get("author"))
        # The Python client writes its names with underscores.
        return {
            "id": post.get("uri"),
            "text": written.get("text"),
            "lang": _first(written.get("langs")),
            "user_id": author.get("did"),
            "followers": author.get("followersCount", author.get("followers_count")),
            "friends": author.get("followsCount", author.get("follows_count")),
            "retweets": post.get("repostCount", post.get("repost_count")),
            "favorited": bool(viewer.get("like")) if (viewer := _object(post.get("viewer"))) else None,
        }
