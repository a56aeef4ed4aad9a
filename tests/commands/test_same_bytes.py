"""The same input and options give the same bytes, however the work is split."""

import random
from pathlib import Path

import pytest

from actionmine.flow import engine, spool
from tests.synthetic_tables import CHANGE_FLAGS, random_rows, write_csv


def in_seven(items):
    return [items[len(items) * part // 7 : len(items) * (part + 1) // 7] for part in range(7)]


@pytest.fixture
def as_if_large(monkeypatch):
    """Every step becomes a job of many tasks, and every value goes to disk."""

    def switch():
        monkeypatch.setattr(engine, "LIGHT_BYTES", 0)
        monkeypatch.setattr(engine, "TASK_BYTES", 100_000)
        monkeypatch.setattr(spool, "MEMORY_BUDGET", 0)

    return switch


@pytest.mark.parametrize(
    "command",
    [
        ["arogs", *CHANGE_FLAGS, "--stable", "C", "--significance", "off"],
        [
            "arogs",
            *CHANGE_FLAGS,
            "--stable",
            "C",
            "--algorithm",
            "apriori",
            "--holdout",
            "0.3",
            "--format",
            "csv",
        ],
        ["arogs", *CHANGE_FLAGS, "--stable", "C", "--paper", "--certainty", "0.7", "--min-confidence", "0"],
        ["lers", "--decision", "D", "--format", "text"],
        ["lers", "--decision", "D", "--certainty", "0.7"],
    ],
)
def test_a_table(run, tmp_path, as_if_large, command):
    rng = random.Random(0)
    rows = [
        row | {"N": f"{rng.random():.2f}", "S": rng.choice("aAbB")}
        for row in random_rows(0, 2000, signal=0.8)
    ]
    expected = run(*command, write_csv(tmp_path / "all.csv", rows)).out
    assert expected.count(b"\n") > (20 if "--certainty" in command else 5)
    rng.shuffle(rows)
    files = [write_csv(tmp_path / f"{number}.csv", part) for number, part in enumerate(in_seven(rows))]
    assert run(*command, *files, "-r", "local", "--num-cores", 2).out == expected
    as_if_large()
    assert run(*command, *files, "--num-cores", 3).out == expected


@pytest.mark.parametrize(
    "command",
    [["arogs"], ["arogs", "--holdout", "0.3", "--keep-duplicates"], ["arogs", "--paper"], ["enrich"]],
)
def test_tweets(run, tmp_path, as_if_large, command):
    expected = run(*command, "inputs/tweets.jsonl").out
    assert expected.count(b"\n") > (10 if {"enrich", "--paper"} & {*command} else 4)
    lines = Path("inputs/tweets.jsonl").read_bytes().splitlines(keepends=True)
    if command != ["enrich"]:
        random.Random(0).shuffle(lines)
    for number, part in enumerate(in_seven(lines)):
        (tmp_path / f"{number}.jsonl").write_bytes(b"".join(part))
    assert run(*command, tmp_path, "-r", "local", "--num-cores", 2).out == expected
    as_if_large()
    assert run(*command, tmp_path, "--num-cores", 3).out == expected
