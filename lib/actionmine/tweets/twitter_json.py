"""Reads the JSON of Twitter's API, v1.1 and v2, and of a user's own archive, into one row per tweet."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import msgspec
import polars as pl

from actionmine.io.json_values import as_null, made_strict
from actionmine.io.purpose import ParsedPosts, Sample

COLUMNS = ("id", "text", "lang", "user_id", "followers", "friends", "favourites", "retweets", "favorited")

_NOTICES = frozenset(
    {
        "delete",
        "limit",
        "scrub_geo",
        "status_withheld",
        "user_withheld",
        "disconnect",
        "warning",
        "errors",
        "meta",
    }
)
# Any one of these beside a text shows that the API wrote it.
_API_ONLY_FIELDS = frozenset(
    {
        "id_str",
        "retweeted_status",
        "extended_tweet",
        "edit_history_tweet_ids",
        "public_metrics",
        "referenced_tweets",
        "note_tweet",
    }
)
# A v2 tweet may have no more than these, and so may a table: one column besides makes it a table.
_PLAIN_V2_FIELDS = frozenset(
    {"id", "text", "lang", "author_id", "created_at", "conversation_id", "in_reply_to_user_id", "source",
     "possibly_sensitive", "reply_settings", "entities", "attachments", "geo", "context_annotations"}
)  # fmt: skip
_TWARC = "__twarc"  # what that tool adds to each line
_RETWEET_PREFIX = re.compile(r"^RT @\w+: ")

_Id = int | str | None
_Count = int | float | str | None
_Row = tuple[Any, ...]


class _Metrics(msgspec.Struct, gc=False):
    followers_count: _Count = None
    following_count: _Count = None
    like_count: _Count = None
    retweet_count: _Count = None


class _User(msgspec.Struct, gc=False):
    id: int | float | str | None = None
    id_str: _Id = None
    lang: str | None = None
    followers_count: _Count = None
    friends_count: _Count = None
    favourites_count: _Count = None
    public_metrics: _Metrics | None = None


class _LongText(msgspec.Struct, gc=False):
    full_text: str | None = None
    text: str | None = None


class _Includes(msgspec.Struct, gc=False):
    users: list[_User] = []
    tweets: "list[_Item]" = []


class _Item(msgspec.Struct, gc=False):
    """A tweet of either version, a reference to one, or a page of them."""

    id: int | float | str | None = None
    id_str: _Id = None
    text: str | None = None
    full_text: str | None = None
    lang: str | None = None
    # v1.1
    user: _User | None = None
    extended_tweet: _LongText | None = None
    retweeted_status: "_Item | None" = None
    retweet_count: _Count = None
    favorited: bool | None = None
    # v2
    author: _User | None = None
    author_id: _Id = None
    note_tweet: _LongText | None = None
    public_metrics: _Metrics | None = None
    referenced_tweets: "list[_Item] | None" = None
    type: str | None = None
    # pages
    data: "list[_Item] | _Item | None" = None
    statuses: "list[_Item] | None" = None
    includes: _Includes | None = None
    tweet: "_Item | str | None" = None  # in an archive


_decode_item = msgspec.json.Decoder(_Item).decode
_decode_fields = msgspec.json.Decoder(dict[str, msgspec.Raw]).decode
_decode_page = msgspec.json.Decoder(list[dict[str, msgspec.Raw]] | dict[str, msgspec.Raw]).decode
_NO_USER = _User()


class TwitterJson:
    columns = COLUMNS

    def recognizes(self, record: Mapping[str, Any]) -> bool:
        return is_api_tweet(record)

    def fields(self, sample: Sample) -> list[str]:
        fields: dict[str, Any] = {}
        for record in sample:
            page = _page_of(record)
            for tweet in [record, *(page if isinstance(page, list) else [page])]:
                fields |= tweet if isinstance(tweet, dict) else {}
        return [name for name in fields if name not in COLUMNS]

    def parse(self, lines: bytes, extra: Sequence[str]) -> ParsedPosts:
        return parse_tweets(lines, extra)


class _NoTweetError(ValueError):
    pass


def is_api_tweet(record: Mapping[str, Any]) -> bool:
    """Whether a decoded line is the API's (a tweet, a page or a notice) rather than a row of a table."""
    if "text" in record or "full_text" in record:
        return (
            isinstance(record.get("user") or record.get("author"), dict)
            or not _API_ONLY_FIELDS.isdisjoint(record)
            or ("id" in record and record.keys() - {_TWARC} <= _PLAIN_V2_FIELDS)
        )
    page = _page_of(record)
    if isinstance(page, dict | list):
        tweets = page if isinstance(page, list) else [page]
        return all(
            isinstance(t, dict) and ("id" in t or "id_str" in t) and ("text" in t or "full_text" in t)
            for t in tweets
        )
    return _is_notice(record)


