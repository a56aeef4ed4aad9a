import json
import math
from collections import Counter

import polars as pl
import pytest

import actionmine

EXAMPLE = "inputs/tweets.jsonl"


def tweet(number, text, followers=1, **more):
    user = {"id_str": f"9{number}", "lang": "en", "followers_count": followers, "friends_count": 2}
    return {"id_str": str(number), "text": text, "user": user, "retweet_count": 0, "favorited": False, **more}


def write_tweets(path, tweets):
    path.write_text("".join(json.dumps(one) + "\n" for one in tweets))
    return path


def test_one_row_per_text_in_input_order(run, tmp_path):
    original = tweet(7, "They cancelled it. Awful!", followers=70)
    tweets = [
        tweet(100, "I love this", followers=5),
        tweet(20, "RT @a: They cancelled it…", retweeted_status=original),
        tweet(99, "I love this", followers=6),
        tweet(30, "He cancels"),
    ]
    path = write_tweets(tmp_path / "t.jsonl", tweets)
    done = run("enrich", path)
    rows = [(row["id"], row["sentiment"], row["verb"], row["followers"]) for row in done.records]
    assert rows == [
        ("7", "negative", "cancel", "70"),
        ("99", "positive", "love", "6"),
        ("30", "negative", "cancel", "1"),
    ]
    assert "copies of a text: 1" in done.err
    paper = run("enrich", path, "--paper").records
    assert [(row["id"], row["sentiment"]) for row in paper[:2]] == [
        ("100", "very positive"),
        ("7", "very negative"),
    ]
    assert len(run("enrich", path, "--paper", "--no-keep-duplicates").records) == 3


@pytest.mark.parametrize("order", [1, -1])
def test_without_ids_the_smallest_labelled_copy_wins(order):
    frame = pl.DataFrame({"body": ["so so", " so so", "so so"], "y": ["b", "a", None]})[::order]
    assert actionmine.enrich(frame, text_column="body", label_column="y")["sentiment"].to_list() == ["a"]


def test_a_tweet_with_no_text_keeps_its_row_and_gets_no_label(run, tmp_path):
    path = write_tweets(
        tmp_path / "t.jsonl", [tweet(1, " "), tweet(2, "I love it &amp; you"), tweet(3, "<br>")]
    )
    rows = [
        [row[name] for name in ("id", "text", "sentiment", "topics")] for row in run("enrich", path).records
    ]
    assert rows == [["1", "", None, []], ["2", "I love it & you", "positive", []], ["3", "", None, []]]
    assert [row["text"] for row in run("enrich", path, "--paper").records] == ["I love it &amp; you", "<br>"]


@pytest.mark.parametrize(
    ("options", "label", "has_probability"),
    [
        ({}, "negative", True),
        ({"model": "vader"}, "negative", False),
        ({"levels": 5}, "very negative", False),
    ],
)
def test_each_labeller_reads_clean_text(options, label, has_probability):
    same = [
        "Awful, I don't like it",
        "@united Awful, I don’t like it https://love.org/x",
        "Awful,\\nI don&#39;t like it",
    ]
    table = actionmine.enrich(pl.DataFrame({"text": same}), text_column="text", **options)
    assert table["sentiment"].to_list() == [label] * 3
    assert ("probability" in table) == has_probability


def test_a_model_of_version_1_labels_the_text_as_it_was_written():
    path, written = "tests/learn/version-1/nbsvm.model", ["Loved crew", r"\u004coved \u0063rew"]
    expected = actionmine.load_model(path).predict(written).to_list()
    table = actionmine.enrich(pl.DataFrame({"t": written}), text_column="t", model=path, keep_duplicates=True)
    assert table["sentiment"].to_list() == expected != expected[::-1]


def entropy(counts):
    return -sum(count * math.log2(count / counts.total()) for count in counts.values())


@pytest.mark.parametrize("decision", ["sentiment", "friends"])
def test_a_tweets_keyword_is_its_most_informative_term(decision):
    from actionmine.text.token_kinds import keyword_candidates
    from actionmine.text.tokens import tokenize
    from actionmine.text.words import Words

    table = actionmine.enrich(EXAMPLE, keywords=12, decision=decision)
    terms, classes = (
        keyword_candidates(Words.from_lists(tokenize(table["text"]))).to_list(),
        table[decision].to_list(),
    )

    def remaining_entropy(term):
        present = Counter(label for label, own in zip(classes, terms, strict=True) if term in own)
        return round(entropy(present) + entropy(Counter(classes) - present), 8), term

    best = sorted({term for own in terms for term in own}, key=remaining_entropy)[:12]
    assert table["keyword"].to_list() == [next((term for term in best if term in own), None) for own in terms]


def test_mining_the_enriched_table_gives_the_same_rules():
    table = actionmine.enrich(EXAMPLE, paper=True, levels=3).drop("id", "text", "user_id")
    raw = {"certainty": 0.8, "paper": True, "max_length": 1}
    from_table = actionmine.mine(
        table, decision="sentiment", source="negative", target="positive", stable="lang", **raw
    )
    rules = actionmine.mine(EXAMPLE, levels=3, **raw)
    assert [(rule.text, rule.counts) for rule in rules] == [(rule.text, rule.counts) for rule in from_table]
    by_text = {rule.text: rule for rule in rules}
    assert by_text["(verb, cancel→thank)"].circular


def test_given_labels_and_named_columns():
    rows = [
        ("red", f"they {verb} it {n}", label)
        for n in range(30)
        for verb, label in (("lost", "Negative"), ("found", "Positive"))
    ]
    frame = pl.DataFrame([*rows, ("blue", "they found it", "negative")], ["shop", "body", "y"], orient="row")
    rules = actionmine.mine(
        frame, text_column="body", label_column="y", stable="shop", flexible="verb", paper=True
    )
    assert [(rule.text, rule.decision, rule.circular) for rule in rules] == [
        ("(shop, red) ∧ (verb, lose→find)", ("sentiment", "Negative", "Positive"), False)
    ]


def test_the_papers_first_experiment(run):
    flags = [
        "--paper",
        "--decision",
        "friends",
        "--from",
        "lowest",
        "--to",
        "highest",
        "--stable",
        "user_id,lang",
    ]
    records = run("arogs", EXAMPLE, *flags).records
    assert records[0]["decision"]["from"].startswith("(-inf, ")
    assert not {"lang", "user_id"} & {change["attribute"] for rule in records for change in rule["changes"]}


def test_the_language_cannot_be_changed():
    with pytest.raises(actionmine.UserError, match="cannot be changed"):
        actionmine.mine(EXAMPLE, flexible="lang,verb")
