"""Tables as Hive, Spark and Hadoop write them, on disk and behind URLs alike."""

import io
import struct
import zlib

import cramjam
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from pyarrow import orc

import actionmine
from actionmine.flow import Engine
from tests.io.fake_cluster import Cluster

TEXT = b"city,churn\nRome,no\nOslo,yes\n"
ROWS = [("Rome", "no"), ("Oslo", "yes")]


@pytest.fixture(params=["local", "url"])
def place(request, tmp_path):
    """The arguments that read these paths under the temporary folder."""
    scheme, engine = ("", Engine) if request.param == "local" else ("hdfs://", Cluster)
    return lambda *names: {"inputs": [f"{scheme}{tmp_path}/{name}" for name in names], "engine": engine}


def test_partition_folders_give_their_columns(read, save, place, any_block_size):
    save(TEXT, "t/_day=1/Plan=a%2Fb%3Dc/part-0")
    save(b"churn,city\nno,Bern\n", "t/_day=2/Plan=__HIVE_DEFAULT_PARTITION__/part-0.txt")
    rows = [(*row, "1", "a/b=c") for row in ROWS] + [("Bern", "no", "2", "")]
    for names in (["t"], ["t/*/*"], ["t/_day=1", "t/_day=2"], ["t/*/*/part*"]):
        table = read(**place(*names))
        assert (table.columns, table.rows, table.skipped) == (["city", "churn", "_day", "Plan"], rows, {})
    assert read(**place("t"), only=["plan"], where="_day=1").rows == [("a/b=c",)] * 2


def test_a_folder_above_the_input_gives_a_column_only_on_request(read, save, place):
    save(TEXT, "seed=1/t/city=Bern/a.csv")
    assert read(**place("seed=1/t")).rows == ROWS
    assert read(**place("seed=1/t"), only=["seed"]).rows == [("1",)] * 2


def test_a_partitioned_table_gives_the_rules_of_the_whole(tmp_path):
    frame = pd.DataFrame({"a": list("xyz") * 40, "b": list("pq") * 60, "c": range(120)})
    frame["y"] = (frame["a"] == "x") | (frame["b"] == "p")
    frame.to_parquet(tmp_path / "t", partition_cols=["a", "b"])
    expected = actionmine.lers(
        frame.astype({"y": str}).replace({"True": "true", "False": "false"}), decision="y", paper=True
    )
    assert len(expected) and actionmine.lers(tmp_path / "t", decision="y", paper=True).to_polars().equals(
        expected.to_polars()
    )


def test_what_hadoop_skips_is_skipped_and_counted(read, save, place):
    for name in (
        "_staging/a",
        "_staging/b",
        "_old.csv",
        "_SUCCESS",
        ".hive-staging/a",
        "a._COPYING_",
        "x/_y/z",
        "part-0",
    ):
        save(TEXT, f"t/{name}")
    for name in ("t", "t/*"):
        table = read(**place(name))
        assert (table.rows, table.skipped) == (ROWS, {"files and folders whose names start with _": 3})
    assert read(**place("t/_staging")).rows == read(**place("t/_st*/?")).rows == ROWS * 2
    assert read(**place("t/_old.csv")).rows == ROWS


def test_a_file_named_twice_is_read_once(read, save, place, tmp_path):
    save(TEXT, "t/a.csv")
    table = read(**place("t/a.csv", "t/*.csv", "t"))
    assert (table.rows, table.skipped) == (ROWS, {"files named more than once": 2})
    (tmp_path / "link").symlink_to(tmp_path / "t")
    assert read([tmp_path / "link", tmp_path / "t/../t/a.csv"]).rows == ROWS


@pytest.mark.parametrize(
    ("log", "kind"),
    [
        ("_delta_log/00000000000000000000.json", "Delta"),
        (".hoodie/hoodie.properties", "Hudi"),
        ("metadata/v1.metadata.json", "Iceberg"),
    ],
)
def test_tables_with_a_log_are_refused_by_name(refusal, save, place, log, kind):
    save("{}", f"lake/t/{log}")
    folder = "lake/t/data" if kind == "Iceberg" else "lake/t"
    paths = [save(TEXT, f"{folder}/day={day}/part-0") for day in (1, 2)]
    for arguments in (place("lake/t"), place("lake"), {"inputs": paths}):
        assert f"{kind} table" in refusal(**arguments)


