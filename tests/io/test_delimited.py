import csv
import gzip
import io
import random
from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from actionmine.base.errors import UserError
from actionmine.io import limits
from actionmine.io.records import Dialect

NAMES = ["city", "note", "fee", "churn"]
ROWS = [
    ("Köln", 'tea, "cake"', "12.5", "yes"),
    ("Paris", "two\nlines", "7", "no"),
    ("São Paulo", "", "-3", "no"),
]


def written(rows=(NAMES, *ROWS), **dialect):
    text = io.StringIO()
    csv.writer(text, lineterminator="\n", **dialect).writerows(rows)
    return text.getvalue()


CLEAN = written()
HEADER, BODY = CLEAN.split("\n", 1)
SAVED = {
    "clean": CLEAN,
    "semicolons": written(delimiter=";"),
    "tabs": written(delimiter="\t"),
    "pipes": written(delimiter="|"),
    "all quoted": written(quoting=csv.QUOTE_ALL),
    "BOM": "\ufeff" + written(quoting=csv.QUOTE_ALL),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last newline": CLEAN[:-1],
    "UTF-16": written(delimiter="\t").replace("\n", "\r\n").encode("utf-16"),
    "UTF-16 without a mark": CLEAN.encode("utf-16-be"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "title": "Customers, by city\n\n" + CLEAN,
    "padded title": "Customers,,,\n,,,\n" + CLEAN,
    "title with commas over semicolons": "Customers, by city, 2024\n" + written(delimiter=";"),
    "export notes": "# Exported: today\nSource,Sales\n" + CLEAN,
    "group names": "Who,,Money,\n" + CLEAN,
    "sep line": "sep=;\n" + written(delimiter=";"),
    "empty rows": f"\n{HEADER}\n\n  \n,,,\n{BODY},,,\n\n",
    "trailing column": written([*row, ""] for row in [NAMES, *ROWS]),
    "trailing column below the header": written([NAMES, *([*row, ""] for row in ROWS)]),
    "trailing column in the header": written([[*NAMES, ""], *ROWS]),
    "pandas index": written([["", *NAMES], *([number, *row] for number, row in enumerate(ROWS))]),
    "backslashes before quotes": CLEAN.replace('""cake""', r"\"cake\""),
    "many empty rows first": "\n" * 500 + CLEAN,
    "spaces in names": " city ,note\t, fee,churn \n" + BODY,
    "spaces around quotes": CLEAN.replace(',"t', ', "t').replace('s",', 's" ,'),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_table_reads_alike_however_it_was_saved(read, save, form, any_block_size):
    table = read(save(SAVED[form]))
    assert (table.columns, table.rows, table.skipped) == (
        NAMES,
        ROWS,
        {"empty rows": 2} if form == "empty rows" else {},
    )


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (f"{HEADER}\n,,EUR,\n{BODY}", "rows of units"),
        (f"{CLEAN}Total,,16.5,\n", "rows of totals"),
        (f"{CLEAN}\ufeff{HEADER}\n", "repeated headers"),
    ],
)
def test_rows_that_are_no_data_are_left_out_and_counted(read, save, text, reason, any_block_size):
    table = read(save(text))
    assert (table.rows, table.skipped) == (ROWS, {reason: 1})


@pytest.mark.parametrize(
    "rows",
    [
        [("A", "B"), ("A", "A"), ("A", "B"), ("B", "A")],
        [("0", "1"), ("0", "1")],
        [("firm", "sales"), ("Total", "3"), ("Shell", "4"), ("Total", "5")],
        [("name", "fee"), ("", "?"), ("x", "1"), ("y", "2")],
        [("text",), ("text",), ("a; b",), ("c",), ("d",)],
    ],
)
def test_data_that_looks_like_a_header_units_or_totals_stays(read, save, rows):
    assert read(save(written(rows))).rows == rows[1:]


