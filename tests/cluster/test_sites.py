"""Clusters that are set up unlike ours: other logging, users, file systems, limits and Spark defaults."""

import shlex
import shutil
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from probes import Fail, Greedy, WhoRuns, shares

from actionmine.base.errors import ClusterError, UserError
from hadoop.loopback import cluster
from mr_jobs.runners.containers import Containers
from mr_jobs.runners.hadoop_runner import CLIENT_LOGGING
from mr_jobs.runners.run_folder import RunFolder

CHURN = ["--decision=churn", "--from=yes", "--to=no", "--flexible=all"]
CUSTOMERS = Path("inputs/customers.csv").absolute()
TEXTS = Path("inputs/labelled.csv")
KILLED = "Container [pid=1] is running 1024B beyond the 'PHYSICAL' memory limit."
REFUSED = "The required MAP capability is more than ... maxContainerCapability:<memory:{}, vCores:4>"


def asked(containers, task_bytes=0):
    return containers.settings(task_bytes)["mapreduce.map.memory.mb"]


def test_containers_follow_the_data_then_kills_then_the_clusters_limit():
    containers = Containers({})
    assert (asked(containers, 200 << 20), asked(containers)) == (3584, 2048)
    assert not containers.resized("ZeroDivisionError")
    assert (containers.resized(KILLED), asked(containers)) == (True, 4096)
    assert (containers.resized(REFUSED.format(3000)), asked(containers)) == (True, 3000)
    with pytest.raises(UserError, match="largest container, 3000 MB"):
        containers.resized(KILLED)


def test_a_users_container_size_is_kept_and_its_heap_fits():
    containers = Containers({"mapreduce.map.memory.mb": "1024"})
    assert asked(containers, 1 << 30) == "1024"
    assert containers.settings(0)["mapreduce.map.java.opts"].startswith("-Xmx384m")
    with pytest.raises(UserError, match="too small"):
        containers.resized(KILLED)


@pytest.mark.parametrize("runner", ["hadoop", "spark"])
def test_a_bare_path_gets_a_hint(runner, run):
    pytest.importorskip("pyspark")
    done = run("arogs", f"--runner={runner}", "--num-cores=1", "--hadoop-bin=true", *CHURN, "/d/car.csv")
    assert (done.status, "write hdfs:///d/car.csv" in done.err) == (2, True), done.err


@pytest.fixture
def spark_arguments(make_job, tmp_path, monkeypatch):
    """What Spark would be started with, at a site with these defaults."""
    pytest.importorskip("pyspark")
    from mr_jobs.runners.spark_settings import SparkSettings

    monkeypatch.setenv("SPARK_CONF_DIR", str(tmp_path))
    monkeypatch.setenv("HADOOP_CONF_DIR", str(tmp_path))
    monkeypatch.delenv("MASTER", raising=False)

    def arguments(defaults, *flags, file_systems=()):
        (tmp_path / "spark-defaults.conf").write_text(defaults)
        settings = SparkSettings(make_job("arogs", "-r", "spark", *flags).make_runner().options)
        return shlex.split(settings.environment(list(file_systems))["PYSPARK_SUBMIT_ARGS"])

    return arguments


@pytest.mark.parametrize(
    ("defaults", "flags", "master"),
    [
        ("# spark.master yarn", [], "local[*,4]"),
        ("spark.master   yarn ", [], "yarn"),
        ("spark.master=spark://a:1", [], "spark://a:1"),
        ("spark.master local", ["-D", "spark.master=yarn"], "yarn"),
        ("", ["--spark-args=--master yarn"], "yarn"),
        ("", ["--spark-args=--conf spark.master=yarn"], "yarn"),
        ("spark.master yarn", ["--spark-master=local[2]", "-D", "spark.master=yarn"], "local[2]"),
    ],
)
def test_sparks_master_is_the_users_then_the_sites(defaults, flags, master, spark_arguments):
    arguments = spark_arguments(defaults, *flags)
    assert arguments[:2] == ["--master", master]
    assert ("spark.driver.bindAddress=127.0.0.1" in arguments) == master.startswith("local")


def test_our_spark_defaults_give_way_and_tokens_are_fetched(spark_arguments):
    assert "spark.driver.memory=2g" in spark_arguments("")
    assert "spark.driver.memory=2g" not in spark_arguments("spark.driver.memory 9g")
    tokens = "spark.kerberos.access.hadoopFileSystems"
    assert f"{tokens}=hdfs://a,hdfs://b" in spark_arguments(f"{tokens} hdfs://a", file_systems=["hdfs://b"])


@pytest.mark.cluster
def test_spark_on_yarn_with_no_cluster_to_be_found(run, monkeypatch):
    for name in ("HADOOP_CONF_DIR", "YARN_CONF_DIR"):
        monkeypatch.delenv(name, raising=False)
    done = run(
        "arogs", "-r", "spark", "--spark-master=yarn", "--hadoop-bin=true", "-q", "inputs/tweets.jsonl"
    )
    assert (done.status, done.err.count("\n"), "Set HADOOP_CONF_DIR" in done.err) == (2, 1, True), done.err