def test_a_transactional_hive_table_is_refused(read, refusal, save, place):
    save(TEXT, "t/base_20240101/a.csv")
    assert read(**place("t")).rows == ROWS
    save(TEXT, "t/delta_0000001_0000001_0000/bucket_00000")
    assert "transactional Hive table" in refusal(**place("t"))


def test_hives_text_tables_are_read(read, refusal, save, place):
    save('Rome, IT\x01"no\x01\\N\nOslo\x01yes"\x013\n', "t/day=1/000000_0")
    rows = [("Rome, IT", '"no', "\\N", "1"), ("Oslo", 'yes"', "3", "1")]
    for columns in ("city,churn,kids", "city,churn,kids,day"):
        assert read(**place("t"), columns=columns).rows == rows
    save("Rome\x01no\nOslo\x01yes\n", "u/000000_0")
    assert "--columns" in refusal(**place("u"), only=["churn"])
    save(TEXT.replace(b",", b"\x01"), "v/part-0")
    assert read(**place("v")).rows == read(**place("v"), delimiter="\\001").rows == ROWS


def test_hives_null_is_missing():
    rules = actionmine.lers(pl.DataFrame({"x": ["\\N", "a"] * 3, "y": "d"}), decision="y", paper=True)
    assert [rule.terms for rule in rules] == [{"x": "a"}]


def hadoop_blocks(pack):
    """Two blocks, the second in two pieces, as Hadoop writes a line that is longer than its buffer."""

    def block(*pieces):
        packed = (struct.pack(">I", len(own)) + own for own in (bytes(pack(piece)) for piece in pieces))
        return struct.pack(">I", sum(map(len, pieces))) + b"".join(packed)

    return block(TEXT[:13]) + block(TEXT[13:20], TEXT[20:]) + bytes(4)


PACKED = {
    "snappy": hadoop_blocks(cramjam.snappy.compress_raw),
    "lz4": hadoop_blocks(lambda piece: cramjam.lz4.compress_block(piece, store_size=False)),
    "deflate": zlib.compress(TEXT[:13]) + zlib.compress(TEXT[13:]),
    "zst": bytes(cramjam.zstd.compress(TEXT)),
}


@pytest.mark.parametrize("codec", PACKED)
def test_hadoops_codecs_are_read_and_damage_refused(read, refusal, save, place, codec, any_block_size):
    save(PACKED[codec], f"t/part-0.{codec}")
    save(b"", f"t/part-1.{codec}")
    assert read(**place("t")).rows == ROWS
    for damaged in (PACKED[codec][:-6], PACKED[codec][:6], PACKED[codec][:8] + b"\xff" * 40):
        save(damaged, f"cut.{codec}")
        assert "truncated or damaged" in refusal(**place(f"cut.{codec}"))


def as_orc(names):
    table = pa.table([["Rome", "Oslo"] * 1500, [1.5, None] * 1500], names)
    orc.write_table(table, file := io.BytesIO(), stripe_size=1024, batch_size=500, compression="snappy")
    return file.getvalue()


def test_orc_is_read(read, refusal, save, place):
    rows = [("Rome", "1.5"), ("Oslo", "")] * 1500
    save(as_orc(["city", "fee.due"]), "t.snappy.orc")
    assert read(**place("t.snappy.orc")).rows == rows
    assert read(**place("t.snappy.orc"), only=["fee.due"]).rows == [row[1:] for row in rows]
    save(as_orc(["_col0", "_col1"]), "000000_0")
    table = read(**place("000000_0"), columns="city,fee")
    assert (table.columns, table.rows) == (["city", "fee"], rows)
    assert "truncated or damaged" in refusal(save(as_orc(["a", "b"])[:-9]))
    assert read(save("ORCID,n\n1,2\n")).rows == [("1", "2")]


def test_a_folder_per_class_is_read(read, save, place, any_block_size):
    for name, text in {
        "README": "x",
        "neg/1.txt": "dull,\nlong",
        "pos/1.txt": "fine\n",
        "pos/_x": "y",
    }.items():
        save(text, f"reviews/{name}")
    for name in ("reviews", "reviews/[np]*"):
        assert read(**place(name)).rows == [("dull,\nlong", "neg"), ("fine", "pos")]
