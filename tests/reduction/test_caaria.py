import io

import numpy as np
import polars as pl
import pytest

from actionmine.base.errors import UserError
from actionmine.flow import Engine
from actionmine.io.intake import open_intake
from actionmine.pipelines.caaria import CaariaOptions, caaria, reduce_texts
from actionmine.sentiment.learn.model_file import load_model
from actionmine.sentiment.reduction.merging import merge_rows

SMALL = """\
text,label
The flight was LATE again!,Negative
great crew,positive
nothing to say,
late flight and rude crew,negative
the rude crew lost my flight http://t.co/x,negative
late flight,negative
!!!,positive
"""


@pytest.fixture
def small(tmp_path):
    (tmp_path / "small.csv").write_text(SMALL)
    return tmp_path / "small.csv"


@pytest.fixture
def texts():
    random = np.random.default_rng(0)
    words = random.zipf(1.3, (400, 5)) % 300
    sentences = [" ".join(f"w{word}x" for word in row) for row in words]
    return pl.DataFrame({"text": sentences, "label": random.choice(["a", "b", "b"], 400)})


def test_records_say_where_they_came_from(run, small):
    done = run("caaria", small)
    assert done.records == [
        {
            "text": "The flight was LATE again!\nlate flight and rude crew\n"
            "the rude crew lost my flight http://t.co/x",
            "label": "negative",
            "terms": ["again", "crew", "flight", "late", "lost", "rude"],
            "rows": [1, 4, 5],
        },
        {"text": "late flight", "label": "negative", "terms": ["flight", "late"], "rows": [6]},
        {"text": "great crew", "label": "positive", "terms": ["crew", "great"], "rows": [2]},
        {"text": "!!!", "label": "positive", "terms": [], "rows": [7]},
    ]
    assert "4 of 6, 33.3% fewer" in done.err
    assert "no label: 1" in done.err
    table = pl.read_csv(io.BytesIO(run("caaria", small, "--format", "csv").out))
    assert table["rows"].to_list() == ["1 4 5", "6", "2", "7"]


def test_the_papers_threshold_explains_why_nothing_merged(run, small):
    done = run("caaria", small, "--overlap-of", "vocabulary")
    assert len(done.records) == 6
    assert "50.0% of all 7 terms" in done.err


@pytest.mark.parametrize(
    "options", [{}, {"overlap": 0.015, "overlap_of": "vocabulary"}, {"min_df": 5}, {"ngrams": "1-2"}]
)
def test_the_command_equals_the_matrix_function(texts, options):
    parsed = CaariaOptions.from_keywords(options)
    matrix = parsed.words.preprocessing.bags(texts["text"]).matrix()
    matrix = matrix[:, matrix.sum(axis=0) >= parsed.words.min_df]
    merged, _, group = merge_rows(matrix, texts["label"], parsed.merging.overlap, parsed.merging.overlap_of)
    found = caaria(texts, **options).sort(pl.col("rows").list.first())
    assert found.height < texts.height
    assert found["rows"].to_list() == [(np.flatnonzero(group == g) + 1).tolist() for g in range(found.height)]
    assert found["terms"].list.len().to_list() == merged.sum(axis=1).tolist()
    if parsed.words.min_df == 1:
        assert parsed.words.preprocessing.terms(found["text"]).to_list() == found["terms"].to_list()


@pytest.mark.parametrize("block_rows", [30, 1000])
def test_the_same_bytes_for_any_split(texts, tmp_path, block_rows):
    options = CaariaOptions(block_rows=block_rows)
    outputs = set()
    for tasks, size in [(1, 400), (2, 7), (5, 150)]:
        paths = [tmp_path / f"{size}-{start:03}.csv" for start in range(0, 400, size)]
        for path, part in zip(paths, texts.iter_slices(size), strict=True):
            part.write_csv(path)
        with Engine(tasks) as engine:
            result = reduce_texts(engine, open_intake(paths, options.read, engine), options)
            outputs.add(b"".join(result.chunks("jsonl")))
    assert len(outputs) == 1


def test_blocks_lose_no_row_keep_copies_together_and_stay_small(texts):
    doubled = pl.concat([texts, texts])
    options = CaariaOptions.from_keywords({"block_rows": 50, "overlap": 1})
    with Engine() as engine:
        blocks = list(reduce_texts(engine, open_intake(doubled, options.read, engine), options).records())
    groups = pl.concat(blocks)["rows"].to_list()
    assert sorted(row for group in groups for row in group) == list(range(1, 801))
    assert all(set((block["rows"].explode() % 400).unique_counts()) == {2} for block in blocks)
    assert len(blocks) >= 16
    assert max(block["rows"].list.len().sum() for block in blocks) < 75


def test_local_cores_give_the_same_bytes(run, texts, tmp_path):
    texts.write_csv(tmp_path / "texts.csv")
    line = ("caaria", tmp_path / "texts.csv", "--block-rows", "100")
    assert run(*line, "-r", "local", "--num-cores", "2").records == run(*line).records


def test_report(small, tmp_path):
    caaria(small, report=tmp_path / "merged.html")
    page = (tmp_path / "merged.html").read_text()
    assert "again, crew, flight, late, lost, rude" in page
    assert "50.0%" in page


def test_no_labels_are_refused():
    with pytest.raises(UserError, match="no row has a label"):
        caaria(pl.DataFrame({"text": ["a"], "label": [""]}))


@pytest.mark.parametrize("format", ["jsonl", "csv"])
@pytest.mark.parametrize("classifier", ["nb", "nbsvm"])
def test_train_accepts_the_output(run, small, tmp_path, format, classifier):
    merged, model = tmp_path / f"merged.{format}", tmp_path / "merged.model"
    merged.write_bytes(run("caaria", small, "--format", format).out)
    done = run("train", merged, "--classifier", classifier, "--model", model)
    assert "negative 2, positive 2" in done.err
    assert load_model(str(model)).predict(["rude, and lost", "great"]).to_list() == ["negative", "positive"]


def test_evaluate_merges_training_rows_only(run, texts, tmp_path):
    texts.write_csv(tmp_path / "texts.csv")
    line = ("--reduce", "none,caaria", "--classifier", "nb", "--ngrams", "1", "--folds", "4")
    plain, merged = run("evaluate", tmp_path / "texts.csv", *line).records
    assert merged["training_rows"] < plain["training_rows"] == 300
    assert merged["majority_rate"] == plain["majority_rate"] == (texts["label"] == "b").mean()
    assert abs(merged["auc"] - 0.5) < 0.1  # the labels are random
