"""`lers` on wide tables, the refusal of a hopeless search, and the first run's compiling."""

import sys
import tempfile
import time
from subprocess import run as run_command

from bench.harness import Bench
from bench.measuring import ROOT, measure

_WIDE = {
    "2,000 rows of 45 five-valued columns": (2000, 45, 5),
    "5,000 rows of 300 one-hot columns": (5000, 300, 0),
}
_CUSTOMERS = ("inputs/customers.csv", "--decision=churn")
_FIRST_RUNS = {
    "arogs --paper": ("mr_jobs.arogs", *_CUSTOMERS, "--from=yes", "--to=no", "--flexible=all", "--paper"),
    "lers": ("mr_jobs.lers", *_CUSTOMERS),
}


def run(bench: Bench) -> None:
    for case, shape in _WIDE.items():
        path = bench.generated("wide-{}-{}-{}.csv".format(*shape), "synthetic_tables", "write_wide", *shape)
        timing = bench.job(f"lers, {case}", "inline", "lers", path, "--decision", "outcome")
        bench.at_most(f"{timing.case}: seconds", timing.seconds, 10)
    start = time.perf_counter()
    line = [sys.executable, "-m", "mr_jobs.lers", path, "--decision=outcome", "--paper"]
    if "would" not in (said := run_command(line, cwd=ROOT, capture_output=True, text=True).stderr):
        raise RuntimeError(f"lers --paper was not refused ahead: {said}")
    bench.at_most(f"lers --paper, {case}: seconds to its refusal", time.perf_counter() - start, 10)
    for case, arguments in _FIRST_RUNS.items():
        with tempfile.TemporaryDirectory() as cache:
            for contender in ("first run", "second run"):
                timed = measure([sys.executable, "-m", *arguments], {"NUMBA_CACHE_DIR": cache})
                bench.record(
                    f"{case}, with no cache", contender, [timed.wall], [timed], timed.digest, timed.lines
                )
