import datetime
import gzip
import zipfile

import numpy as np
import pandas as pd
import polars as pl
import pytest
import xlsxwriter

from actionmine.io import limits

PANDAS = {
    "whole": (pd.Series([1, -2, 3]), ["1", "-2", "3"]),
    "float": (pd.Series([0.1, np.nan, 3.0]), ["0.1", "", "3"]),
    "float32": (pd.Series([0.1, 2, 3], dtype="float32"), ["0.1", "2", "3"]),
    "flag": (pd.Series([True, False, True]), ["True", "False", "True"]),
    "nullable whole": (pd.Series([2**62 + 1, None, 3], dtype="Int64"), [str(2**62 + 1), "", "3"]),
    "nullable flag": (pd.Series([True, None, False], dtype="boolean"), ["True", "", "False"]),
    "text": (pd.Series([" a", None, "é"]), [" a", "", "é"]),
    "category": (pd.Series(["x", None, "y"], dtype="category"), ["x", "", "y"]),
    "whole category": (pd.Series([5, 6, 5], dtype="category"), ["5", "6", "5"]),
    "cut": (pd.cut(pd.Series([1, 7, 99]), [0, 5, 10]), ["(0, 5]", "(5, 10]", ""]),
    "date": (pd.Series(pd.to_datetime(["2024-01-02", None, "2024-03-04"])), ["2024-01-02", "", "2024-03-04"]),
}
PANDAS_ONLY = {
    7: (pd.Series(["a", 1, None], dtype=object), ["a", "1", ""]),
    ("a", "b"): (pd.Series([1.0, np.nan, True], dtype=object), ["1", "", "True"]),
    "empty category": (pd.Series([None] * 3, dtype="category"), ["", "", ""]),
    "sparse": (pd.Series([0, 0, 1], dtype="Sparse[int]"), ["0", "0", "1"]),
}


def frame_and_rows(columns):
    frame = pd.DataFrame({name: cells for name, (cells, _) in columns.items()})
    return frame, list(zip(*(text for _, text in columns.values()), strict=True))


def test_a_pandas_frame_gives_the_cells_of_its_csv_and_is_not_changed(read, any_block_size):
    frame, rows = frame_and_rows(PANDAS | PANDAS_ONLY)
    frame.index = [5, 5, 2]
    before = frame.copy(deep=True)
    table = read(frame)
    assert (table.columns, table.rows) == ([str(name) for name in frame.columns], rows)
    pd.testing.assert_frame_equal(frame, before)


def test_a_named_index_can_be_asked_for(read):
    frame = pd.DataFrame({"id": ["a", "b"], "x": [1, 2]}).set_index("id")
    assert read(frame).columns == ["x"]
    assert read(frame, only=["ID", "x"]).rows == [("a", "1"), ("b", "2")]


def test_a_polars_frame_gives_the_cells_of_its_csv(read, any_block_size):
    frame = pl.DataFrame(
        {
            "*": [1, None, 3],
            "f": [0.5, float("nan"), 100.0],
            "flag": [True, False, None],
            "kind": pl.Series(["x", "y", None], dtype=pl.Categorical),
            "tags": [["a"], [], None],
        }
    )
    rows = [("1", "0.5", "true", "x", '["a"]'), ("", "", "false", "y", "[]"), ("3", "100", "", "", "")]
    assert read(frame).rows == rows
    assert read(frame[:, 2:].lazy()).rows == [row[2:] for row in rows]
    assert read(frame, only=[]).rows == [()] * 3


def test_frames_that_cannot_be_read_are_refused(refusal):
    assert "duplicate column names" in refusal(pd.DataFrame([[1, 2]], columns=["a", "a"]))
    assert "Rename it" in refusal(pl.DataFrame({"^a$": [1]}))
    assert "frame is empty" in refusal(pd.DataFrame({"a": []}))
    assert "not ndarray" in refusal(np.zeros((2, 2)))
    assert "--columns is for files" in refusal(pl.DataFrame({"a": [1]}), columns="b")


def test_parquet_reads_as_its_frame_does(read, refusal, save, tmp_path, any_block_size):
    frame, rows = frame_and_rows({name: column for name, column in PANDAS.items() if name != "cut"})
    frame["span"] = pd.arrays.IntervalArray.from_breaks([0, 1, 2, 3])
    rows = [(*row, f"({at}, {at + 1}]") for at, row in enumerate(rows)]
    frame.set_axis([9, 4, 6]).to_parquet(path := tmp_path / "t.parquet")
    lowered = [tuple(cell.lower() for cell in row) for row in rows]
    assert read(path).rows == lowered
    assert read(save(gzip.compress(path.read_bytes()), "t.parquet.gz")).rows == lowered
    assert "truncated or damaged" in refusal(save(path.read_bytes()[:-20], "cut.parquet"))


@pytest.fixture
def workbook(tmp_path):
    def write(**sheets):
        with xlsxwriter.Workbook(path := tmp_path / "book.xlsx", {"default_date_format": "d/m/yy"}) as book:
            for name, rows in sheets.items():
                sheet = book.add_worksheet(name)
                for number, row in enumerate(rows):
                    sheet.write_row(number, 0, row)
        return path

    return write


def test_a_sheet_reads_as_its_csv_does(read, workbook):
    rows = [["Köln", 12.5, datetime.date(2024, 1, 2)], [], ["a,\nb", 7, None], [3, 1234567890123, "x"]]
    table = read(workbook(Empty=[], Data=[["Customers"], [], ["city", "fee", "since"], *rows]))
    assert table.columns == ["city", "fee", "since"]
    assert table.rows == [("Köln", "12.5", "2024-01-02"), ("a,\nb", "7", ""), ("3", "1234567890123", "x")]


def test_a_table_that_starts_away_from_the_corner_is_found(read, workbook):
    table = read(workbook(Data=[[], [None, None, "a", "b"], [None, None, "x", "y"]]))
    assert (table.columns, table.rows) == (["a", "b"], [("x", "y")])


def test_a_sheet_of_notes_needs_no_choice(read, workbook):
    assert read(workbook(Notes=[["Read me"], ["Sales by city"]], Data=[["a", "b"], [1, 2]])).rows == [
        ("1", "2")
    ]


def test_a_sheets_numbers_keep_their_digits(read, workbook):
    cells = {1e-12: "1e-12", 0.1234567890123: "0.1234567890123", 0.1 + 0.2: "0.3", "007": "007", True: "true"}
    table = read(workbook(Data=[["a", "b"], *([cell, "x"] for cell in cells)]))
    assert [row[0] for row in table.rows] == list(cells.values())


def test_one_of_several_sheets_must_be_named(read, refusal, workbook):
    path = workbook(Old=[["a", "b"], [1, 2]], New=[["a", "b"], [3, 4]])
    assert "'Old', 'New'. Pick one with --sheet" in refusal(path)
    assert "Did you mean 'New'" in refusal(path, sheet="Neu")
    assert read(path, sheet="new").rows == [("3", "4")]


def test_what_is_no_workbook_or_too_large_is_refused(refusal, save, workbook, tmp_path, monkeypatch):
    with zipfile.ZipFile(tmp_path / "t.zip", "w") as archive:
        archive.writestr("t.csv", "a,b\n1,2\n")
    assert "unpack it" in refusal(tmp_path / "t.zip")
    path = workbook(Data=[["a", "b"], [1, 2]])
    assert "damaged" in refusal(save(path.read_bytes()[:-100], "cut.xlsx"))
    monkeypatch.setattr(limits, "SHEET_BYTES", 100)
    assert "Save it as CSV" in refusal(path)
