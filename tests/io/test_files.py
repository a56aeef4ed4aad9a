import bz2
import gzip
import io
import lzma
import os
import subprocess
import sys
import tarfile
import threading
from pathlib import Path

import cramjam
import pytest

from actionmine.flow import Engine, Step
from actionmine.io.intake import open_intake
from actionmine.io.options import ReadOptions
from actionmine.io.results import reading_summary
from tests.io.fake_cluster import Cluster, ClusterFile, ForwardOnly

ROWS = [("Rome", "no"), ("Oslo", "yes")]
TEXT = b"city,churn\nRome,no\nOslo,yes\n"


def test_files_may_order_and_spell_their_columns_differently(read, save):
    paths = [
        save("CHURN;City\nno;Rome\n", "1.csv"),
        save("city,churn\nOslo,yes\n", "2.csv"),
        save("", "3.csv"),
        save("city,churn\n", "4.csv"),
        save('{"city": "Bern", "churn": "no"}', "5.jsonl"),
    ]
    table = read(paths, only=["city", "churn"])
    assert (table.columns, table.rows) == (["city", "churn"], [*ROWS, ("Bern", "no")])
    assert table.skipped == {"files with no rows": 2}


def test_a_file_that_lacks_a_needed_column_is_named(read, refusal, save):
    paths = [save(TEXT, "1.csv"), save("city,age\nBern,3\n", "2.csv")]
    assert "2.csv: has no column 'churn'" in refusal(paths, only=["churn"])
    assert len(read(paths, only=["city"]).rows) == 3


def zstd(data):
    return bytes(cramjam.zstd.compress(data))


def framed_lz4(data):
    return bytes(cramjam.lz4.compress(data))


@pytest.mark.parametrize("pack", [gzip.compress, bz2.compress, lzma.compress, zstd, framed_lz4])
def test_joined_archives_are_read_whole_and_cut_ones_refused(read, refusal, save, pack, any_block_size):
    joined = pack(TEXT[:21]) + pack(TEXT[21:]) + pack(TEXT)
    assert read(save(joined, "any name")).rows == ROWS * 2
    for kept in (len(joined) - 1, len(joined) - len(pack(TEXT)) + 12, 12):
        assert "truncated or damaged" in refusal(save(joined[:kept]), skip_bad=True)


@pytest.mark.parametrize("pack", [gzip.compress, bz2.compress])
def test_damage_in_a_later_stream_is_refused(refusal, save, pack):
    second = bytearray(pack(TEXT))
    second[len(second) // 2] ^= 0xFF
    assert "truncated or damaged" in refusal(save(pack(TEXT) + second))


@pytest.mark.parametrize("name", ["my files (2)/a, b [1].csv", "x_*?.CSV", "данные/表.txt"])
def test_any_path_will_do(read, save, name):
    path = save(TEXT, name)
    assert read(str(path)).rows == read(path.parent).rows == read(f"file://{path}").rows == ROWS


def test_folders_and_globs_are_read_in_order_without_their_bookkeeping(read, save, tmp_path):
    for name in ("out/_SUCCESS", "out/.part-0.crc", "out/~$lock.xlsx"):
        save("junk", name)
    save("city,churn\nOslo,yes\n", "out/z/part-1")
    save("city,churn\nRome,no\n", "out/part-0")
    (tmp_path / "out/z/loop").symlink_to(tmp_path / "out")
    assert read(tmp_path / "out").rows == ROWS
    assert read([tmp_path / "out/part-*", tmp_path / "*/z/part-[1]"]).rows == ROWS


def test_a_folder_per_class_gives_a_row_per_file(read, save, tmp_path, any_block_size):
    save("about this set", "reviews/README")
    save('so dull, "really"\r\nso long\r\n', "reviews/all/neg/1.txt")
    save("très bon".encode("cp1252"), "reviews/all/pos/1.txt")
    save("fine\n", "reviews/all/pos/2.txt")
    rows = [('so dull, "really"\nso long', "neg"), ("très bon", "pos"), ("fine", "pos")]
    table = read(tmp_path / "reviews")
    assert (table.columns, table.rows) == (["text", "label"], rows)
    assert table.skipped == {"files outside the class folders": 1}
    assert read(tmp_path / "reviews/all/*").rows == rows


def test_standard_input_and_pipes_are_read_once(read, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(TEXT))))
    assert read("-").rows == ROWS
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_bytes, args=[TEXT], daemon=True).start()
    assert read(pipe).rows == ROWS


