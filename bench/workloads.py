"""The inputs and peers that several suites share."""

import subprocess
import sys
from pathlib import Path

from bench.harness import CACHE, Bench

TABLE_CHANGE = ("--decision", "outcome", "--from", "lost", "--to", "kept", "--stable", "c0,c1,c2")
TABLE_VALUES = [2, 3, 4, 4, 5, 6, 8, 10, 12, 20]
TELCO_CHANGE = ("--decision", "Churn", "--from", "Yes", "--to", "No")
TELCO_STABLE = "gender,SeniorCitizen,Partner,Dependents"
CAR_CHANGE = ("--decision", "class", "--from", "unacc", "--to", "acc", "--stable", "doors,persons")
ONE_THREAD = dict.fromkeys(["POLARS_MAX_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"], "1")


def table(bench: Bench, rows: int) -> Path:
    """Ten text columns and two of amounts. Even ten million of its rows are nearly all distinct."""
    return bench.generated(f"table-{rows}.csv", "synthetic_tables", "write_table", rows, TABLE_VALUES, 2)


def small_table(bench: Bench) -> Path:
    """Stands in for the public tables."""
    values = [2, 2, 3, 3, 3, 3, 3, 4, 4, 4]
    return bench.generated("synthetic.csv", "synthetic_tables", "write_table", 5000, values, 0)


def peer_python(bench: Bench, name: str, requirement: str) -> Path | None:
    """A peer's own environment, installed on first use if --install-peers allows it."""
    python = CACHE / name / "bin" / "python"
    is_installed = python.exists() and not subprocess.call([python, "-m", "pip", "show", "-q", name])
    if not is_installed and bench.install_peers:
        subprocess.run([sys.executable, "-m", "venv", CACHE / name], check=True)
        is_installed = not subprocess.call([python, "-m", "pip", "install", "-q", requirement])
    if not is_installed:
        remedy = "see pip's message above" if bench.install_peers else "add --install-peers to install it"
        bench.skip(name, f"{requirement.rpartition('/')[2]} is not in .bench/{name}; {remedy}")
    return python if is_installed else None


def first_release(bench: Bench) -> Path | None:
    """The `actionmine` command of release 0.1.0, whose times later ones are held to."""
    python = peer_python(bench, "actionmine", f"git+{CACHE.parent.as_uri()}@8b7e211")
    return python and python.with_name("actionmine")


def as_flags(options: dict[str, object]) -> list[str]:
    """Keywords of the Python API, as a command takes them."""
    flags = []
    for name, value in options.items():
        flags.append("--" + {"source": "from", "target": "to"}.get(name, name.replace("_", "-")))
        flags += [] if value is True else [str(value)]
    return flags
