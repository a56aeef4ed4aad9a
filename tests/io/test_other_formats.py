"""ARFF, Stata, plain text, odd column types, and formats that are refused by name."""

import datetime
import decimal

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import actionmine

ARFF = r"""% A synthetic trial
@RELATION 'seed trial'

@attribute 'light level' {'full sun', shade}
@ATTRIBUTE depth numeric
@attribute note string
@attribute sown date "yyyy-MM-dd"
@attribute grows{no,yes}

@data
'full sun', 3.10, 'it\'s 5%, {ok}\n', 2024-01-02, yes  % a remark
% a comment
shade ? "?",?,no,{1}
{1 2, 2 'a, b', 4 yes}
{}
"""
LINES = ["the agent was kind", 'late again, and "my bag is gone', "", "smooth\tlanding"]
TEXTS = {"takes_lines": True, "text_column": "text"}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_arff_is_read(read, save, encoding, any_block_size):
    table = read(save(ARFF.replace("\n", "\r\n").encode(encoding), "seeds"))
    assert table.columns == ["light level", "depth", "note", "sown", "grows"]
    assert table.rows == [
        ("full sun", "3.10", "it's 5%, {ok}\n", "2024-01-02", "yes"),
        ("shade", "", "?", "", "no"),
        ("full sun", "2", "a, b", "", "yes"),
        ("full sun", "0", "", "", "no"),
    ]


@pytest.mark.parametrize("bad", ["shade,1", "shade,1,'open,?,no", "{9 x}", "{1 2"])
def test_a_bad_arff_row_is_refused_or_counted(read, refusal, save, bad):
    assert "line 16: not a row of 5" in refusal(save(ARFF + bad))
    assert read(save(ARFF + bad), skip_bad=True).skipped == {"ragged rows": 1}


def test_what_arff_cannot_give_is_refused(refusal, save):
    assert "has a weight" in refusal(save(ARFF + "shade,1,a,?,no,{5}"))
    assert "not relational" in refusal(save(ARFF.replace("note string", "note relational")))
    assert "no @data" in refusal(save(ARFF.partition("@data")[0]))
    assert "no rows" in refusal(save(ARFF.partition("@data")[0] + "@data\n"))


def test_nominal_numbers_are_not_binned(save):
    values = list(map(str, range(12)))
    head = f"@relation r\n@attribute x {{{','.join(values)}}}\n@attribute y {{d}}\n@data\n"
    rules = actionmine.lers(save(head + ",d\n".join([*values, *values, ""])), decision="y", paper=True)
    assert {rule.terms["x"] for rule in rules} == set(values)


@pytest.mark.parametrize("version", [114, 118])
def test_stata_is_read_with_its_labels(read, refusal, save, tmp_path, version):
    frame = pd.DataFrame({"plan": pd.Categorical(["basic", "gold"]), "fee": [1.5, None]})
    frame.to_stata(path := tmp_path / "t.dta", write_index=False, version=version)
    assert read(path).rows == [("basic", "1.5"), ("gold", "")]
    for kept in (30, 400):
        assert "Stata file cannot be read" in refusal(save(path.read_bytes()[:kept] + b"\0", "cut.dta"))


@pytest.mark.parametrize(
    ("start", "name"),
    [
        (b"$FL2@(#) IBM SPSS STATISTICS", "SPSS"),
        (bytes(12) + b"\xc2\xea\x81\x60", "SAS"),
        (b"Obj\x01\x04\x14avro.codec", "Avro"),
        (b"SEQ\x06\x19org.apache", "SequenceFile"),
        (b"ARROW1\0\0", "Feather"),
        (b"RDX3\nX\n", "R's"),
    ],
)
def test_other_formats_are_refused_by_name(refusal, save, start, name):
    assert name in refusal(save(start + bytes(range(256))))


def test_offsets_and_wide_decimals_are_read(read, tmp_path):
    zone = datetime.timezone(datetime.timedelta(hours=5, minutes=30))
    when = pa.array([datetime.datetime(2024, 1, 2, 3, 4, tzinfo=zone), None], pa.timestamp("us", "+05:30"))
    wide = pa.array([decimal.Decimal("1" * 45 + ".50"), None], pa.decimal256(50, 2))
    table = pa.table({"when": when, "wide": wide, "both": pa.StructArray.from_arrays([wide], ["n"])})
    pq.write_table(table, tmp_path / "t.parquet")
    row = ("2024-01-02 03:04:00+05:30", "1" * 45 + ".50")
    assert read(tmp_path / "t.parquet", only=["when", "wide", "both.n"]).rows == [(*row, row[1]), ("",) * 3]
    assert read(table.to_pandas(), only=["when", "wide"]).rows == [row, ("", "")]


def test_plain_text_has_one_document_per_line(read, save, any_block_size):
    path = save("\r\n".join(LINES), "notes.txt")
    table = read(path, purpose=TEXTS)
    assert (table.columns, table.skipped) == (["text"], {"empty rows": 1})
    assert table.rows == read(path, lines=True).rows == [(line,) for line in LINES if line]
    assert read(path, purpose=TEXTS | {"keeps_empty_rows": True}).rows == [(line,) for line in LINES]


def test_a_table_in_a_txt_file_stays_a_table(read, refusal, save):
    assert read(save("Text\nfine\n", "t.txt"), purpose=TEXTS).rows == [("fine",)]
    assert read(save("My export\n\nid;text\n1;fine\n", "t.txt"), purpose=TEXTS).rows == [("1", "fine")]
    assert "give --lines" in refusal(save("review\tn\nfine\t1\n", "t.txt"), only=["text"], purpose=TEXTS)
    assert "no column 'text'" in refusal(save("review\nfine\n"), only=["text"], purpose=TEXTS)


def test_the_text_commands_take_lines_and_predict_answers_every_row(run, save, tmp_path):
    actionmine.train(pd.DataFrame({"text": ["kind", "late"] * 5, "label": ["p", "n"] * 5})).save(
        model := tmp_path / "m"
    )
    lines = save("\n".join(LINES) + "\n", "notes.txt")
    assert [record["text"] for record in run("predict", lines, "--model", model).records] == LINES
    assert actionmine.enrich(lines)["text"].to_list() == [line for line in LINES if line]
    for table in ('text\nkind\n\n""\nlate\n', "id,text\n1,kind\n,\n\n3,\n4,late\n"):
        predicted = [record["prediction"] for record in run("predict", save(table), "--model", model).records]
        assert (len(predicted), predicted[::3]) == (4, ["p", "n"])
