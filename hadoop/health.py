"""Health checks for both clusters: `python3 health.py hdfs|yarn HOST [NODES]` exits 0 when ready."""

import json
import sys
import urllib.request
from typing import Any

NAMENODE_WEB_PORT = 9870
RESOURCEMANAGER_WEB_PORT = 8088


def ask(host: str, port: int, path: str) -> Any:
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with direct.open(f"http://{host}:{port}/{path}", timeout=10) as answer:
        return json.load(answer)


def hdfs_ready(host: str, nodes: int) -> bool:
    """The NameNode has `nodes` DataNodes and, unless that is 0, takes writes."""
    try:
        state = ask(host, NAMENODE_WEB_PORT, "jmx?qry=Hadoop:service=NameNode,name=FSNamesystemState")
        bean = state["beans"][0]
    except (OSError, ValueError, LookupError):
        return False
    return nodes == 0 or (bean["NumLiveDataNodes"] >= nodes and bean["FSState"] == "Operational")


def yarn_ready(host: str, nodes: int) -> bool:
    """The ResourceManager has `nodes` NodeManagers."""
    try:
        metrics = ask(host, RESOURCEMANAGER_WEB_PORT, "ws/v1/cluster/metrics")
    except (OSError, ValueError):
        return False
    return metrics["clusterMetrics"]["activeNodes"] >= nodes


if __name__ == "__main__":
    ready = {"hdfs": hdfs_ready, "yarn": yarn_ready}[sys.argv[1]]
    sys.exit(not ready(sys.argv[2], int(sys.argv[3]) if sys.argv[3:] else 0))
