import subprocess
import sys
import uuid
from pathlib import Path

import pytest

from actionmine.flow.engine import Progress
from hadoop import health
from hadoop.loopback import cluster
from mr_jobs.runners.hdfs import Hdfs

HERE = Path(__file__).parent
sys.path.insert(0, str(HERE))  # tasks unpickle the steps in `probes` by that name


@pytest.fixture
def hdfs(monkeypatch):
    """The loopback cluster, and no other. Each test must leave no temporary file in it."""
    if not cluster.running():
        pytest.fail("The loopback cluster is down. Use `make hadoop-test`.")
    monkeypatch.setenv("HADOOP_PREFIX", str(cluster.HOME))
    monkeypatch.setenv("MRJOB_CONF", "/dev/null")
    files = Hdfs([str(cluster.HADOOP)])
    before = files.list("tmp/mrjob")
    yield files
    assert files.list("tmp/mrjob") == before


@pytest.fixture
def hdfs_folder(hdfs):
    """A URL that is free to use."""
    url = f"hdfs:///test-{uuid.uuid4().hex}"
    yield url
    hdfs.remove(url)


@pytest.fixture
def applications():
    """Lists the YARN applications that began during the test."""

    def every():
        answer = health.ask(cluster.HOST, health.RESOURCEMANAGER_WEB_PORT, "ws/v1/cluster/apps")
        return {app["id"]: app for app in (answer["apps"] or {}).get("app", [])}

    before = every()
    return lambda: [app for name, app in sorted(every().items()) if name not in before]


@pytest.fixture
def probe_options(tmp_path):
    """Options with which tasks find `probes`. The local temporary folder must be left empty."""
    scratch = tmp_path / "temp, [odd] é"
    scratch.mkdir()
    yield ["--no-conf", f"--cmdenv=PYTHONPATH={HERE}", f"--local-tmp-dir={scratch}"]
    assert not list(scratch.iterdir())


@pytest.fixture
def engine_for(probe_options):
    from probes import Probe

    return lambda runner, *more: (
        Probe(["-r", runner, *probe_options, *more]).make_runner().make_engine(Progress())
    )


@pytest.fixture
def listeners():
    """The addresses on which some processes listen, by `ss`."""

    def addresses(pids):
        lines = subprocess.run(["ss", "-Hltunp"], capture_output=True, text=True, check=True).stdout
        return {line.split()[4] for line in lines.splitlines() if any(f"pid={pid}," in line for pid in pids)}

    return addresses
