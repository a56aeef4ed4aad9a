"""Tasks that read their own parts of a large local file get what the driver would have read."""

import csv
import gzip
import io
import random
from unittest import mock

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyarrow import orc

from actionmine.base.errors import UserError
from actionmine.flow import Block, Engine
from actionmine.io import limits
from actionmine.io.intake import open_intake
from actionmine.io.options import ReadOptions


def as_large(block_bytes):
    return mock.patch.multiple(limits, LARGE_BYTES=0, BLOCK_BYTES=block_bytes, BLOCK_ROWS=700)


def in_tasks(path):
    """For each piece, whether a task parses it."""
    with Engine() as engine:
        intake = open_intake(path, ReadOptions(), engine)
        pieces = [piece for _, piece in intake.blocks(intake.columns, True)]
    return [bool(isinstance(piece, Block) and piece.bytes_elsewhere) for piece in pieces]


def written(rows, **dialect):
    csv.writer(text := io.StringIO(), **dialect).writerows(rows)
    return text.getvalue()


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_the_driver_parses_no_row_of_a_file_with_quoted_newlines(read, save, ending):
    rows = [(str(number), f'say "a,b\n{number},c"' * (number % 3)) for number in range(300)]
    path = save("\ufeff" + written([("id", "note"), *rows], lineterminator=ending))
    with as_large(100):
        pieces = in_tasks(path)
        assert len(pieces) > 30 and all(pieces)
        assert read(path).rows == rows


def test_each_of_many_compressed_files_is_left_to_a_task(read, save):
    paths = [save(gzip.compress(b"a,n\nx,%d\n,\n" % number), f"day={number}/part") for number in range(10)]
    with as_large(100):
        assert in_tasks(paths) == [True] * 10
        table = read(paths)
    assert (table.rows, table.skipped) == ([("x", str(n), str(n)) for n in range(10)], {"empty rows": 10})


@pytest.mark.parametrize("runner", ["inline", "local"])
def test_a_table_read_in_ranges_gives_the_same_rules_and_summary(run, save, runner):
    rows = [("ab"[n % 2], f"p\n{n % 3}", "yes" if n % 6 == 1 else "no") for n in range(300)]
    path = save(written([("x", "z", "y"), *rows, ("", "", "")]))
    arguments = ["lers", path, "--decision", "y", "--paper", "--where", "x=b"]
    expected = run(*arguments)
    with as_large(500):
        found = run(*arguments, "-r", runner)
    assert expected.records and found.out == expected.out
    assert found.err.splitlines()[:-1] == expected.err.splitlines()[:-1]


def test_any_text_reads_alike_in_ranges(read, save):
    chance = random.Random(0)
    noise = [
        '"',
        '"',
        '""',
        "\n",
        "\n",
        "\r\n",
        "\r",
        ",",
        "a",
        " ",
        "é",
        "\ufeff",
        '\\"',
        "one,two\n",
        "Total,40\n",
    ]
    regular = ["x,1\n", '"p\nq",1\n', '"a""b,",1\r\n', '"\n\n,\n",1\n']
    ranged = 0
    for _ in range(400):
        body = chance.choices(regular, k=40)
        for _ in range(chance.randrange(4)):
            body.insert(
                chance.choice([40, chance.randrange(40)]),
                "".join(chance.choices(noise, k=chance.randint(1, 3))),
            )
        delimiter = chance.choice(",\t")
        path = save((chance.choice(["", "Title\n\n"]) + "one,two\n" + "".join(body)).replace(",", delimiter))
        options = {"skip_bad": chance.random() < 0.5, "delimiter": delimiter.replace("\t", "tab")}

        def outcome(path=path, options=options):
            try:
                return read(path, **options)
            except UserError as error:
                return str(error)

        expected = outcome()
        with as_large(chance.randint(5, 90)):
            found = outcome()
            if isinstance(expected, str):  # the driver may meet a later fault before a task meets the first
                assert isinstance(found, str), path.read_bytes()
            else:
                assert found == expected, path.read_bytes()
                ranged += not options["skip_bad"] and any(in_tasks(path))
    assert ranged > 20


def test_a_fault_in_a_range_has_its_line_and_totals_still_go(read, refusal, save):
    body = "a,n\n" + '"x\ny",2\n' * 50
    with as_large(40):
        assert "line 102: a ragged row" in refusal(save(body + "x\n" + "x,2\n" * 50))
        table = read(save(body + "Total,100\n"))
        assert (len(table.rows), table.skipped) == (50, {"rows of totals": 1})


@pytest.mark.parametrize("kind", ["parquet", "orc"])
def test_tasks_read_their_own_groups_of_rows(read, tmp_path, kind):
    table, path = pa.table({"a": range(5000), "b": ["x"] * 5000}), tmp_path / f"t.{kind}"
    if kind == "orc":
        orc.write_table(table, path, stripe_size=1024, batch_size=500)
    else:
        pq.write_table(table, path, row_group_size=400)
    with as_large(100):
        pieces = in_tasks(path)
        assert len(pieces) > 1 and all(pieces)
        assert read(path, only=["a"]).rows == [(str(number),) for number in range(5000)]
