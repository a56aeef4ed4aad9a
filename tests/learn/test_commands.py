import html

import polars as pl
import pytest

from actionmine.flow import Engine
from actionmine.io.intake import open_intake
from actionmine.pipelines.evaluate import EvaluateOptions, score_grid
from actionmine.pipelines.features import FeaturesOptions, score_ngrams
from actionmine.pipelines.train import TrainOptions, train, train_model
from actionmine.sentiment.learn import corpus
from actionmine.sentiment.learn.fitting import CLASSIFIERS
from actionmine.sentiment.ngrams import labelled
from actionmine.sentiment.ngrams.selection import SELECTORS


def records_of(pipeline):
    def produce(*arguments):
        records = pl.concat(pipeline(*arguments).records())
        return records.drop("seconds", "train_seconds", strict=False).write_ndjson()

    return produce


def model_bytes(*arguments):
    return train_model(*arguments)[0].to_bytes()


@pytest.mark.parametrize(
    ("produce", "options"),
    [
        *((records_of(score_ngrams), FeaturesOptions(selector=name, top=25)) for name in SELECTORS),
        *((model_bytes, TrainOptions(classifier=name)) for name in CLASSIFIERS),
        (model_bytes, TrainOptions.from_keywords({"selector": "cfs", "top": 20, "min_df": 2})),
        (records_of(score_grid), EvaluateOptions(classifier=CLASSIFIERS, top="5,40", folds=2)),
    ],
)
def test_the_split_changes_no_byte(produce, options, synthetic, saved, monkeypatch):
    texts = synthetic(120).sort("label")

    def result(paths, tasks):
        with Engine(tasks) as engine:
            return produce(engine, open_intake(paths, options.read, engine), options)

    whole = result([saved(texts)], 1)
    monkeypatch.setattr(labelled, "_BATCH_BYTES", 600)
    assert result([saved(part, f"{n}.csv") for n, part in enumerate(texts.iter_slices(35))], 3) == whole


def test_the_local_runner_trains_and_predicts_as_inline_does(run, synthetic, saved, tmp_path):
    paths = [saved(synthetic(60, seed=seed), f"{seed}.csv") for seed in range(2)]
    outputs = []
    for runner in ([], ["-r", "local", "--num-cores", 2]):
        model = tmp_path / f"{len(runner)}.model"
        assert run("train", *paths, "--model", model, "--top", 50, *runner).records[0]["terms"] == 50
        outputs.append((model.read_bytes(), run("predict", *paths, "--model", model, *runner).out))
    assert outputs[0] == outputs[1]


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_predict_adds_a_class_to_each_row_in_order(name, run, synthetic, saved, tmp_path):
    model = tmp_path / "m"
    assert run("train", saved(synthetic(300)), "--model", model, "--classifier", name, "--top", 9).status == 0
    unseen = synthetic(100, seed=1).vstack(pl.DataFrame({"text": [None], "label": ["neutral"]}))
    rows = pl.DataFrame(run("predict", saved(unseen), "--model", model).records)
    assert rows.columns == ["text", "label", "prediction", "probability"]
    assert rows.row(100) == (None, "neutral", None, None)
    assert rows["text"].head(100).equals(unseen["text"].head(100))
    assert (rows["prediction"] == unseen["label"]).mean() > 0.8


def test_train_takes_what_caaria_writes(run, synthetic, saved, tmp_path):
    merged = tmp_path / "merged.jsonl"
    merged.write_bytes(run("caaria", saved(synthetic(300)), "--overlap", 0.25).out)
    assert len(merged.read_bytes().splitlines()) < 250
    unseen = synthetic(100, seed=1)
    assert (train(merged, classifier="nb").predict(unseen["text"]) == unseen["label"]).mean() > 0.8


def test_reports_keep_users_text_as_text(run, synthetic, saved, tmp_path):
    name = "<script>$x$^.*"
    path, report = saved(synthetic(60, classes=(name, "*"))), tmp_path / "report.html"
    for command in (
        ["features"],
        ["evaluate", "--selector", "ig,none", "--top", "5,9", "--classifier", "nb,igc"],
    ):
        assert run(*command, path, "--report", report).status == 0
        page = report.read_text()
        assert name not in page
        assert html.escape(name) in page
    assert all(part in page for part in ("confusion matrix", "majority rate", "top 9"))


@pytest.mark.parametrize(
    ("rows", "arguments", "message"),
    [
        ("text,label\na,x\nb,X", "features", "every label is"),
        ("text,label\na,\nb,NA", "train --model M", "no row has a label"),
        ("tweet,label\na,x\nb,y", "features", "--text-column: there is no column 'text'"),
        ("text,label\na,x\nb,y", "features --label-column text", "both name 'text'"),
        ("text,label\n,x\n,y", "train --model M", "no term is left"),
        ("text,label\na,x\nb,y", "train --model M --classifier nb --min-df 2", "no term is left"),
        ("text,label\na,x\nb,y", "train", "--model"),
        ("text,label\na,x\nb,y", "train --model M --top 0", "--top: expected all, or a whole number"),
        ("text,label\na,x\nb,y", "predict --model M", "M: cannot be read"),
        ("text,label\na,x\nb,y", "evaluate", "2 different texts cannot fill 10 folds"),
        ("text,label\na,x\nb,y", "evaluate --folds 2 --fold-column f", "Give one"),
        ("text,label,f\na,x,1\nb,y,", "evaluate --fold-column f", "empty in 1 of"),
        ("text,label,f\na,x,1\nb,y,1", "evaluate --fold-column f", "but found 1"),
        ("text,label\n" + "\n".join(f"a,{n}" for n in range(1001)), "features", "more than 1,000"),
    ],
    ids=lambda value: value[:30],
)
def test_mistakes_get_a_message_and_leave_nothing(rows, arguments, message, run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in.csv").write_text(rows)
    done = run(*arguments.split(), "in.csv")
    assert (done.status, done.out) == (2, b"")
    assert message in done.err
    assert [path.name for path in tmp_path.iterdir()] == ["in.csv"]


def test_predict_never_replaces_a_column(run, synthetic, saved, tmp_path):
    train(synthetic(30), classifier="nb", model=tmp_path / "m")
    arguments = ["predict", saved(synthetic(3).rename({"label": "Prediction"})), "--model", tmp_path / "m"]
    assert "already a column" in run(*arguments).err
    assert list(run(*arguments, "--prediction-column", "new").records[0]) == [
        "text",
        "Prediction",
        "new",
        "probability",
    ]
    taken = saved(pl.DataFrame({"text": ["w1"], "probability": ["mine"]}))
    [row] = run("predict", taken, "--model", tmp_path / "m").records
    assert (row["probability"], list(row)[-1]) == ("mine", "prediction_probability")


def test_only_matrix_classifiers_have_a_size_limit(synthetic, monkeypatch):
    monkeypatch.setattr(corpus, "MOST_ENTRIES", 50)
    assert len(train(synthetic(60), classifier="nb").terms) > 50
    for options in ({}, {"top": 100}):
        with pytest.raises(ValueError, match="over 50 entries"):
            train(synthetic(60), **options)
