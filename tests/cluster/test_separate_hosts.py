"""The Compose file's cluster, on separate hosts. The tests share it, and the last one harms it."""

import contextlib
import os
import re
import shutil
import subprocess
import time

import psutil
import pytest
from hosts import ROOT, SERVICES, Network

pytestmark = pytest.mark.cluster

CHURN = ["--decision=churn", "--from=yes", "--to=no", "--flexible=all"]
AROGS = ["python", "-m", "mr_jobs.arogs"]
ADAS = "hdfs://namenode:8020/user/ada/private"


@pytest.fixture(scope="module")
def network(tmp_path_factory):
    if os.geteuid() or not all(map(shutil.which, ["ip", "bwrap", "setpriv"])):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs root, iproute2 and bubblewrap")
    hosts = Network(tmp_path_factory.mktemp("hosts"), ROOT / "inputs", workers=2)
    try:
        hosts.up()
        yield hosts
    finally:
        hosts.down()


@pytest.fixture(scope="module")
def adas_files(network):
    """Files that only a second user may read."""
    put = "hadoop fs -mkdir -p . && hadoop fs -D fs.permissions.umask-mode=077 -put /inputs private"
    network.client.run(["sh", "-c", put], user="ada")


def test_the_clients_own_command(network, run):
    assert network.client.run(SERVICES["client"]["command"]) == run("arogs", "inputs/tweets.jsonl").out
    listed = network.client.run(["hadoop", "fs", "-ls", "-R", "/user"]).decode()
    assert re.findall(r"^(\S+) .* (\S+)$", listed, re.MULTILINE) == [
        ("drwxr-xr-x", f"/user/hadoop{below}") for below in ("", "/tmp", "/tmp/mrjob")
    ]


@pytest.mark.usefixtures("adas_files")
def test_spark_on_yarn_by_the_sites_defaults(network, run):
    import pyspark

    conf = network.folder / "opt" / "spark-conf"
    conf.mkdir()
    jars = f"local:{pyspark.__path__[0]}/jars/*"
    (conf / "spark-defaults.conf").write_text(
        f"# ours\nspark.master  yarn\nspark.yarn.jars={jars}\nspark.ui.enabled false\n"
    )
    command = [*AROGS, "-r", "spark", "-v", "--num-cores=2", *CHURN, f"{ADAS}/customers.csv"]
    mined = network.client.run(command, user="ada", variables={"SPARK_CONF_DIR": "/opt/spark-conf"})
    assert mined == run("arogs", *CHURN, "inputs/customers.csv").out != b""
    listed = network.client.run(["yarn", "application", "-list", "-appStates", "ALL"]).decode()
    assert re.search(r"actionmine\s+SPARK\s+ada\s.*SUCCEEDED", listed), listed


def worker_with_a_task_and_no_master(network, driver):
    while driver.poll() is None:
        for worker in network.hosts["worker"]:
            with contextlib.suppress(psutil.Error):
                running = "\n".join(worker.command_lines())
                if "task_start.py --step-num=0 --mapper" in running and "MRAppMaster" not in running:
                    return worker
        time.sleep(0.1)
    pytest.fail("No task was seen.")


@pytest.mark.usefixtures("adas_files")
def test_a_second_user_from_hdfs_while_a_worker_is_cut_off(network, run, tmp_path):
    for number in range(3):  # more mappers than fit beside the master
        lines = (ROOT / "inputs/tweets.jsonl").read_bytes().splitlines(keepends=True)[number::3]
        (network.client.folder / "tmp" / f"{number}.jsonl").write_bytes(b"".join(lines))
    network.client.run(["sh", "-c", "hadoop fs -put /tmp/?.jsonl private"], user="ada")
    command = [
        *AROGS,
        "-r",
        "hadoop",
        "-v",
        "--num-cores=3",
        "-D",
        "mapreduce.job.reduces=1",
        f"{ADAS}/?.jsonl",
    ]
    with (tmp_path / "log").open("w") as log:
        driver = network.client.start(command, user="ada", stdout=subprocess.PIPE, stderr=log)
    worker = worker_with_a_task_and_no_master(network, driver)
    worker.cut_off()
    mined = driver.communicate(timeout=900)[0]
    log = (tmp_path / "log").read_text()
    assert (driver.returncode, mined) == (0, run("arogs", "inputs/tweets.jsonl").out), log[-3000:]
    assert re.search(r"(Killed|Failed) map tasks=", log)
    assert "beyond the" not in log  # no container passed its memory
    assert worker.daemon.poll() is None
