"""A model of a run's time, fitted to measured steps and projected to clusters that were not measured.

    seconds = start-up + jobs × launch + rows × (serial + repeated + work × slowest / cores + bytes / network)

`serial` is what the driver does besides reading, which on a cluster the tasks do. `repeated` is what
every mining task does to the whole table: the work that each further core adds. `slowest` is the time that
the steps take over the time they would if their tasks were perfectly even.
"""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from actionmine.flow.engine import usable_cores
from bench.harness import Timing

CORES_PER_NODE = 8
NODE_BYTES_PER_SECOND = 100e6
NODES = (4, 16, 64)
PROJECTED_ROWS = (10**7, 10**8, 10**9)


@dataclass
class Model:
    start_up: float
    read: float  # these five are per row
    serial: float
    repeated: float
    work: float
    shuffled_bytes: float
    slowest: float
    jobs: int  # on a large input
    launch: float | None  # of one YARN job

    def on_one_machine(self, rows: float, cores: int) -> float:
        return self.start_up + rows * (
            self.read + self.serial + self.repeated + self.work * self.slowest / cores
        )

    def on_cluster(self, rows: float, nodes: int) -> float:
        assert self.launch is not None
        parallel = (self.read + self.work) * self.slowest / (nodes * CORES_PER_NODE)
        network = self.shuffled_bytes / (nodes * NODE_BYTES_PER_SECOND)
        return (
            self.start_up
            + self.jobs * self.launch
            + rows * (self.serial + self.repeated + parallel + network)
        )


def shuffled_bytes(timing: Timing) -> int:
    return sum(
        task["bytes_read"] for step in timing.steps for task in step["tasks"] if task["phase"] == "reduce"
    )


def launched(timing: Timing) -> list[dict[str, Any]]:
    return [step for step in timing.steps if not step["in_driver"]]


def _work(steps: list[dict[str, Any]]) -> float:
    return sum(task["seconds"] for step in steps for task in step["tasks"])


def _fit(sizes: list[int], runs: list[dict[str, Timing]]) -> Model:
    def line(values: list[float]) -> tuple[float, float]:
        slope, start = np.polyfit(sizes, values, 1)
        return max(float(slope), 0), float(start)

    local = [run["local"] for run in runs]
    read, _ = line([sum(step["seconds"] for step in run.steps if not step["tasks"]) for run in local])
    serial, _ = line([run.seconds - sum(step["seconds"] for step in run.steps) for run in local])
    added = [_work(run["local"].steps[-1:]) - _work(run["inline"].steps[-1:]) for run in runs]
    repeated, _ = line([seconds / max(usable_cores() - 1, 1) for seconds in added])
    work = line([_work(run.steps) for run in local])[0] - repeated * usable_cores()
    shuffled, _ = line([shuffled_bytes(run) for run in local])
    _, start_up = line([run.seconds for run in local])
    jobs = launched(local[-1])
    slowest = max(1, usable_cores() * sum(step["seconds"] for step in jobs) / _work(jobs))
    hadoop = runs[0].get("Hadoop, 2 workers")
    launch = (hadoop.seconds - local[0].seconds) / len(launched(hadoop)) if hadoop else None
    steps = sum(1 for step in local[-1].steps if step["tasks"])
    return Model(start_up, read, serial, repeated, work, shuffled, slowest, steps, launch)


def project(sizes: list[int], runs: list[dict[str, Timing]]) -> dict[str, Any]:
    """Fit to all sizes but the largest, and check against that one."""
    model = _fit(sizes[:-1], runs[:-1])
    findings: dict[str, Any] = {
        "model": asdict(model),
        "check": {
            "rows": sizes[-1],
            "predicted": model.on_one_machine(sizes[-1], usable_cores()),
            "measured": runs[-1]["local"].seconds,
        },
    }
    if model.launch is not None:
        findings["projected_seconds"] = [
            {"rows": rows, "1 node, -r local": model.on_one_machine(rows, CORES_PER_NODE)}
            | {f"{nodes} nodes": model.on_cluster(rows, nodes) for nodes in NODES}
            for rows in PROJECTED_ROWS
        ]
        candidates = np.geomspace(1e4, 1e10, 121)
        pays = [
            rows
            for rows in candidates
            if model.on_cluster(rows, NODES[0]) < model.on_one_machine(rows, CORES_PER_NODE)
        ]
        findings["cluster_pays_from_rows"] = int(float(f"{pays[0]:.1g}")) if pays else None
    return findings
