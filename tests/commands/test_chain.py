"""A command is an mrjob job: it shows its steps, and runs from Python in mrjob's documented way."""

import ast
import importlib
import io
import json
import pkgutil
import re
import subprocess
import sys
from pathlib import Path

import mrjob
import pytest
from mrjob.runner import MRJobRunner
from mrjob.step import MRStep

import actionmine
from actionmine import UserError
from actionmine.flow import Step
from mr_jobs.chain import ChainDrift, ChainStep
from mr_jobs.cli import COMMANDS

JOBS = sorted(COMMANDS.keys() - {"pack"})
TWEETS, TEXTS, CUSTOMERS = "inputs/tweets.jsonl", "inputs/labelled.csv", "inputs/customers.csv"
CHURN = ["--decision=churn", "--from=yes", "--to=no", "--flexible=all"]
PAPER = ["--decision=D", "--paper", "--min-support=1"]
ARGUMENTS = {
    "arogs": [TWEETS],
    "plan": [CUSTOMERS, *CHURN],
    "lers": ["inputs/paper.csv", *PAPER],
    "enrich": [TWEETS],
    "recommend": [CUSTOMERS, "--rules={file}"],
    "features": [TEXTS],
    "train": [TEXTS, "--model={file}"],
    "predict": [TEXTS, "--model={file}"],
    "evaluate": [TEXTS, "--folds=2", "--classifier=nb"],
    "caaria": [TEXTS],
    "cluster": [TEXTS, "--exact-limit=50", "--micro-clusters=20"],
}


def timeless(records):
    return re.sub(r'seconds": [^,}]*', "", json.dumps(records))


@pytest.mark.parametrize("name", JOBS)
def test_the_documented_way_gives_the_commands_records(name, run, run_job, make_job, tmp_path):
    file = tmp_path / "file"
    if name == "recommend":
        run_job("arogs", CUSTOMERS, *CHURN, "--save", file)
    elif name == "predict":
        run_job("train", TEXTS, "--model", file)
    arguments = [argument.format(file=file) for argument in ARGUMENTS[name]]
    job = make_job(name, *arguments)
    assert {isinstance(step, MRStep) for step in job.steps()} == {True}
    with job.make_runner() as runner:
        assert isinstance(runner, MRJobRunner)
        runner.run()
        records = [record for _, record in job.parse_output(runner.cat_output())]
        assert len(runner.counters()) == len(job.steps())
        assert any(runner.counters())
    printed = run(name, *arguments)
    assert records
    assert timeless(records) == timeless(printed.records)
    assert runner.summary == printed.err.splitlines()[:-1]


def test_standard_input_comes_from_the_sandbox(run_job, make_job):
    table = Path("inputs/paper.csv").read_bytes()
    expected = run_job("lers", "inputs/paper.csv", *PAPER)
    stream = io.BytesIO(table)
    assert run_job("lers", "-", *PAPER, stdin=stream) == expected
    assert not stream.closed
    assert run_job("lers", *PAPER, stdin=table.splitlines()) == expected
    with pytest.raises(UserError, match="is empty"):
        run_job("lers", *PAPER)
    job = make_job("lers", *PAPER).sandbox(stdin=io.BytesIO(table))
    job.execute()
    assert [record for _, record in job.parse_output([job.stdout.getvalue()])] == expected
    assert b"Read 8 rows." in job.stderr.getvalue()


def test_an_output_folder_and_other_formats(run, run_job, make_job, tmp_path):
    arguments = ["lers", "inputs/paper.csv", *PAPER, "--format=csv"]
    printed = run(*arguments).out
    assert run_job(*arguments, "-o", tmp_path / "a") == printed.decode().splitlines(keepends=True)
    assert run(*arguments, "-o", tmp_path / "b", "--cat-output").out == printed
    assert [path.read_bytes() for path in tmp_path.glob("*/*")] == [printed] * 2
    assert run(*arguments, "--no-cat-output").out == b""
    with make_job(*arguments).make_runner() as runner, pytest.raises(ValueError, match="Run the job"):
        next(runner.cat_output())


def test_a_script_with_no_main_guard_runs_on_all_cores(run_job, tmp_path):
    (tmp_path / "script.py").write_text(f"""
import json
from mr_jobs.lers import MRClassificationRules
job = MRClassificationRules(["-r", "local", "--no-conf", "inputs/paper.csv", *{PAPER}])
with job.make_runner() as runner:
    runner.run()
    print(json.dumps([record for _, record in job.parse_output(runner.cat_output())]))""")
    done = subprocess.run([sys.executable, tmp_path / "script.py"], capture_output=True, text=True)
    assert (done.stderr, json.loads(done.stdout)) == ("", run_job("lers", "inputs/paper.csv", *PAPER))


