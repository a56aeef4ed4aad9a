"""`recommend` on a million distinct objects, beside a scikit-learn script that does the same job."""

import sys
import tempfile
from pathlib import Path

from bench.harness import Bench
from bench.measuring import measure
from bench.workloads import TABLE_CHANGE, table

_PEER = Path(__file__).parent / "peers" / "sklearn_advice.py"
_MINED_ROWS = 20_000


def run(bench: Bench) -> None:
    count = 50_000 if bench.quick else 1_000_000
    mined, objects, case = table(bench, _MINED_ROWS), table(bench, count), f"recommend, {count:,} objects"
    with tempfile.TemporaryDirectory() as folder:
        rules, model = Path(folder, "rules"), Path(folder, "model")
        measure([sys.executable, "-m", "mr_jobs.arogs", mined, *TABLE_CHANGE, "--save", rules])
        measure([sys.executable, _PEER, "fit", mined, rules, model])

        def seconds(contender: str, *flags: object) -> float:
            return bench.job(case, contender, "recommend", objects, "--rules", rules, *flags).seconds

        bench.at_most(f"{case}: seconds", seconds("JSON lines"), 10)
        bench.at_most(f"{case}, best first: seconds", seconds("best first", "--best-first"), 10)
        seconds("until 0.8", "--until", 0.8)
        ours = seconds("CSV", "--format", "csv")
        peer = bench.command(case, "scikit-learn script", [sys.executable, _PEER, "advise", objects, model])
        bench.at_least(f"{case}: times faster than the script", peer.seconds / ours, 2)