@pytest.mark.parametrize(
    ("last", "is_totals"),
    [
        ("Total,10,1", True),
        ('Grand total:,"10.0",33%', False),
        ("Sum,10,0.33", True),
        ("Total,5,1", False),
        ("Total,3.3,0.33", False),
    ],
)
def test_a_last_row_goes_only_if_its_numbers_are_the_totals(read, save, last, is_totals, any_block_size):
    table = read(save(f"brand,price,y\nShell,3,1\nBP,4,0\nEsso,3,0\n{last}\n"))
    assert (len(table.rows), table.skipped) == ((3, {"rows of totals": 1}) if is_totals else (4, {}))
    assert any("Kept the last row" in note for note in table.notes) != is_totals


def test_totals_are_known_in_any_notation(read, save):
    assert read(save("a;n\nx;1.000,5 €\ny;2,25 €\nTotal;1.002,75 €\n")).skipped == {"rows of totals": 1}


@pytest.mark.parametrize(
    ("header", "row", "columns"),
    [
        (",,plan,y", "p,{n},{plan},no", ["column 2", "plan", "y"]),
        (",,y", "p,{n},{plan}", ["column 2", "y"]),
        ("plan,churn,,,", "{plan},no,{n},x,y", ["plan", "churn", "column 3", "column 4", "column 5"]),
        ("plan,churn,,,", "{plan},no,{late},{late},", ["plan", "churn", "column 3", "column 4"]),
        ("a,b,,,", "{n},1,2,3,4", ["a", "b", "column 3", "column 4", "column 5"]),
        ("Who,Years,,\ncity,2020,2021,2022", "{plan},{n},2,3", ["city", "2020", "2021", "2022"]),
    ],
)
@pytest.mark.parametrize("title", ["", "Export\n\n"])
def test_a_header_with_empty_names_is_no_title(read, save, header, row, columns, title):
    rows = [row.format(n=n, plan="ab"[n % 2], late="call" * (n == 7)) for n in range(12)]
    table = read(save(title + "\n".join([header, *rows])))
    assert (table.columns, len(table.rows)) == (columns, 12)
    assert any("as the header" in note for note in table.notes) == (bool(title) or "\n" in header)


def test_rows_read_and_rows_left_out_are_the_rows_written(read, save):
    chance = random.Random(0)
    kinds = [
        "a,1,x",
        'b,2,"y\nz"',
        "Total,3,",
        "Total,,9",
        ",,",
        ",5,",
        "c,1",
        "c,1,2,3",
        "one,two,three",
        "NA,?,",
    ]
    for _ in range(300):
        rows = ["a,1,x"] * chance.randint(1, 9) + chance.choices(kinds, k=chance.randint(1, 6))
        rows = chance.choice([[], [",kg,"]]) + ["a,1,x"] * 5 + rows
        with mock.patch.object(limits, "BLOCK_BYTES", chance.randint(5, 200)):
            path = save("\n".join(["one,two,three", *rows]))
            table = read(path, skip_bad=True, where=chance.choice([None, "one=a"]))
        assert len(table.rows) + sum(table.skipped.values()) == len(rows), rows


def test_decimal_commas_do_not_pass_for_delimiters(read, save):
    assert read(save("a;b\n1,5;2,5\n3,5;4,5\n")).rows == [("1,5", "2,5"), ("3,5", "4,5")]


@pytest.mark.parametrize("delimiter", ",\t")
def test_columns_names_a_file_with_no_header(read, save, delimiter):
    table = read(save(written(ROWS, delimiter=delimiter)), columns=",".join(NAMES))
    assert (table.columns, table.rows) == (NAMES, ROWS)


def test_a_missing_header_is_named_as_the_cause(refusal, save):
    assert "--columns" in refusal(save('"0","14678","is upset"\n"4","14679","fine"\n'), only=["text"])
    assert "--columns" in refusal(save("low,low,2\nlow,high,3\n"))
    assert "--columns names 3" in refusal(save("a,b\nc,d\n"), columns="x,y,z")


def test_options_override_what_is_guessed(read, save):
    russian = save("имя:город\nИван:Москва\n".encode("cp1251"))
    table = read(russian, encoding="cp1251", delimiter=":")
    assert (table.columns, table.rows) == (["имя", "город"], [("Иван", "Москва")])