def parse_tweets(lines: bytes, extra: Sequence[str] = ()) -> ParsedPosts:
    """Read a block of JSON lines. A retweet gives its original's id, text, counts and author.

    `extra` names top-level fields to keep as well, such as a label that was added to each tweet.
    """
    extra = [name for name in dict.fromkeys(extra) if name not in COLUMNS]
    rows: list[_Row] = []
    notices = 0
    bad_lines = []
    for number, line in enumerate(lines.split(b"\n")):
        try:
            try:
                found = _line_rows(line, extra)
            except msgspec.DecodeError:
                if not line.strip():
                    continue
                found = _line_rows(made_strict(line, as_null), extra)
        except (msgspec.ValidationError, _NoTweetError) as error:
            bad_lines.append((number, f"not a tweet ({error})"))
        except ValueError as error:
            bad_lines.append((number, f"broken JSON ({error})"))
        except RecursionError:
            bad_lines.append((number, "JSON nested too deeply"))
        else:
            rows += found
            notices += not found
    return ParsedPosts(posts_frame(rows, [*COLUMNS, *extra]), notices, bad_lines)


def _page_of(record: Mapping[str, Any]) -> Any:
    return record.get("data", record.get("statuses", record.get("tweet") if len(record) == 1 else None))


def _is_notice(record: Mapping[str, Any]) -> bool:
    return bool(record) and all(
        name in _NOTICES and isinstance(value, dict | list)
        for name, value in record.items()
        if name != _TWARC
    )


def _line_rows(line: bytes, extra: Sequence[str]) -> list[_Row]:
    item = _decode_item(line)
    if item.text is not None or item.full_text is not None:
        rows = [_row(item, {}, {})]
        page = None
    elif item.data is not None or item.statuses is not None:
        rows = list(_page_rows(item))
        page = "statuses" if item.data is None else "data"
    elif isinstance(item.tweet, _Item):
        # An archive keeps of a retweet only its own text.
        item.tweet.full_text = item.tweet.full_text and _RETWEET_PREFIX.sub("", item.tweet.full_text)
        rows = [_row(item.tweet, {}, {})]
        page = "tweet"
    elif _is_notice(msgspec.json.decode(line)):
        return []
    else:
        raise _NoTweetError("it has no text")
    if not extra:
        return rows
    outer = _decode_fields(line)
    inner = _decode_page(outer[page]) if page else outer
    return [
        row + tuple(_field_text(fields.get(name, outer.get(name))) for name in extra)
        for row, fields in zip(rows, inner if isinstance(inner, list) else [inner], strict=True)
    ]


def _page_rows(page: _Item) -> Iterator[_Row]:
    includes = page.includes or _Includes()
    users = {str(user.id): user for user in includes.users}
    originals = {str(tweet.id): tweet for tweet in includes.tweets}
    tweets = page.data or page.statuses or []
    for tweet in tweets if isinstance(tweets, list) else [tweets]:
        yield _row(tweet, users, originals)


def _original(tweet: _Item, originals: Mapping[str, _Item]) -> _Item:
    """The tweet that a v2 retweet repeats; any other tweet is its own original."""
    for reference in tweet.referenced_tweets or ():
        if reference.type != "retweeted":
            continue
        if reference.text is not None:
            return reference
        # Where the original was not asked for, the retweet holds all that is known of it.
        return originals.get(str(reference.id)) or _Item(
            id=reference.id,
            text=_RETWEET_PREFIX.sub("", tweet.text or ""),
            lang=tweet.lang,
            public_metrics=tweet.public_metrics,
        )
    return tweet


def _row(tweet: _Item, users: Mapping[str, _User], originals: Mapping[str, _Item]) -> _Row:
    tweet = tweet.retweeted_status or (_original(tweet, originals) if tweet.referenced_tweets else tweet)
    long = tweet.extended_tweet or tweet.note_tweet
    text = (long and (long.full_text or long.text)) or tweet.full_text or tweet.text
    if text is None and tweet.full_text is None:
        raise _NoTweetError("it has no text")
    user = tweet.user or tweet.author or users.get(str(tweet.author_id), _NO_USER)
    metrics = user.public_metrics
    return (
        tweet.id_str or tweet.id,
        text or "",
        user.lang or tweet.lang,
        user.id_str or (tweet.author_id if user.id is None else user.id),
        metrics.followers_count if metrics else user.followers_count,
        metrics.following_count if metrics else user.friends_count,
        metrics.like_count if metrics else user.favourites_count,
        tweet.public_metrics.retweet_count if tweet.public_metrics else tweet.retweet_count,
        tweet.favorited,
    )


def _field_text(raw: msgspec.Raw | None) -> str | None:
    """A string's own text; any other JSON value as it was written."""
    written = bytes(raw or b"null")
    return msgspec.json.decode(written) if written.startswith((b'"', b"null")) else written.decode()


def posts_frame(rows: list[_Row], names: list[str]) -> pl.DataFrame:
    columns = zip(*rows, strict=True) if rows else [()] * len(names)
    frame = pl.DataFrame(
        pl.Series(name, [value if value is None else str(value) for value in values], dtype=pl.String)
        for name, values in zip(names, columns, strict=True)
    )
    # Old captures cap a count as "100+", and a pass through a data frame turns 12 into 12.0.
    return frame.with_columns(
        pl.col("followers", "friends", "favourites", "retweets").str.strip_suffix("+").str.strip_suffix(".0"),
        pl.col("favorited").str.to_lowercase(),
    )
