import runpy
from pathlib import Path

import pytest

from hadoop.loopback import cluster

messy = runpy.run_path(str(Path(__file__).with_name("messy.py")))


@pytest.mark.cluster
def test_messy_files_give_the_clean_files_bytes_on_hadoop(run, save, monkeypatch):
    assert cluster.running(), "The loopback cluster is down. Use `make hadoop-test`."
    monkeypatch.setenv("HADOOP_PREFIX", str(cluster.HOME))  # and no other cluster
    folder, clean = messy["every_form_at_once"](save)
    expected = run("arogs", clean, *messy["OPTIONS"])
    assert expected.records
    done = run("arogs", "-r", "hadoop", "--no-conf", folder, *messy["OPTIONS"])
    assert done.out == expected.out, done.err
