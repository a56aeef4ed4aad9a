"""The commands beside `arogs` and `recommend`, which have cluster tests of their own."""

import re

import pytest

pytestmark = [pytest.mark.cluster, pytest.mark.usefixtures("hdfs")]

TEXTS = "inputs/labelled.csv"
COMMANDS = [
    ["lers", "inputs/customers.csv", "--decision=churn"],
    ["enrich", "inputs/tweets.jsonl"],
    ["features", TEXTS, "--selector=chi2"],
    ["train", TEXTS, "--model={model}"],
    ["predict", TEXTS, "--model={model}"],
    ["evaluate", TEXTS, "--folds=2", "--classifier=nb,svm"],
    ["caaria", TEXTS, "--block-rows=200"],
    ["cluster", TEXTS, "--exact-limit=50", "--micro-clusters=20"],
]


@pytest.mark.parametrize("runner", ["hadoop", "spark"])
@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command[0])
def test_the_same_bytes_as_inline(command, runner, run, tmp_path):
    model = tmp_path / "model"
    assert run("train", TEXTS, "--model", model).records

    def outcome(*how):
        done = run(*(part.format(model=model) for part in command), *how)
        assert done.records
        return re.sub(rb'seconds":[^,}]*', b"", done.out), model.read_bytes()

    assert outcome() == outcome("-r", runner, "--num-cores=2")
