"""A warehouse's tables in HDFS, as Spark and Hadoop's own codecs write them."""

import subprocess
import sys

import cramjam
import polars as pl
import pytest

pytestmark = pytest.mark.cluster

LERS = ["lers", "--decision=churn", "--paper", "--max-length=2", "--format=csv"]
CODECS = ["snappy", "lz4", "deflate", "zst", "orc"]

# One table in all the forms at once: each region's partition has a folder per form.
WRITER = r"""
import sys
from pyspark.sql import SparkSession

source, table = sys.argv[1:]
local = {"spark.driver.host": "127.0.0.1", "spark.ui.enabled": "false"}
spark = SparkSession.builder.master("local[1]").config(map=local).getOrCreate()
rows = spark.read.csv(source, header=True)
for form in ["snappy", "lz4", "deflate", "zst", "orc"]:
    writer = rows.where(rows.form == form).write.mode("append").partitionBy("region", "form")
    if form == "orc":
        writer.orc(table)
    else:
        codec = "none" if form == "zst" else form  # Hadoop's needs a native library
        writer.csv(table, sep="\x01", nullValue="\\N", quote="", header=True, compression=codec)
"""


@pytest.fixture
def plain(tmp_path):
    rows = [
        {
            "plan": ["basic", "plus, yearly", None][number % 3],
            "kids": str(number % 4),
            "churn": "yes" if number % 3 == 0 or number % 7 < 2 else "no",
            "region": "north/east" if number % 7 < 2 else "south",
            "form": CODECS[number % 5],
        }
        for number in range(420)
    ]
    pl.DataFrame(rows).write_csv(tmp_path / "plain.csv")
    return tmp_path / "plain.csv"


@pytest.fixture
def warehouse(plain, tmp_path, monkeypatch):
    folder = tmp_path / "warehouse"
    table = folder / "table"
    monkeypatch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
    subprocess.run([sys.executable, "-c", WRITER, plain, table], cwd=tmp_path, check=True)
    for part in table.glob("*/form=zst/part-*"):
        part.with_suffix(".zst").write_bytes(bytes(cramjam.zstd.compress(part.read_bytes())))
        part.unlink()
    for checksum in table.rglob(".*.crc"):
        checksum.unlink()
    files = {
        "table/_staging/part-0": plain.read_text(),
        "delta/part-0.csv": plain.read_text(),
        "delta/_delta_log/00000000000000000000.json": "{}",
        **{f"reviews/good/{n}.txt": f"a fine film, number {n}" for n in range(30)},
        **{f"reviews/bad/{n}.txt": f"a dull film\nnumber {n}" for n in range(30)},
    }
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def test_tables_and_class_folders_are_read_as_on_disk(run, plain, warehouse, hdfs, hdfs_folder):
    hdfs.upload(warehouse, hdfs_folder)
    url = hdfs_folder.replace(":///", ":/")  # as Hadoop also takes it
    on_hadoop = ["-r", "hadoop", "--num-cores=1"]

    expected = run(*LERS, plain).out
    assert b"region = north/east" in expected
    assert run(*LERS, warehouse / "table").out == expected
    mined = run(*LERS, *on_hadoop, f"{url}/table")
    assert mined.out == expected, mined.err
    assert "Read 420 rows." in mined.err

    refused = run(*LERS, *on_hadoop, f"{url}/delta")
    assert (refused.status, "Delta table" in refused.err) == (2, True), refused.err

    scored = run("features", *on_hadoop, f"{url}/reviews")
    assert scored.records == run("features", warehouse / "reviews").records != []
