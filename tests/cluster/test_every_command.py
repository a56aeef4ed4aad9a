"""Every command gives the same bytes, and writes the same files, on all four runners."""

import os
import re

import pytest

pytestmark = [pytest.mark.cluster, pytest.mark.usefixtures("hdfs")]

TEXTS, TWEETS, CUSTOMERS = "inputs/labelled.csv", "inputs/tweets.jsonl", "inputs/customers.csv"
CHURN = ["--decision=churn", "--from=yes", "--to=no", "--flexible=all"]
# `arogs` and `recommend` on a table are in tests/rules/test_on_clusters.py, and more in test_same_bytes.py.
COMMANDS = [
    ["arogs", CUSTOMERS, *CHURN, "--paper", "--max-length=3"],
    ["plan", CUSTOMERS, *CHURN],
    ["lers", CUSTOMERS, "--decision=churn"],
    ["enrich", TWEETS],
    ["features", TEXTS, "--selector=chi2"],
    ["train", TEXTS, "--model={model}"],
    ["predict", TEXTS, "--model={model}"],
    ["evaluate", TEXTS, "--folds=2", "--classifier=nb,svm"],
    ["caaria", TEXTS, "--block-rows=200"],
    ["cluster", TEXTS, "--exact-limit=50", "--micro-clusters=20"],
]
# `svm` is the same only with the same BLAS routines, and YARN's tasks don't inherit a choice of them.
SAME_BLAS = [f"--cmdenv={name}={value}" for name, value in os.environ.items() if name.startswith("OPENBLAS_")]


@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command[0])
def test_the_same_bytes_as_inline(command, run, tmp_path, applications):
    model = tmp_path / "model"
    assert run("train", TEXTS, "--model", model).records

    def outcome(*how):
        done = run(*(part.format(model=model) for part in command), *how)
        assert done.records
        return re.sub(rb'seconds":[^,}]*', b"", done.out), model.read_bytes()

    inline = outcome()
    for runner in ("local", "hadoop", "spark"):
        assert outcome("-r", runner, "--num-cores=2", *SAME_BLAS * (runner == "hadoop")) == inline, runner
    assert applications()