def test_what_cannot_be_opened_is_refused(refusal, save, tmp_path):
    assert "no such file or folder" in refusal(tmp_path / "*.csv")
    assert "holds no files" in refusal(tmp_path)
    assert "no such file or folder" in refusal("x" * 5000)
    assert "path is empty" in refusal("")
    assert "-r hadoop" in refusal("hdfs:///data/t.csv")
    with tarfile.open(tmp_path / "t.tar.gz", "w:gz") as archive:
        archive.add(save(TEXT), "t.csv")
    assert "tar archive" in refusal(tmp_path / "t.tar.gz")


@pytest.mark.parametrize("option", [{"encoding": "zip"}, {"encoding": "klingon"}, {"delimiter": "ab"}])
def test_options_are_checked(refusal, save, option):
    assert refusal(save(TEXT), **option).startswith(f"--{next(iter(option))}: expected")


def test_what_is_skipped_reaches_the_reading_step(save):
    paths = [save(TEXT + b"ragged\n", "1.csv"), save('{"city": "Bern"}\n{"ci\n', "2.jsonl")]
    with Engine() as engine:
        intake = open_intake(paths, ReadOptions(skip_bad=True), engine)
        step = Step()
        step.name = "pass on"
        output = engine.run(step, engine.read(intake, ["city"]))
        rows = sum(map(len, output.values("rows")))
        summary = reading_summary(rows, output.tally())
    assert summary == ["Read 3 rows.", "Skipped broken lines: 1.", "Skipped ragged rows: 1."]


def test_a_small_csv_imports_no_slow_library():
    script = (
        "import sys; from actionmine.flow import Engine; from actionmine.io.intake import *;"
        "intake = open_intake('inputs/paper.csv', ReadOptions(), Engine()); list(intake.blocks(['A'], True));"
        "print({'pandas', 'pyarrow', 'cramjam', 'fastexcel', 'msgspec'} & set(sys.modules))"
    )
    root = Path(__file__).parents[2]
    assert subprocess.check_output([sys.executable, "-c", script], cwd=root) == b"set()\n"


def test_a_clusters_files_are_read_in_tasks(read, save, tmp_path, monkeypatch):
    monkeypatch.setattr(ClusterFile, "opened", [])
    save('Title\ncity,churn\n"Ro\nme",no\n', "1.csv")
    save(gzip.compress(b"churn;city\nyes;Oslo\n"), "2.gz")
    save("", "3.csv")
    with Cluster() as engine:
        intake = open_intake(f"hdfs://{tmp_path}", ReadOptions(), engine)
        assert engine.read(intake, ["city"]).size >= sum(path.stat().st_size for path in tmp_path.iterdir())
    assert (intake.is_remote, ClusterFile.opened) == (True, ["1.csv"])
    table = read(f"hdfs://{tmp_path}", engine=Cluster)
    assert (table.rows, table.skipped) == ([("Ro\nme", "no"), ROWS[1]], {"files with no rows": 1})


@pytest.mark.parametrize("second", ["1.jsonl", "2.jsonl"])
def test_a_late_key_on_a_cluster_is_refused_unless_keys_are_listed(read, refusal, save, tmp_path, second):
    save('{"a": 1}\n' * 300, "1.jsonl")
    with (tmp_path / second).open("a") as file:
        file.write('{"late": 2}\n')
    assert "'late'" in refusal(f"hdfs://{tmp_path}", engine=Cluster)
    assert read(f"hdfs://{tmp_path}", engine=Cluster, columns="a,late").rows[-2:] == [("1", ""), ("", "2")]


@pytest.mark.parametrize("pack", [gzip.compress, bz2.compress])
def test_a_broken_transfer_is_not_blamed_on_the_file(read, save, tmp_path, monkeypatch, pack):
    def read_or_fail(stream, size):
        if stream.tell():
            raise ConnectionError("the transfer broke")
        return io.BufferedReader.read(stream, size)

    save(pack(TEXT))
    monkeypatch.setattr(ForwardOnly, "read", read_or_fail, raising=False)
    with pytest.raises(ConnectionError):
        read(f"hdfs://{tmp_path}", engine=Cluster)
