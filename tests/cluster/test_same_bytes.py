"""`arogs` gives the same bytes on every runner, from every kind of input, and through failures."""

import contextlib
import csv
import gzip
import io
import random
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from hadoop.loopback import cluster

pytestmark = [pytest.mark.cluster, pytest.mark.usefixtures("hdfs")]

TWEETS = Path(__file__).parents[2] / "inputs" / "tweets.jsonl"
MINING = ["--decision=churn", "--from=yes", "--to=no", "--stable=region", "--format=jsonl"]
HEADER = ["region", "plan", "support", "months", "churn"]


def synthetic_rows():
    rng = random.Random(0)
    for _ in range(3000):
        plan, support = rng.choice(["monthly", 'two\nyears, "fixed"']), rng.choice(["café\tchat", "none"])
        risk = 0.1 + 0.5 * (plan == "monthly") + 0.3 * (support == "none")
        yield [rng.choice("NSEW"), plan, support, rng.randrange(70), "yes" if rng.random() < risk else "no"]


def as_csv(rows, line_end="\n"):
    text = io.StringIO()
    csv.writer(text, lineterminator=line_end, quoting=csv.QUOTE_NONNUMERIC).writerows([HEADER, *rows])
    return text.getvalue()


@pytest.fixture
def table(tmp_path):
    path = tmp_path / "table.csv"
    path.write_text(as_csv(synthetic_rows()))
    return path


@pytest.fixture
def messy_folder(tmp_path):
    """The same rows, in files that mrjob, Hadoop or Spark would each misread or skip if left to them."""
    rows, folder = list(synthetic_rows()), tmp_path / "messy"
    (folder / "inner").mkdir(parents=True)
    whole = as_csv(rows[:1000], "\r\n").encode("utf-8-sig")
    (folder / "a [1], b%20.csv.gz").write_bytes(gzip.compress(whole[:5000]) + gzip.compress(whole[5000:]))
    (folder / "ü_.csv").write_bytes(as_csv(rows[1000:2000], "\r").encode("cp1252"))
    (folder / "inner" / "c.csv").write_text(as_csv(rows[2000:]))
    (folder / "_SUCCESS").touch()
    (folder / ".hidden").write_text("not data")
    return folder


@pytest.fixture
def expected(run, table):
    inline = run("arogs", *MINING, table)
    assert len(inline.records) > 1
    return inline.out


def output(done):
    assert done.status == 0, done.err
    return done.out


@pytest.mark.parametrize("runner", ["local", "hadoop", "spark"])
def test_a_table_from_local_files(runner, run, expected, messy_folder, applications):
    tasks = ["--num-cores=3", "--jobconf=mapreduce.job.reduces=2"]
    assert output(run("arogs", "-r", runner, *tasks, *MINING, messy_folder)) == expected
    assert len(applications()) == (runner == "hadoop")


@pytest.mark.parametrize("runner", ["hadoop", "spark"])
def test_a_table_from_and_to_hdfs(runner, run, expected, messy_folder, hdfs, hdfs_folder):
    hdfs.fs("-mkdir", "-p", f"{hdfs_folder}/out")
    hdfs.upload(messy_folder, f"{hdfs_folder}/in")
    result = f"{hdfs_folder}/out/actionmine-arogs.jsonl"
    hdfs.upload(messy_folder / ".hidden", result)
    source = f"{hdfs_folder}/in" + "/*" * (runner == "spark")
    command = ["arogs", "-r", runner, "--num-cores=2", *MINING, source, "-o", f"{hdfs_folder}/out"]
    refused = run(*command)
    assert (refused.status, "--overwrite" in refused.err) == (2, True)
    assert output(run(*command, "--overwrite")) == b""
    assert [name for name, _ in hdfs.list(f"{hdfs_folder}/out")] == [result]
    with hdfs.open(result) as written:
        assert written.read() == expected