@pytest.mark.parametrize("cell", ["€½", "café", "“it’s”"])
def test_windows_1252_is_found_however_late_or_short(read, save, cell, any_block_size):
    text = "a,b\n" + "x,y\n" * 20 + f"z,{cell}"
    assert read(save(text.encode("cp1252"))).rows[-1] == ("z", cell)


@pytest.mark.parametrize("pad", range(15, 20))
def test_a_character_split_between_blocks_stays_whole(read, save, pad, any_block_size):
    assert read(save(f"a,b\n{'x' * pad}é,y\n")).rows == [("x" * pad + "é", "y")]


def test_a_stray_byte_in_utf8_is_refused_with_its_line(refusal, save, any_block_size):
    path = save("a,b\né,1\nx,2\n".encode() + b"\xe9,3\n")
    message = refusal(path)
    assert "line 4" in message
    assert "--encoding" in message


def test_the_summary_names_any_encoding_but_utf8_and_shows_what_it_gives(read, save):
    assert read(save("\ufeffa,b\né,1\n")).notes == []
    assert read(save("a,b\né,1\n".encode("utf-16"))).notes == ["Read as utf-16."]
    polish = save("city,n\nŁódź,1\n".encode("cp1250"))
    assert read(polish).notes == [
        "Read as cp1250, which gives 'Łódź'. If that is garbled, name the --encoding."
    ]
    assert read(polish).rows == [("Łódź", "1")]


@pytest.mark.parametrize(
    ("encoding", "cells"),
    [
        *(
            ("cp1252", [cell, *["York"] * 99])
            for cell in ["São Paulo", "naïve", "£5", "Peña", "Tromsø", "m²"]
        ),
        ("cp1250", ["Plzeň", "České Budějovice", "Děčín"]),
        ("cp1251", ["Москва", "Казань", "Омск"]),
        ("cp1254", ["İstanbul", "Şanlıurfa", "Muğla"]),
        ("cp932", ["東京", "大阪", "さいたま"]),
        ("gb18030", ["北京", "上海", "广州"]),
    ],
)
def test_windows_code_pages_are_told_apart(read, save, encoding, cells):
    table = "city,plan\n" + "".join(f"{cell},basic\n" for cell in cells)
    assert [row[0] for row in read(save(table.encode(encoding))).rows] == cells


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_a_first_accent_after_megabytes_of_ascii_is_read(read, save, encoding):
    assert read(save(("a,b\n" + f"{'x' * 99},y\n" * 100_000 + "crème,£3\n").encode(encoding))).rows[-1] == (
        "crème",
        "£3",
    )


@pytest.mark.parametrize(
    ("bad", "fault", "reason"),
    [
        ("Rome,1,no", "ragged row of 3 cells", "ragged rows"),
        ("Rome,a,b,1,no", "ragged row of 5 cells", "ragged rows"),
        ("Rome,a,1,5,", "ragged row of 5 cells", "ragged rows"),
        ('Rome,"open,1,no', "a quote opens", "lines with an unclosed quote"),
    ],
)
@pytest.mark.parametrize("after", [BODY, "Oslo,,1,no\n"])
def test_a_bad_row_stops_the_run_or_is_counted(
    read, refusal, save, bad, fault, reason, after, any_block_size
):
    path = save(f"Title\n\n{CLEAN}{bad}\n{after}")
    message = refusal(path)
    assert f"{path}, line 8: " in message
    assert fault in message
    table = read(path, skip_bad=True)
    assert table.rows == ROWS + (ROWS if after == BODY else [("Oslo", "", "1", "no")])
    assert table.skipped == {reason: 1}


def test_a_header_over_ragged_rows_is_not_taken_for_a_title(refusal, save):
    assert "line 2: a ragged row" in refusal(save("a,b,c,d\n1,2,3\n4,5,6\n7,8,9\n"))
    assert "line 2: a ragged row" in refusal(save("a,b,c\n1,2,3,4\n5,6,7,8\n7,8,9,0\n"))
    assert "line 3: a ragged row" in refusal(save("a,b,\n1,2,\n3,4,5\n6,7,\n"))


