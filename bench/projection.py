"""A model of a Hadoop run's time, fitted to measured ones and projected to clusters that were not measured.

    seconds = fixed + rows × (driver + work / cores + bytes / network)

`fixed` is start-up and the launch of the jobs. `driver` is what no further node can take over. `work` is
all that the tasks do, their own starts and the packing of their records included.
"""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from actionmine.flow.engine import usable_cores
from actionmine.tables.folding import MOST_ROWS
from bench.harness import Timing

CORES_PER_NODE = 8
NODE_BYTES_PER_SECOND = 100e6
NODES = (4, 16, 64)
PROJECTED_ROWS = [rows for rows in (10**7, 10**8, 10**9) if rows <= MOST_ROWS]


@dataclass
class Model:
    fixed: float
    driver: float  # these three are per row
    work: float
    moved_bytes: float

    def seconds(self, rows: float, cores: int, nodes: int = 0) -> float:
        """Without `nodes`, on one machine, where nothing crosses a network."""
        network = self.moved_bytes / (nodes * NODE_BYTES_PER_SECOND) if nodes else 0
        return self.fixed + rows * (self.driver + self.work / cores + network)


def shuffled_bytes(timing: Timing) -> int:
    return sum(
        task["bytes_read"] for step in timing.steps for task in step["tasks"] if task["phase"] == "reduce"
    )


def launched(timing: Timing) -> list[dict[str, Any]]:
    return [step for step in timing.steps if not step["in_driver"]]


def _fit(sizes: list[int], runs: list[Timing], local: list[Timing]) -> Model:
    """The driver's part is taken from the `local` runs: input that lies in HDFS needs no upload."""

    def line(values: list[float]) -> tuple[float, float]:
        slope, start = np.polyfit(sizes, values, 1)
        return max(float(slope), 0), float(start)

    per_row, fixed = line([run.seconds for run in runs])
    driver, _ = line([run.driver_cpu for run in local])
    moved, _ = line([shuffled_bytes(run) for run in runs])
    return Model(fixed, driver, max(per_row - driver, 0) * usable_cores(), moved)


def project(sizes: list[int], hadoop: list[Timing], local: list[Timing]) -> dict[str, Any]:
    """Fit to all sizes but the largest, and check against that one."""
    model, alone = (_fit(sizes[:-1], runs[:-1], local[:-1]) for runs in (hadoop, local))
    candidates = np.geomspace(1e4, MOST_ROWS, 121)
    pays = candidates[
        [
            model.seconds(n, NODES[0] * CORES_PER_NODE, NODES[0]) < alone.seconds(n, CORES_PER_NODE)
            for n in candidates
        ]
    ]
    return {
        "model": asdict(model),
        "check": {
            "rows": sizes[-1],
            "predicted": model.seconds(sizes[-1], usable_cores()),
            "measured": hadoop[-1].seconds,
        },
        "projected_seconds": [
            {"rows": rows, "1 node, -r local": alone.seconds(rows, CORES_PER_NODE)}
            | {f"{nodes} nodes": model.seconds(rows, nodes * CORES_PER_NODE, nodes) for nodes in NODES}
            for rows in PROJECTED_ROWS
        ],
        "cluster_pays_from_rows": int(float(f"{pays[0]:.1g}")) if len(pays) else None,
    }
