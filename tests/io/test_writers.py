import csv
import io

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from actionmine.io.results import Result

FORMULAS = ["=1+1", "+cmd|' /C calc'!A0", "-2+3", "@SUM(A1)", "\t=1", " =1", "＝1+1", "=a,\n=b", "'=1\t"]
PLAIN = ["-5", "+3", "-1.5e-3", "-", "-12%", "a=b", "'@user hi'", "'=1", "(-inf, 3]", "x;=1"]


def output(frames, format):
    return b"".join(Result(lambda: frames, []).chunks(format))


def test_formulas_stay_text_and_nothing_else_changes():
    frame = pl.DataFrame({"=name": FORMULAS + PLAIN, "n": -1.5})
    header, *rows = csv.reader(io.StringIO(output([frame], "csv").decode()))
    assert header == ["'=name\t", "n"]
    assert rows == [[f"'{cell}\t", "-1.5"] for cell in FORMULAS] + [[cell, "-1.5"] for cell in PLAIN]


def test_our_readers_get_the_original_back(read, save):
    frame = pl.DataFrame({"@name": FORMULAS + PLAIN, "n": "x"})
    table = read(save(output([frame], "csv")))
    assert (table.columns, table.rows) == (frame.columns, frame.rows())


@settings(max_examples=40)
@given(st.lists(st.text("=-@'\t \n\";,1a", max_size=5), min_size=1, max_size=20))
def test_any_text_comes_back(read, tmp_path_factory, cells):
    frame = pl.DataFrame({"key": "x", "text": cells})
    (path := tmp_path_factory.getbasetemp() / "result.csv").write_bytes(output([frame], "csv"))
    assert read(path).rows == frame.rows()


def test_other_peoples_apostrophes_stay(read, save):
    assert read(save("text,n\n'@user hi',1\n\"'=1 \",2\n")).rows == [("'@user hi'", "1"), ("'=1 ", "2")]


def test_text_is_aligned_and_cannot_drive_the_terminal():
    frame = pl.DataFrame(
        {"^w$": ["日本", "a\x1b[2J\n\u202eb", None], "n": [1, 200, None], "^p$": [0.5, 1.234e-8, -12.3456]}
    )
    assert output([frame], "text").decode().splitlines() == [
        "^w$         n      ^p$",
        "--------  ---  -------",
        "日本        1    0.500",
        "a�[2J �b  200   1.2e-8",
        "               -12.346",
    ]


@pytest.mark.parametrize("format", ["jsonl", "csv", "text"])
def test_bytes_do_not_depend_on_batches(format):
    frame = pl.DataFrame({"n": range(1500)}).with_columns(
        text=pl.when(pl.col("n") > 1200).then(pl.lit("=a, longer cell")).otherwise(pl.lit("b")),
        nested=pl.struct("n"),
    )
    assert output([frame.clear(), *frame.iter_slices(333)], format) == output([frame], format)


def test_an_empty_result_keeps_its_csv_header():
    frames = [pl.DataFrame(schema={"a": pl.String, "b": pl.Int64})]
    assert [output(frames, format) for format in ("jsonl", "csv", "text")] == [b"", b"a,b\n", b""]
