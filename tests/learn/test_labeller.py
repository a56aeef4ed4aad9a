import subprocess
import sys

import polars as pl
import pytest
from sklearn.metrics import recall_score

from actionmine.sentiment.labeller import LABELLER_FILE, built_in_labeller, vader_labels
from actionmine.sentiment.labeller.rebuild import train_labeller
from actionmine.text.cleaning import clean


@pytest.fixture
def predict(run, saved):
    return lambda texts, *options: run("predict", saved(pl.DataFrame({"text": texts, "n": 1})), *options)


@pytest.mark.parametrize("options", [(), ("--model", "vader")])
def test_spellings_handles_and_links_change_no_verdict(predict, options):
    same = [
        "I don't like the new timetable",
        "I don’t like the new timetable",
        "@united I don't like the new timetable https://love.example/great",
        "@hate@worst.social I don&#39;t like the new timetable",
        "b'I don\\xe2\\x80\\x99t like the new timetable'",
    ]
    rows = predict([*same, "What a lovely morning!", "It opens on Monday", " "], *options).records
    assert [row["prediction"] for row in rows] == ["negative"] * 5 + ["positive", "neutral", None]
    assert len({row.get("probability") for row in rows[:5]}) == 1


def test_only_the_built_in_labeller_warns_of_other_languages(predict):
    foreign = ["El vuelo se retrasó y perdieron mi maleta", "这个产品很差", "Der Zug hatte wieder Verspätung"]
    english = ["Too much for overcooked, chewy lobster", "@a ok", "Anaphylaxis after the vaccination"]
    assert "3 of 6 texts seem not to be English" in predict([*foreign, *english]).err
    assert "English" not in predict(english).err
    assert "English" not in predict(foreign, "--model", LABELLER_FILE).err


def test_the_file_is_small_and_names_nobody():
    assert LABELLER_FILE.stat().st_size < 2_000_000
    assert not built_in_labeller().terms.str.contains(r"@|https?:|\d{5}").any()


def test_rebuilding_keeps_no_term_of_a_few_tweets_however_often_they_were_copied():
    words = {"negative": "awful", "neutral": "table", "positive": "lovely"}
    rows = [(f"@ann {word} day {n}", label) for label, word in words.items() for n in range(8)]
    rows += [(f"RT @u{n}: my secret", "neutral") for n in range(9)]
    tweets = pl.DataFrame(rows, ["text", "label"], orient="row")
    model = train_labeller(tweets)
    assert set(model.terms) == {"day", *words.values(), *(f"{word} day" for word in words.values())}
    assert model.to_bytes() == train_labeller(tweets.reverse()).to_bytes()


def test_the_script_rebuilds_the_shipped_labeller(public_data, tmp_path):
    tweets, rebuilt = public_data / "labelled/semeval_train.csv", tmp_path / "model"
    subprocess.run(
        [sys.executable, "-m", "actionmine.sentiment.labeller.rebuild", tweets, rebuilt], check=True
    )
    assert rebuilt.read_bytes() == LABELLER_FILE.read_bytes()


@pytest.mark.parametrize(
    ("name", "least"),
    [("labelled/tweeteval_val", 0.69), ("tweets/airline", 0.69)]
    + [(f"labelled/{name}", 0) for name in ("hcr", "ss_tweet", "sts_test", "restaurants", "movie_reviews")],
)
def test_it_beats_vader_on_peoples_labels(name, least, public_data):
    table = pl.read_csv(public_data / f"{name}.csv", infer_schema=False).drop_nulls("text")
    truth = table.get_column("label", default=table.get_column("airline_sentiment", default=None))
    ours, vader = (
        recall_score(truth, labels.fill_null(""), labels=truth.unique().to_list(), average="macro")
        for labels in (built_in_labeller().predict(table["text"]), vader_labels(clean(table["text"]), 3))
    )
    assert ours > max(vader, least)
