"""Synthetic posts, as each tool writes them, give the table that the API's JSON gives."""

import json

import pandas as pd
import pytest

import actionmine

TEXTS = ["Ferry update\nTerrible delays & rain", "New cafe\n\nLovely staff"]
POSTS = [(100 + n, text, 7 + n, 120 * (n + 1), 80 + n, 3 * n) for n, text in enumerate(TEXTS)]
NAMES = ("id", "text", "user_id", "followers", "friends", "retweets")
EXPECTED = [tuple(map(str, post)) for post in POSTS]


def v2(id, text, user, followers, friends, retweets):
    author = {"id": str(user), "public_metrics": {"followers_count": followers, "following_count": friends}}
    metrics = {"retweet_count": retweets}
    return {
        "id": str(id),
        "author_id": str(user),
        "text": text,
        "lang": "en",
        "public_metrics": metrics,
        "author": author,
    }


def snscrape(id, text, user, followers, friends, retweets):
    author = {"username": "u", "id": user, "followersCount": followers, "friendsCount": friends}
    return {
        "rawContent": text,
        "id": id,
        "user": author,
        "retweetCount": retweets,
        "lang": "en",
        "retweetedTweet": None,
    }


def mastodon(id, text, user, followers, friends, retweets):
    marked = (
        text.replace("&", "&amp;")
        .replace("\n\n", "</p><p>")
        .replace("\n", "<br />")
        .replace("cafe", "<a href='x'>cafe</a>")
    )
    account = {"id": str(user), "acct": "u", "followers_count": followers, "following_count": friends}
    return {
        "id": str(id),
        "content": f"<p>{marked}</p>",
        "language": "en",
        "account": account,
        "reblogs_count": retweets,
        "reblog": None,
    }


def bluesky(id, text, user, followers, friends, retweets):
    author = {"did": str(user), "followersCount": followers, "followsCount": friends}
    record = {"$type": "app.bsky.feed.post", "text": text, "langs": ["en"]}
    return {
        "uri": f"at://{user}/app.bsky.feed.post/{id}",
        "author": author,
        "record": record,
        "repostCount": retweets,
    }


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def each(shape):
    return [shape(*post) for post in POSTS]


OTHER = (1, "RT", 2, 3, 4, 5)
SAVED = {
    "twarc": lines(*each(v2)),
    "NaN": lines(*(post | {"geo": float("nan"), "user": float("nan")} for post in each(v2))),
    "snscrape": lines(*each(snscrape)),
    "snscrape's retweets": lines(*(snscrape(*OTHER) | {"retweetedTweet": post} for post in each(snscrape))),
    "Mastodon": json.dumps(each(mastodon), indent=1),
    "Mastodon's boosts": lines(*(mastodon(*OTHER) | {"reblog": post} for post in each(mastodon))),
    "Bluesky": lines(*each(bluesky)),
    "Bluesky's feed": lines(
        {"feed": [{"post": post} for post in each(bluesky)], "cursor": "c"}, {"feed": []}
    ),
    "Bluesky's search": json.dumps({"posts": each(bluesky)}, indent=1),
}


@pytest.fixture
def enriched(tmp_path):
    def enrich(text, name="posts", **options):
        (tmp_path / name).write_text(text)
        return actionmine.enrich(tmp_path / name, **options)

    return enrich


@pytest.mark.parametrize("form", SAVED)
def test_each_tool_gives_the_apis_table(enriched, form):
    table = enriched(SAVED[form])
    if "Bluesky" in form:
        table = table.with_columns(table["id"].str.tail(3))
    assert table.select(NAMES).rows() == EXPECTED
    assert table.equals(enriched(SAVED["twarc"]))


def test_twarcs_csv_gives_the_table_of_its_json(enriched):
    original = v2(50, "So late", 9, None, None, 12)
    retweet = v2(102, "So late", 2, 3, 4, 12) | {"retweeted_user_id": "9"}
    table = pd.json_normalize([*each(v2), retweet | {"referenced_tweets": {"retweeted": {"id": "50"}}}])
    table["text"] = table["text"].str.replace("\n", "\\n")
    flattened = retweet | {"referenced_tweets": [{"type": "retweeted", **original}]}
    expected = enriched(lines(*each(v2), flattened))
    assert enriched(table.to_csv(index=False), text_column="text").equals(expected)
    assert enriched(table.to_csv(index=False), text_column="text", where="followers=120")["id"].to_list() == [
        "100"
    ]


def test_a_reply_without_tweets_is_counted_and_absent_columns_are_named(run, tmp_path):
    stamp = {"__twarc": {"version": "2"}}
    replies = [{"errors": [{"title": "Not Found"}]}, {"meta": {"result_count": 0}}, {"data": each(v2)}]
    (tmp_path / "t").write_text(lines(*(reply | stamp for reply in replies)))
    done = run("enrich", tmp_path / "t")
    assert [record["text"] for record in done.records] == TEXTS
    assert "Skipped notices and replies with no post: 2." in done.err
    assert "Usual columns not found: favourites, favorited." in done.err


def test_a_users_own_archives(enriched):
    tweets = [
        {"id_str": str(n), "full_text": text, "retweet_count": "2", "source": "web"}
        for n, text in enumerate(TEXTS)
    ]
    script = "window.YTD.tweets.part0 = " + json.dumps([{"tweet": tweet} for tweet in tweets], indent=2)
    assert enriched(script + ";\n").height == 2
    table = enriched(script, "tweets.js", stable="source")
    assert table.select("id", "text", "retweets", "source").rows() == [
        (str(n), text, "2", "web") for n, text in enumerate(TEXTS)
    ]
    notes = [
        {"object": {"id": post["id"], "content": post["content"], "contentMap": {"en": ""}}}
        for post in each(mastodon)
    ]
    outbox = json.dumps({"type": "OrderedCollection", "orderedItems": [*notes, {"object": "a link"}]})
    assert enriched(outbox).select("text", "lang").rows() == [(text, "en") for text in TEXTS]


def test_jetstream_gives_its_new_posts(enriched):
    def event(collection, operation, **commit):
        return {
            "did": "d",
            "kind": "commit",
            "commit": {"collection": collection, "operation": operation, **commit},
        }

    post = event("app.bsky.feed.post", "create", rkey="k", record={"text": "so good", "langs": ["en"]})
    others = [
        event("app.bsky.feed.like", "create"),
        event("app.bsky.feed.post", "delete"),
        {"did": "d", "kind": "identity"},
    ]
    assert enriched(lines(*others, post)).select("id", "text", "user_id").rows() == [
        ("at://d/app.bsky.feed.post/k", "so good", "d")
    ]
    with pytest.raises(actionmine.UserError, match="line 3: not a post as Bluesky"):
        enriched(lines(post, post, {"x": 1}))


def test_a_nested_field_of_a_post_can_be_mined(enriched):
    posts = [post | {"account": post["account"] | {"bot": n == 0}} for n, post in enumerate(each(mastodon))]
    assert enriched(lines(*posts), stable="account.bot")["account.bot"].to_list() == ["true", "false"]
