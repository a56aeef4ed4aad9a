import numpy as np
import polars as pl
import pytest
from scipy.cluster.hierarchy import fcluster, linkage
from sklearn.metrics import accuracy_score, balanced_accuracy_score

from actionmine.base.errors import UserError
from actionmine.flow import Engine
from actionmine.io.intake import open_intake
from actionmine.pipelines.cluster import cluster, find_clusters
from actionmine.sentiment.clustering.features import (
    FEATURES,
    CorpusCounts,
    ScoreSettings,
    SentimentScore,
    Texts,
    representation,
)
from actionmine.sentiment.clustering.methods import METHODS
from actionmine.sentiment.clustering.options import ClusterOptions
from actionmine.sentiment.ngrams.bags import Bags

WORDS = {"positive": ["great", "love", "happy", "sunny"], "negative": ["awful", "hate", "sad", "rainy"]}


@pytest.fixture
def tweets():
    random = np.random.default_rng(0)
    labels = random.choice(["positive", "negative", "negative"], 240)
    texts = [
        " ".join(
            [*random.choice(WORDS[label], 2, replace=False), *(f"w{n}x" for n in random.integers(0, 40, 2))]
        )
        for label in labels
    ]
    return pl.DataFrame({"text": texts, "label": labels})


def described(term_lists, tones):
    texts = Texts(Bags.stacked([Bags.of_lists(pl.Series(term_lists))]), np.array(tones, float))
    return texts, CorpusCounts(len(tones), texts.votes().sum(), texts.term_votes())


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("unigram", [[1, 1, 0], [0, 1, 0], [0, 1, 1], [0, 0, 1]]),
        ("tfidf", [[0.60206, 0.12494, 0], [0, 0.12494, 0], [0, 0.12494, 0.30103], [0, 0, 0.30103]]),
        ("polarity", [[0.5, 0], [0, 0], [0, 1], [0, 1]]),
    ],
)
def test_the_papers_representations(name, expected):
    texts, corpus = described([["bad", "day"], ["day"], ["day", "good"], ["good"]], [0] * 4)
    lexicon = pl.DataFrame({"term": ["good", "bad"], "value": [0.3, -0.9]})
    points = representation(name, corpus, texts.bags.vocabulary, lexicon).points(texts)
    np.testing.assert_allclose(points.toarray(), expected, atol=2e-5)


def test_the_score_equals_its_definition():
    random = np.random.default_rng(1)
    terms = [sorted({f"t{n}" for n in random.integers(0, 60, random.integers(0, 6))}) for _ in range(50)]
    tones = random.normal(0.5, 2, 50)
    texts, corpus = described(terms, tones)
    leaning = np.tanh(tones / 2) - np.tanh(tones / 2).mean()
    expected = []
    for row, own in enumerate(terms):
        others = [[other for other in range(50) if other != row and term in terms[other]] for term in own]
        company = sum(leaning[rows].sum() / (len(rows) + 10) for rows in others) / max(1, len(own)) ** 0.5
        expected.append(tones[row] + 4 * company)
    np.testing.assert_allclose(SentimentScore.of(corpus, ScoreSettings()).scores(texts), expected, atol=0.005)


@pytest.mark.parametrize("method", METHODS)
def test_every_method_finds_and_names_plain_sentiment(tweets, method):
    assert cluster(tweets, method=method).rows["cluster"].to_list() == tweets["label"].to_list()


def test_micro_clusters_find_the_same(tweets):
    for options in [{}, {"features": "unigram", "method": "kmeans"}]:
        found = cluster(tweets, exact_limit=100, micro_clusters=80, **options)
        assert found.scores["accuracy"] > 0.95
        assert sum(found.sizes.values()) == 240


def test_copies_count_as_they_do_in_scipy():
    words = [f"w{n}x" for n in range(40)]
    lengths = [1, 10, 14, 20, 37]
    for copies in ([1, 1, 1, 1, 1], [1, 1, 1, 30, 1], [9, 1, 1, 1, 2]):
        sizes = np.repeat(lengths, copies)
        texts = pl.DataFrame({"text": [" ".join(words[:size]) for size in sizes]})
        found = cluster(texts, features="unigram", method="average").rows["cluster"].to_numpy()
        expected = fcluster(linkage(np.arange(40) < sizes[:, None], "average"), 2, "maxclust")
        assert (found == found[0]).tolist() == (expected == expected[0]).tolist()


def test_labels_are_scored_but_never_used(tweets):
    noisy = tweets.with_columns(
        label=pl.when(pl.int_range(240) % 5 == 0).then(pl.col("label").shuffle(0)).otherwise("label")
    )
    found = cluster(noisy)
    assert found.rows["cluster"].equals(cluster(tweets.drop("label")).rows["cluster"])
    assert found.scores["accuracy"] == accuracy_score(noisy["label"], found.rows["cluster"]) < 1
    assert found.scores["balanced_accuracy"] == pytest.approx(
        balanced_accuracy_score(noisy["label"], found.rows["cluster"])
    )
    assert found.scores["majority_rate"] == (noisy["label"] == "negative").mean()
    swapped = cluster(tweets, positive="NEGATIVE", negative="positive").scores
    assert (swapped["accuracy"], swapped["auc"]) == (0, 0)