def test_stray_quotes_swallow_no_rows(read, refusal, save, any_block_size):
    inches = read(save('size,ok\n5" pipe,yes\nrod,no\n6" pipe,no\n"Hi" she said,no\n'))
    assert [row[0] for row in inches.rows] == ['5" pipe', "rod", '6" pipe', '"Hi" she said']
    unquoted = save('id\ttext\n1\t"so it starts\n2\tmiddle\n3\tand ends"\n', "tweets.tsv")
    assert "line 2" in refusal(unquoted)
    assert read(unquoted, no_quotes=True).rows == [
        ("1", '"so it starts'),
        ("2", "middle"),
        ("3", 'and ends"'),
    ]


def test_joined_files_whose_columns_differ_in_order_are_refused(refusal, save):
    joined = gzip.compress(b"city,churn\nRome,no\n") + gzip.compress(b"churn,city\nno,Oslo\n")
    assert "line 3: a second header" in refusal(save(joined, "both.csv.gz"))


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        ("", "is empty"),
        ("\ufeff\n \n,,\n", "is empty"),
        ("a,b\n\n", "a header but no rows"),
        ("a,b,a\n1,2,3\n", "duplicate column names, 'a' and 'a'"),
        ("a,b,A \n1,2,3\n", "--case-sensitive"),
        ('a,"b\n1,2\n', "a quote in the header"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\x01\x81", "not text"),
    ],
)
def test_each_fault_has_its_own_message(refusal, save, contents, cause):
    assert cause in refusal(save(contents))


def test_limits_are_refused_with_what_to_change(read, refusal, save, monkeypatch):
    def wide(count):
        return save(written([[f"c{place}" for place in range(count)], ["x"] * count]))

    assert "the limit is 20,000" in refusal(wide(limits.COLUMNS + 1))
    assert read(wide(limits.COLUMNS), only=["c19999"]).rows == [("x",)]
    monkeypatch.setattr(limits, "LINE_BYTES", 1 << 20)
    monkeypatch.setattr(limits, "BLOCK_BYTES", 1 << 18)
    assert "line 3: longer than the limit of 1 MB" in refusal(save("a,b\n1,2\n3," + "x" * (2 << 20)))
    assert "line 2: a quote opens" in refusal(save('a,b\n1,"2\n' + "3,4\n" * (1 << 19)))


CELLS = st.text('ab ,;\t"\né', max_size=5)


@settings(max_examples=60)
@given(st.lists(st.tuples(CELLS, CELLS, CELLS), max_size=8), st.sampled_from(",;|"), st.integers(1, 80))
def test_reads_back_what_the_csv_module_writes(read, tmp_path_factory, rows, delimiter, block_bytes):
    rows = [("x", "y", "z"), *rows]
    path = tmp_path_factory.getbasetemp() / "random.csv"
    path.write_text(written([("one", "two", "three"), *rows], delimiter=delimiter))
    with mock.patch.object(limits, "BLOCK_BYTES", block_bytes):
        assert read(path).rows == [row for row in rows if "".join(row).strip()]


@settings(max_examples=60)
@given(st.text('a,\t" \n\r\0\ufeff', max_size=40), st.sampled_from(",\t"), st.booleans(), st.integers(1, 20))
def test_any_text_reads_alike_in_blocks_and_record_by_record(
    read, tmp_path_factory, noise, delimiter, skip_bad, block_bytes
):
    path = tmp_path_factory.getbasetemp() / "noise.csv"
    path.write_bytes(("one,two\n" + "x,y\n" * 30).replace(",", delimiter).encode() + noise.encode())

    def outcome():
        try:
            return read(path, skip_bad=skip_bad)
        except UserError as error:
            return str(error)

    with mock.patch.object(Dialect, "regular_prefix", return_value=0):
        expected = outcome()
    assert outcome() == expected
    with mock.patch.object(limits, "BLOCK_BYTES", 120 + block_bytes):
        assert outcome() == expected