def test_the_chains_list_the_librarys_steps_and_no_others(make_job):
    for module in pkgutil.walk_packages(actionmine.__path__, "actionmine."):
        if "spark" not in module.name:  # which is an extra
            importlib.import_module(module.name)

    def descendants(base):
        return [step for child in base.__subclasses__() for step in (child, *descendants(child))]

    ours = [step for step in descendants(Step) if step.__module__.startswith("actionmine.")]
    written = {
        (step.name, step.reduce is not Step.reduce)
        for step in ours
        if hasattr(step, "name") and not step.only_reads
    }
    listed = {(step.name, step.has_explicit_reducer) for name in JOBS for step in make_job(name).steps()}
    assert listed == written


@pytest.mark.parametrize("arguments", [[TWEETS], [TWEETS, "--paper"], [CUSTOMERS, *CHURN]])
def test_the_main_job_runs_its_steps_in_the_order_shown(arguments, make_job, run_job, tmp_path):
    run_job("arogs", *arguments, "--timings", tmp_path / "timings.json")
    ran = dict.fromkeys(step["step"] for step in json.loads((tmp_path / "timings.json").read_text()))
    assert [step.name for step in make_job("arogs").steps() if step.name in ran] == list(ran)[1:]


@pytest.mark.parametrize(
    ("last", "lacking"),
    [([], "the step 'predict'"), ([ChainStep("predict", mapper={"other": ""})], "the key 'predicted'")],
)
def test_a_chain_that_drifts_fails_the_tests(last, lacking, make_job, run_job, tmp_path):
    run_job("train", TEXTS, "--model", tmp_path / "model")
    job = make_job("predict", TEXTS, "--model", tmp_path / "model")
    job.steps = lambda: last
    with job.make_runner() as runner, pytest.raises(ChainDrift, match=lacking):
        runner.run()


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--runner=local", "--python-bin", "/nope"], "--python-bin has no effect with -r local"),
        (["--setup", "false"], "--setup has no effect with -r inline. Leave it out, or use -r hadoop."),
        (["-D", "mapreduce.job.queuename=x"], "--jobconf mapreduce.job.queuename has no effect"),
        (["--runner=spark", "--hadoop-tmp-dir=x"], "--hadoop-tmp-dir has no effect with -r spark"),
        (["--runner=hadoop", "--spark-master=yarn"], "use -r spark"),
        (["--no-read-logs"], "--no-read-logs has no effect"),
        (["--mapper"], "No runner uses it"),
        (["--runner=emr"], "expected inline, local, hadoop or spark"),
    ],
)
def test_a_flag_with_no_effect_is_refused(flags, words, run):
    done = run("lers", "inputs/paper.csv", *PAPER, *flags)
    assert (done.status, done.out, words in done.err) == (2, b"", True), done.err


def test_one_machine_takes_its_counts_of_tasks_from_mrjobs_settings(run, tmp_path):
    def tasks(*flags):
        assert run("lers", "inputs/paper.csv", *PAPER, *flags, "--timings", tmp_path / "timings").records
        phases = [task["phase"] for task in json.loads((tmp_path / "timings").read_text())[-1]["tasks"]]
        return phases.count("map"), phases.count("reduce")

    (tmp_path / "conf").write_text("runners: {inline: {num_cores: 3}}")
    assert tasks("-D", "mapred.map.tasks=3") == tasks("-c", tmp_path / "conf") != tasks("--no-conf")
    assert tasks("--num-cores=3", "-D", "mapreduce.job.reduces=1") == (3, 1)


def test_mrjobs_private_names_are_in_one_place():
    def private_names(path):
        nodes = list(ast.walk(ast.parse(path.read_text())))
        names = {getattr(node, field, None) for node in nodes for field in ("attr", "name")}
        return {name for name in names if isinstance(name, str) and re.match(r"_[a-z]", name)}

    sources = [Path(mrjob.__path__[0], f"{name}.py") for name in ("job", "runner", "sim", "bin", "hadoop")]
    theirs = set().union(*map(private_names, sources))
    for path in Path("mr_jobs").rglob("*.py"):
        text = path.read_text()
        if path.name != "mrjob_private.py":
            assert not re.search(r"from mrjob\S* import .*\b_", text), path
            if re.search(r"^class .*\(.*(Runner|MRJob|Hooks|Command)", text, re.MULTILINE):
                assert not private_names(path) & theirs, path


def test_where_may_be_repeated_and_names_a_value_that_no_row_has(run):
    table = ["lers", "inputs/paper.csv", *PAPER]
    assert "Read 3 rows" in run(*table, "--where", "C=c1", "--where", "B=b1").err
    refused = run(*table, "--where", "C=c9")
    assert (refused.status, "c9" in refused.err) == (2, True)