@pytest.mark.parametrize("features", FEATURES)
@pytest.mark.parametrize("exact_limit", [50, 5000])
def test_the_same_for_any_split_and_row_order(tweets, tmp_path, features, exact_limit):
    options = ClusterOptions(features=features, exact_limit=exact_limit, micro_clusters=30)
    outputs = set()
    for tasks, size, step in [(1, 240, 1), (3, 50, 1), (2, 100, -1)]:
        paths = [tmp_path / f"{size}-{start:03}.csv" for start in range(0, 240, size)]
        for path, part in zip(paths, tweets[::step].iter_slices(size), strict=True):
            part.write_csv(path)
        with Engine(tasks) as engine:
            result = find_clusters(engine, open_intake(paths, options.read, engine), options)
            outputs.add((pl.concat(result.records())[::step].write_ndjson(), *result.summary))
    assert len(outputs) == 1


def test_local_cores_give_the_same_bytes(run, tweets, tmp_path):
    tweets.write_csv(tmp_path / "tweets.csv")
    done = run("cluster", tmp_path / "tweets.csv", "-r", "local", "--num-cores", "2")
    assert done.out == run("cluster", tmp_path / "tweets.csv").out
    assert done.records[0] == tweets.row(0, named=True) | {"cluster": tweets["label"][0]}
    assert "balanced accuracy 1.000" in done.err


def test_rows_without_text_stay_and_other_labels_are_not_scored(run, tmp_path):
    (tmp_path / "in.csv").write_text("id,text,label\n1,I love it,4\n2,,0\n3,I hate it,0\n4,lovely,2\n")
    done = run("cluster", tmp_path / "in.csv")
    assert [row["cluster"] for row in done.records] == ["positive", None, "negative", "positive"]
    assert "no cluster: 1" in done.err
    assert "--positive" in done.err
    assert "On 2 labelled texts" in run("cluster", tmp_path / "in.csv", "--positive=4", "--negative=0").err


@pytest.mark.parametrize("features", FEATURES)
@pytest.mark.parametrize(("texts", "name"), [(["awful"], "negative"), ([":)", ":)"], "positive")])
def test_alike_texts_are_one_cluster(texts, name, features, tmp_path):
    found = cluster(pl.DataFrame({"text": texts}), features=features, report=tmp_path / "one.html")
    assert found.sizes[name] == len(texts)
    assert "there is one cluster" in (tmp_path / "one.html").read_text()


def test_one_sided_input_is_said_to_be(run, tweets, tmp_path):
    tweets.filter(label="negative").write_csv(tmp_path / "sad.csv")
    assert "Both clusters sound negative" in run("cluster", tmp_path / "sad.csv", "--method", "kmeans").err


@pytest.mark.parametrize(("name", "least"), [("sts_test", 0.82), ("ss_tweet", 0.77), ("hcr", 0.62)])
def test_the_default_on_public_tweets(public_data, name, least):
    polar = pl.read_csv(public_data / "labelled" / f"{name}.csv").filter(pl.col("label") != "neutral")
    assert cluster(polar).scores["balanced_accuracy"] >= least


def test_a_lexicon_brings_another_language(tmp_path):
    (tmp_path / "words.csv").write_text("prima,1\nschlecht,-1\n")
    texts = pl.DataFrame({"text": ["prima Tag", "schlecht heute", "ganz prima", "Essen schlecht"]})
    for features in ("score", "polarity"):
        found = cluster(texts, lexicon=tmp_path / "words.csv", features=features)
        assert found.rows["cluster"].to_list() == ["positive", "negative"] * 2


@pytest.mark.filterwarnings("error")
def test_report(tweets, tmp_path):
    marked = tweets.with_columns(pl.col("text") + " <b>$x$")
    cluster(marked, report=tmp_path / "clusters.html")
    page = (tmp_path / "clusters.html").read_text()
    assert page.count("<svg") == 3
    assert all(f">{word}</dt>" in page for words in WORDS.values() for word in words)
    assert all(words in page for words in ("Balanced accuracy", "Majority rate", "majority vote"))
    assert "<b>$" not in page


def test_refusals(tweets):
    with pytest.raises(UserError, match="--label-column: there is no column 'lable'"):
        cluster(tweets, label_column="lable")
    with pytest.raises(UserError, match="holds no text"):
        cluster(tweets.with_columns(text=pl.lit("")))
    with pytest.raises(UserError, match="already a column"):
        cluster(cluster(tweets).rows)
    with pytest.raises(UserError, match="both name 'pos'"):
        cluster(tweets, negative="Pos")
