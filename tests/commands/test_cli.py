import json
import subprocess
import sys
from pathlib import Path

import pytest

from mr_jobs.cli import COMMANDS


def actionmine(*arguments):
    program = Path(sys.executable).with_name("actionmine")
    return subprocess.run([program, *arguments], capture_output=True, text=True, check=False)


def test_help_lists_every_command_and_a_typo_gets_the_nearest():
    assert all(name in actionmine("--help").stdout for name in COMMANDS)
    done = actionmine("args")
    assert (done.returncode, "Did you mean 'arogs'" in done.stderr) == (2, True)


def test_help_shows_an_example_then_our_options_then_the_runners():
    shown = actionmine("arogs", "--help", "-r", "hadoop").stdout
    places = [shown.index(part) for part in ("Example:", "--algorithm", "--num-cores", "--hadoop-bin")]
    assert places == sorted(places)


@pytest.mark.parametrize(
    ("arguments", "steps"),
    [
        (["inputs/paper.csv", "--decision", "D"], []),
        (["inputs/tweets.jsonl"], ["tokenize and label", "document frequency and information gain"]),
    ],
)
def test_a_table_skips_the_steps_for_tweets(run, tmp_path, arguments, steps):
    assert run("lers", *arguments, "--paper", "--timings", tmp_path / "timings.json").records
    names = [step["step"] for step in json.loads((tmp_path / "timings.json").read_text())]
    assert sorted(names) == sorted(["read", "profile columns", "fold rows", "LERS", *steps])


def test_the_library_never_imports_mrjob():
    assert not [path for path in Path("lib").rglob("*.py") if "import mrjob" in path.read_text()]
    assert not [path for path in Path("lib").rglob("*.py") if "from mr" in path.read_text()]