@pytest.mark.cluster
@pytest.mark.usefixtures("hdfs")
def test_spark_on_yarn_runs_as_the_user_and_on_loopback(engine_for, applications, listeners, monkeypatch):
    monkeypatch.delenv("HADOOP_CONF_DIR", raising=False)
    monkeypatch.setenv("HADOOP_USER_NAME", "ada")
    with engine_for("spark", "-D", "spark.master=yarn", "-D", "spark.executor.instances=1") as engine:
        assert list(engine.run(WhoRuns(), shares(engine, 1)).values("user")) == ["ada"]
        roots = [psutil.Process(), *cluster.running().values()]
        addresses = listeners([process.pid for root in roots for process in (root, *root.children(True))])
    assert all("127.0.0.1" in address for address in addresses), addresses
    assert [(app["applicationType"], app["user"]) for app in applications()] == [("SPARK", "ada")]


@pytest.mark.cluster
def test_quiet_logs_compression_another_user_and_a_thinned_cache(
    run, hdfs, hdfs_folder, tmp_path, monkeypatch
):
    hdfs.upload(TEXTS, hdfs_folder)
    for cached in (cluster.HOME / "task-cache").glob("*/actionmine/flow/*.py"):
        cached.unlink()
    (tmp_path / "quiet.properties").write_text(CLIENT_LOGGING.replace("INFO", "WARN"))
    monkeypatch.setenv("HADOOP_OPTS", f"-Dlog4j.configuration={(tmp_path / 'quiet.properties').as_uri()}")
    monkeypatch.setenv("HADOOP_USER_NAME", "bo")  # not the login name, and with no home yet
    url = hdfs_folder.replace("hdfs://", "hdfs://localhost:8020")  # not the default name service's spelling
    old_names = ["-D", "mapred.output.compress=true", "-D", "mapred.reduce.tasks=0"]
    done = run("features", "-r", "hadoop", "-v", "--num-cores=1", *old_names, url)
    monkeypatch.delenv("HADOOP_USER_NAME")
    assert (done.status, done.out) == (0, run("features", TEXTS).out), done.err[-3000:]
    assert "Running job" in done.err
    assert "mapreduce.job.hdfs-servers=${fs.defaultFS},hdfs://localhost:8020" in done.err
    assert "hdfs://127.0.0.1:8020/user/bo/tmp/mrjob/actionmine." in done.err


@pytest.mark.cluster
def test_only_the_runs_own_folder_is_private(hdfs, hdfs_folder, tmp_path):
    folder = RunFolder(hdfs, f"{hdfs_folder.removeprefix('hdfs://')}/a b/é", tmp_path)
    (tmp_path / "file").touch()
    folder.put(tmp_path / "file", "file")
    modes = [line.split()[0] for line in hdfs.fs("-ls", "-R", hdfs_folder).splitlines()]
    assert modes == ["drwxr-xr-x", "drwxr-xr-x", "drwx------", "-rw-------"]


@pytest.mark.cluster
def test_a_default_file_system_that_is_not_hdfs(run, tmp_path, monkeypatch):
    """Hadoop with no settings at all: files on the local disk, and jobs in the client's JVM."""
    home = tmp_path / "hadoop"
    (home / "conf").mkdir(parents=True)
    (home / "conf" / "core-site.xml").write_text("<configuration/>")
    shutil.copytree(cluster.HOME / "bin", home / "bin")
    for name in ("java", "jars", "jvm.options"):
        (home / name).symlink_to(cluster.HOME / name)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HADOOP_OPTS", f"-Dhadoop.tmp.dir={tmp_path}")
    streaming = next(home.glob("jars/hadoop-streaming-*"))
    where = [
        f"--hadoop-bin={home}/bin/hadoop",
        f"--hadoop-streaming-jar={streaming}",
        f"--python-bin={sys.executable}",
    ]
    cache = f"--cmdenv=ACTIONMINE_CACHE={tmp_path}/cache"
    done = run("arogs", "-r", "hadoop", "--num-cores=1", *where, cache, *CHURN, CUSTOMERS)
    assert (done.status, done.out) == (0, run("arogs", *CHURN, CUSTOMERS).out), done.err
    assert not list((tmp_path / "tmp" / "mrjob").iterdir())


@pytest.mark.cluster
@pytest.mark.usefixtures("hdfs")
def test_a_task_that_yarn_kills_gets_more_memory_and_a_crash_is_in_yarn_logs(engine_for, applications):
    # Hadoop's client shows why an attempt failed only if another follows.
    with engine_for("hadoop", "--jobconf=mapreduce.map.maxattempts=2") as engine:
        assert list(engine.run(Greedy(2100), shares(engine, 1)).values("container")) == [4096]
        with pytest.raises(ClusterError, match="ZeroDivisionError: a fault") as failure:
            engine.run(Fail(by_user=False), shares(engine, 1))
    assert [app["finalStatus"] for app in applications()] == ["FAILED", "SUCCEEDED", "FAILED"]
    advised = str(failure.value).split("`")[-2].split()
    for _ in range(30):  # until the nodes have handed the logs in
        logs = subprocess.run([cluster.HOME / "bin" / advised[0], *advised[1:]], capture_output=True)
        if b"ZeroDivisionError: a fault" in logs.stdout:
            return
        time.sleep(1)
    pytest.fail(logs.stderr.decode())
