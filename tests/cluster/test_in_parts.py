"""The steps of a table too large for any one task, on a small one."""

import json
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import polars as pl
import pytest

from actionmine.counting import tables
from actionmine.tables import profile
from mr_jobs.runners.hadoop_engine import HadoopEngine
from tests.cluster.test_same_bytes import wait_for_a_task

pytestmark = pytest.mark.cluster

MINING = [
    "--decision=y",
    "--from=0",
    "--to=1",
    "--stable=a",
    "--paper",
    "--certainty=0.7",
    "--min-support=200",
]


@pytest.fixture
def in_parts(run, tmp_path, monkeypatch):
    """Checks that a runner gives, in parts, the bytes that one process gives from the whole table."""
    rng, timings = np.random.default_rng(0), tmp_path / "timings.json"
    for number in range(4):
        (a, b), amounts = rng.integers(3, size=(2, 10_000)), rng.random(10_000)
        classes = (rng.random(10_000) < 0.1 + 0.5 * amounts + 0.4 * (a == b)) * 1
        pl.DataFrame({"a": a, "b": b, "amount": amounts, "y": classes}).write_csv(tmp_path / f"{number}.csv")
    line = ["arogs", *tmp_path.glob("*.csv"), *MINING, "--min-confidence=0", "--timings", timings]
    expected = run(*line).records
    monkeypatch.setattr(tables, "FITS_BYTES", 0)
    monkeypatch.setattr(profile, "LIGHT_BYTES", 0)
    monkeypatch.setattr(profile, "DRIVER_CELLS", 0)

    def check(runner):
        assert run(*line, f"--runner={runner}", "--num-cores=2").records == expected != []
        in_driver = {step["step"]: step["in_driver"] for step in json.loads(timings.read_text())}
        assert "refine columns" in in_driver
        assert not (in_driver["sample rows"] or in_driver["count sets"])

    return check


def test_on_spark(in_parts, monkeypatch):
    monkeypatch.setattr("actionmine.flow.engine.LIGHT_BYTES", 0)  # so that every step is a job
    in_parts("spark")


def test_on_hadoop_with_a_counting_task_killed(in_parts, hdfs, monkeypatch):
    launch, killed = HadoopEngine._launch, []

    def with_a_kill(engine, step, dataset):
        if step.name != "count sets" or killed:
            return launch(engine, step, dataset)
        with ThreadPoolExecutor() as pool:
            running = pool.submit(launch, engine, step, dataset)
            killed.append(wait_for_a_task(running)[0])
            killed[-1].kill()
        return running.result()

    monkeypatch.setattr(HadoopEngine, "_launch", with_a_kill)
    in_parts("hadoop")
    assert len(killed) == 1
