import json

import polars as pl
import pytest

from actionmine.tweets.twitter_json import COLUMNS, is_api_tweet, parse_tweets

USER = {"id": 7, "lang": "fr", "followers_count": 10, "friends_count": 20, "favourites_count": 30}
TWEET = {"id": 1, "text": "hello", "lang": "en", "user": USER, "retweet_count": 4, "favorited": False}
ROW = ("1", "hello", "fr", "7", "10", "20", "30", "4", "false")

AUTHOR = {"id": "7", "public_metrics": {"followers_count": 10, "following_count": 20, "like_count": 30}}
V2_TWEET = {
    "id": "1",
    "text": "hello",
    "lang": "en",
    "author_id": "7",
    "public_metrics": {"retweet_count": 4},
}
V2_ROW = ("1", "hello", "en", "7", "10", "20", "30", "4", None)
REFERENCE = {"type": "retweeted", "id": "1"}
V2_RETWEET = {"id": "2", "text": "RT @a: hel…", "author_id": "8", "referenced_tweets": [REFERENCE]}
NOTICES = [
    {"delete": {"status": {"id": 1}}},
    {"limit": {"track": 5}},
    {"meta": {"result_count": 0}},
    {"errors": [{"title": "operational-disconnect"}]},
]

SHAPES = {
    "v1.1": (TWEET, ROW),
    "ids as strings": (TWEET | {"id": 1.0, "id_str": "1", "user": USER | {"id": "7"}}, ROW),
    "extended": (TWEET | {"text": "he…", "extended_tweet": {"full_text": "hello"}}, ROW),
    "full text": (TWEET | {"text": None, "full_text": "hello"}, ROW),
    "retweet": ({"id": 2, "text": "RT @a: he…", "user": {"id": 8}, "retweeted_status": TWEET}, ROW),
    "search page": ({"statuses": [TWEET], "search_metadata": {}}, ROW),
    "capped count": (TWEET | {"retweet_count": "100+"}, (*ROW[:7], "100", "false")),
    "empty text": (TWEET | {"text": ""}, ("1", "", *ROW[2:])),
    "bare v2": ({"id": "1", "text": "hello"}, ("1", "hello", *[None] * 7)),
    "flattened": (V2_TWEET | {"author": AUTHOR}, V2_ROW),
    "note": (V2_TWEET | {"author": AUTHOR, "text": "he…", "note_tweet": {"text": "hello"}}, V2_ROW),
    "page": ({"data": [V2_TWEET], "includes": {"users": [AUTHOR]}}, V2_ROW),
    "stream item": ({"data": V2_TWEET, "includes": {"users": [AUTHOR]}, "matching_rules": []}, V2_ROW),
    "paged retweet": ({"data": [V2_RETWEET], "includes": {"users": [AUTHOR], "tweets": [V2_TWEET]}}, V2_ROW),
    "flattened retweet": (
        V2_RETWEET | {"referenced_tweets": [REFERENCE | V2_TWEET | {"author": AUTHOR}]},
        V2_ROW,
    ),
    "retweet without its original": (V2_RETWEET, ("1", "hel…", *[None] * 7)),
    "quote": (
        V2_TWEET | {"author": AUTHOR, "referenced_tweets": [{"type": "quoted", "id": "9", "text": "x"}]},
        V2_ROW,
    ),
}


def as_lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records).encode()


@pytest.mark.parametrize("shape", SHAPES)
def test_each_shape_gives_its_row(shape):
    record, row = SHAPES[shape]
    parsed = parse_tweets(as_lines(record))
    assert (parsed.frame.rows(), parsed.notices, parsed.bad_lines) == ([row], 0, [])
    assert is_api_tweet(record)


def test_notices_are_counted_and_blank_lines_ignored():
    parsed = parse_tweets(as_lines(*NOTICES) + b"\r\n \n" + as_lines(TWEET).replace(b"\n", b"\r\n"))
    assert (parsed.frame.rows(), parsed.notices, parsed.bad_lines) == ([ROW], len(NOTICES), [])
    assert all(map(is_api_tweet, NOTICES))


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        (b'{"id": 1, "text": "cut', "broken JSON"),
        (b'{"text": "a"} {"text": "b"}', "broken JSON"),
        (b'{"text": "\xff"}', "broken JSON"),
        (b"[1]", "not a tweet"),
        (b"{}", "not a tweet"),
        (b'{"id": 1, "text": 5}', "not a tweet"),
        (b'{"data": [{"id": "1", "username": "a"}]}', "not a tweet"),
        pytest.param(b'{"text": "a", "x": ' + b"[" * 100_000, "JSON nested too deeply", id="deep"),
    ],
)
def test_a_bad_line_is_reported_and_the_rest_are_read(line, reason):
    parsed = parse_tweets(as_lines(TWEET) + b"\n" + line + b"\n" + as_lines(TWEET))
    assert parsed.frame.rows() == [ROW, ROW]
    assert [(number, why[: len(reason)]) for number, why in parsed.bad_lines] == [(2, reason)]


def test_half_an_emoji_becomes_the_replacement_character():
    texts = ["cut \ud83d", "\ude00 😀 \\ud83d", "\ud83d😀", "\ud83d\n"]
    parsed = parse_tweets(as_lines(*(TWEET | {"text": text} for text in texts)))
    assert parsed.frame["text"].to_list() == ["cut \ufffd", "\ufffd 😀 \\ud83d", "\ufffd😀", "\ufffd\n"]


def test_extra_fields_come_from_the_tweet_or_else_its_line():
    lines = as_lines(
        TWEET | {"my label": "good", "score": 1.5},
        {"text": "RT", "retweeted_status": TWEET, "my label": None, "score": True},
        {"data": [V2_TWEET | {"my label": "bad"}, V2_TWEET], "score": 3},
        {"data": []},
    )
    frame = parse_tweets(lines, extra=["my label", "score", "lang"]).frame
    assert frame.drop(COLUMNS).rows() == [("good", "1.5"), (None, "true"), ("bad", "3"), (None, "3")]


def test_no_lines_give_an_empty_frame_of_strings():
    assert parse_tweets(b"", ["label"]).frame.schema == dict.fromkeys([*COLUMNS, "label"], pl.String)


@pytest.mark.parametrize(
    "row",
    [
        {"text": "a", "label": "b"},
        {"id": 1, "text": "a", "label": "b"},
        {"text": "a", "user": "ann"},
        dict(zip(COLUMNS, ROW, strict=True)) | {"sentiment": "neutral"},
        {"limit": 500, "data": "x"},
        {"data": [1, 2]},
        {},
    ],
)
def test_a_row_of_a_table_is_no_api_tweet(row):
    assert not is_api_tweet(row)
