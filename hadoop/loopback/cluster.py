"""Start and stop Apache Hadoop on 127.0.0.1: `python -m hadoop.loopback.cluster up|down|with COMMAND`."""

import argparse
import contextlib
import fcntl
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import psutil

from hadoop import health
from hadoop.loopback import install
from hadoop.loopback.install import HADOOP, HOME, ClusterError

HOST = "127.0.0.1"
PIDS = HOME / "pids"
NODES = HOME / "nodes"
PORTS = {
    "namenode": (8020, health.NAMENODE_WEB_PORT),
    "resourcemanager": (8030, 8031, 8032, 8033, health.RESOURCEMANAGER_WEB_PORT),
}
START_SECONDS = 300


def running() -> dict[str, psutil.Process]:
    """The daemons by name. Process ids get reused, so each must still be running from our folder."""
    found = {path.name: our_process(path) for path in PIDS.glob("*")}
    return {name: process for name, process in found.items() if process}


def our_process(pid_file: Path) -> psutil.Process | None:
    with contextlib.suppress(psutil.Error, OSError, ValueError):
        process = psutil.Process(int(pid_file.read_text()))
        if Path(process.cwd()).is_relative_to(HOME) and f"{HOME}/" in " ".join(process.cmdline()):
            return process
    return None


def start(name: str) -> subprocess.Popen[bytes]:
    for port in PORTS.get(name, ()):
        try:
            socket.create_server((HOST, port)).close()
        except OSError:
            raise ClusterError(f"the {name} needs port {port}, which is in use: stop what has it") from None
    command, options = name.split("-")[0], f"-Xmx1g -Xms64m -Djava.io.tmpdir={NODES}"
    NODES.mkdir(exist_ok=True)
    if command == "nodemanager":
        options += f" -Dplace.data={NODES / name} -Dyarn.nodemanager.hostname=localhost"
    # Tasks see a plain system, as on a real node: not the caller's Python or settings.
    environment = {"PATH": os.defpath, "LANG": "C.UTF-8", "JAVA_HOME": str(HOME / "java")}
    with (HOME / "logs" / f"{name}.log").open("w") as log:
        daemon = subprocess.Popen(
            [HADOOP, command],
            cwd=HOME,
            env=environment | {"HADOOP_OPTS": options},
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
    PIDS.mkdir(exist_ok=True)
    (PIDS / name).write_text(str(daemon.pid))
    return daemon


def wait_until_healthy(workers: int, started: dict[str, subprocess.Popen[bytes]]) -> None:
    deadline = time.monotonic() + START_SECONDS
    while not (health.hdfs_ready(HOST, 1) and health.yarn_ready(HOST, workers)):
        for name, daemon in started.items():
            if daemon.poll() is not None:
                raise ClusterError(f"the {name} stopped: see {HOME / 'logs' / name}.log")
        if time.monotonic() > deadline:
            raise ClusterError(f"not healthy after {START_SECONDS} s: see the logs in {HOME / 'logs'}")
        time.sleep(0.3)


def up(workers: int) -> None:
    """Start whichever daemons are not running. The files in HDFS outlive them."""
    daemons = ["namenode", "datanode", "resourcemanager", *(f"nodemanager-{n + 1}" for n in range(workers))]
    if running().keys() - daemons:
        raise ClusterError(f"more than {workers} workers are running: run `make hadoop-down` first")
    fresh = not running()
    try:
        if fresh:
            install.install()
            if not (HOME / "data" / "dfs" / "name").exists():
                install.run(HADOOP, "namenode", "-format", "-nonInteractive")
        wait_until_healthy(workers, {name: start(name) for name in daemons if name not in running()})
        install.make_shared_folders()
        if not install.CLASS_ARCHIVE.exists():
            install.archive_classes()
    except BaseException:
        if fresh:
            down()
        raise
    print(f"Hadoop is up with {workers} worker(s): http://{HOST}:{health.RESOURCEMANAGER_WEB_PORT}")


def down() -> None:
    daemons = running()
    # NodeManagers go first, so that none starts a container behind our back. They record their
    # containers' ids, which finds even those of a NodeManager that died.
    end([process for name, process in daemons.items() if name.startswith("nodemanager")], signal.SIGKILL)
    containers = map(our_process, NODES.glob("*/nm-local-dir/nmPrivate*/*/*/*.pid"))
    end([process for process in containers if process], signal.SIGKILL)
    end(list(running().values()), signal.SIGTERM)
    for folder in (PIDS, NODES):
        shutil.rmtree(folder, ignore_errors=True)
    print("Hadoop is down")


def end(roots: list[psutil.Process], first_signal: signal.Signals) -> None:
    """End these processes and their descendants, and wait for it."""
    family = list(roots)
    for root in roots:
        with contextlib.suppress(psutil.NoSuchProcess):
            family += root.children(recursive=True)
    for sent in (first_signal, signal.SIGKILL):
        for process in family:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.send_signal(sent)
        deadline = time.monotonic() + 15
        while (family := list(filter(alive, family))) and time.monotonic() < deadline:
            time.sleep(0.05)


def alive(process: psutil.Process) -> bool:
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


@contextlib.contextmanager
def sole_owner() -> Iterator[None]:
    """Two starts at once would each record their own process ids over the other's."""
    HOME.mkdir(parents=True, exist_ok=True)
    with (HOME / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def run_with_cluster(command: list[str], workers: int) -> int:
    """Run a command, with the cluster up for as long as that takes unless it was up already."""
    with sole_owner():
        before = running()
        up(max([workers, *(int(name.partition("-")[2] or 0) for name in before)]))
    try:
        # The command must not reach any other cluster that the user's settings name.
        ours = {"HADOOP_HOME": str(HOME), "HADOOP_PREFIX": "", "MRJOB_CONF": os.devnull}
        return subprocess.call(command, env=os.environ | ours)
    finally:
        if not before:
            with sole_owner():
                down()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workers", type=int, default=1)
    parser.add_argument("action", choices=["up", "down", "with"])
    parser.add_argument("command", nargs=argparse.REMAINDER)
    options = parser.parse_args()
    if options.workers < 1:
        parser.error(f"WORKERS must be 1 or more, not {options.workers}")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        if options.action == "with":
            return run_with_cluster(options.command, options.workers)
        with sole_owner():
            up(options.workers) if options.action == "up" else down()
    except ClusterError as error:
        print(f"hadoop: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return 0


if __name__ == "__main__":
    sys.exit(main())
