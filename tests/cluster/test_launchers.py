"""The loopback launcher and the Docker files."""

import os
import re
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
import yaml

from hadoop import health
from hadoop.loopback import cluster, install

ROOT = Path(__file__).parents[2]
COMPOSE = yaml.safe_load((ROOT / "hadoop" / "compose.yaml").read_text())


def launch(action, home, **environment):
    command = [sys.executable, "-m", "hadoop.loopback.cluster", action]
    environment = os.environ | {"ACTIONMINE_HADOOP": str(home), "JAVA_HOME": ""} | environment
    return subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)


def test_missing_java_and_an_unusable_folder_are_named(tmp_path):
    for done, words in [
        (launch("up", tmp_path / "home", PATH=str(tmp_path)), "Java was not found"),
        (launch("up", tmp_path / "my home"), "ACTIONMINE_HADOOP"),
    ]:
        assert (done.returncode, words in done.stderr) == (2, True), done.stderr


def test_missing_maven_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(install.ClusterError, match="Maven was not found"):
        install.fetch_jars()


def test_down_ends_recorded_processes_and_their_children_but_no_stranger(tmp_path):
    def sleeper(folder, pid_file):
        process = subprocess.Popen(
            ["sh", "-c", "sleep 60 & echo; wait", f"{folder}/x"], cwd=folder, stdout=-1
        )
        process.stdout.readline()
        pid_file.parent.mkdir(parents=True, exist_ok=True)
        pid_file.write_text(str(process.pid))
        return [psutil.Process(process.pid), *psutil.Process(process.pid).children()]

    home = tmp_path.resolve() / "home"
    home.mkdir()
    daemon = sleeper(home, home / "pids" / "namenode")
    orphan = sleeper(home, home / "nodes/nodemanager-1/nm-local-dir/nmPrivate/app/container/container.pid")
    stranger = sleeper(tmp_path, home / "pids" / "datanode")  # it was given a dead daemon's id
    try:
        assert launch("down", home).returncode == 0
        assert [cluster.alive(process) for process in daemon + orphan + stranger] == [False] * 4 + [True] * 2
    finally:
        for process in filter(cluster.alive, daemon + orphan + stranger):
            process.kill()


def test_compose_publishes_to_loopback_only_and_checks_every_daemon():
    services = COMPOSE["services"]
    ports = [port for service in services.values() for port in service.get("ports", [])]
    assert {port.partition(":")[0] for port in ports} == {"127.0.0.1"}
    assert {name for name, service in services.items() if "healthcheck" not in service} == {"client"}
    assert not {"ports", "hostname", "container_name"} & services["worker"].keys()  # or it could not scale


def test_the_image_copies_what_exists_and_compose_runs_what_it_copies():
    copies = [line.split()[1:] for line in (ROOT / "hadoop/Dockerfile").open() if line.startswith("COPY")]
    allowed = re.findall(r"^!(.*)", (ROOT / ".dockerignore").read_text(), re.MULTILINE)
    in_image = set()
    for *sources, target in copies:
        for source in sources:
            assert (ROOT / source).exists()
            assert Path(source).parts[0] in allowed
            in_image.add(target + Path(source).name)
    assert set(re.findall(r"/opt/cluster/[\w.-]+", str(COMPOSE))) <= in_image


def test_both_clusters_fill_in_every_place():
    used = {
        name
        for path in ROOT.glob("hadoop/conf/*")
        for name in re.findall(r"\${(place\..*?)}", path.read_text())
    }
    for place in ROOT.glob("hadoop/*/place.xml"):
        assert set(re.findall(r"<name>(.*?)<", place.read_text())) == used


@pytest.mark.cluster
@pytest.mark.skipif(sys.platform != "linux", reason="needs a second loopback address")
@pytest.mark.usefixtures("hdfs")
def test_dockers_scripts_work_on_the_loopback_jars(tmp_path):
    for service in COMPOSE["services"].values():
        if check := service.get("healthcheck"):
            _, _, _, kind, _, *nodes = check["test"]
            subprocess.run([sys.executable, health.__file__, kind, cluster.HOST, *nodes], check=True)
    host = "127.0.0.2"
    (tmp_path / "hdfs").write_text(f'#!/bin/sh\nexec {cluster.HADOOP} "$@"\n')
    (tmp_path / "hdfs").chmod(0o755)
    place = f"-Dplace.data={tmp_path} -Dplace.namenode={host} -Dplace.bind={host} -Djava.io.tmpdir={tmp_path}"
    environment = {"PATH": f"{tmp_path}:{os.defpath}", "HADOOP_OPTS": place}
    identities = set()
    for _ in range(2):  # the second start must not format again
        assert not health.hdfs_ready(host, 0)
        namenode = subprocess.Popen(ROOT / "hadoop/docker/start-namenode", env=environment)
        try:
            while not health.hdfs_ready(host, 0):
                assert namenode.poll() is None
                time.sleep(0.3)
            assert not health.hdfs_ready(host, 1)
            identities |= set(re.findall("clusterID=.*", (tmp_path / "dfs/name/current/VERSION").read_text()))
        finally:
            namenode.terminate()
            namenode.wait()
    assert len(identities) == 1