@pytest.mark.parametrize("runner", ["local", "spark"])  # Hadoop's turn is in test_separate_hosts.py
def test_tweets(runner, run, hdfs, hdfs_folder):
    inline = run("arogs", TWEETS)
    assert inline.records
    if runner == "spark":
        hdfs.upload(TWEETS, hdfs_folder)
    source = hdfs_folder if runner == "spark" else TWEETS
    assert output(run("arogs", "-r", runner, "--num-cores=2", source)) == inline.out


def test_a_bad_file_in_hdfs_is_named_in_our_own_words(run, table, hdfs, hdfs_folder, tmp_path):
    (tmp_path / "z.csv.gz").write_bytes(gzip.compress(table.read_bytes())[:-500])
    hdfs.upload(tmp_path, hdfs_folder)
    done = run("arogs", "-q", "-r", "hadoop", "--num-cores=1", *MINING, hdfs_folder)
    assert (done.status, done.out, done.err.count("\n")) == (2, b"", 1)
    assert f"{hdfs_folder}/z.csv.gz" in done.err


def cluster_processes():
    daemons = cluster.running()
    return {name: [daemon, *daemon.children(recursive=True)] for name, daemon in daemons.items()}


def wait_for_a_task(running):
    """The first Python process that a NodeManager starts, and that NodeManager with all its processes."""
    while not running.done():
        with contextlib.suppress(psutil.Error):
            for family in cluster_processes().values():
                for process in family:
                    if process.cmdline()[1:2] == ["task_start.py"]:
                        return process, family
        time.sleep(0.01)
    pytest.fail(f"No task was seen: {running.result().err}")


def test_a_killed_task_changes_nothing_and_all_listen_on_loopback(run, table, expected, listeners):
    def addresses():
        return listeners([process.pid for family in cluster_processes().values() for process in family])

    idle = addresses()
    with ThreadPoolExecutor() as pool:
        running = pool.submit(run, "arogs", "-r", "hadoop", "-v", "--num-cores=2", *MINING, table)
        wait_for_a_task(running)[0].kill()
        busy = set()
        while not running.done():
            busy |= addresses()
            time.sleep(0.5)
    assert "Status : FAILED" in running.result().err
    assert output(running.result()) == expected
    assert len(busy - idle) >= 3  # the application master's
    assert {address.rpartition(":")[0] for address in idle | busy} == {"127.0.0.1"}


def test_a_killed_node_manager_changes_nothing(run, table, expected):
    workers = max(2, sum(name.startswith("nodemanager") for name in cluster.running()))
    cluster.up(workers)
    try:
        with ThreadPoolExecutor() as pool:
            running = pool.submit(run, "arogs", "-r", "hadoop", "--num-cores=2", *MINING, table)
            for process in wait_for_a_task(running)[1]:
                with contextlib.suppress(psutil.NoSuchProcess):
                    process.kill()
        assert sum(name.startswith("nodemanager") for name in cluster.running()) == workers - 1
        assert output(running.result()) == expected
    finally:
        cluster.up(workers)


@pytest.fixture
def bare_python(tmp_path):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "bare"], check=True)
    python = tmp_path / "bare" / "bin" / "python"
    assert subprocess.run([python, "-c", "import numpy"], capture_output=True).returncode
    return python


def test_nodes_with_only_python(run, table, expected, bare_python, tmp_path):
    options = [f"--python-bin={bare_python}", "--num-cores=1", *MINING, table]
    refused = run("arogs", "-r", "hadoop", "--jobconf=mapreduce.map.maxattempts=2", *options)
    assert (refused.status, "actionmine pack" in refused.err) == (2, True)
    pack = tmp_path / "my packages.tar.gz"
    subprocess.run([sys.executable, "-m", "mr_jobs.pack", pack], check=True)
    try:
        assert output(run("arogs", "-r", "hadoop", "--archives", pack, *options)) == expected
        tweets = run("arogs", "-r", "spark", "--archives", pack, f"--python-bin={bare_python}", TWEETS)
        assert output(tweets) == run("arogs", TWEETS).out
    finally:
        pack.unlink()
