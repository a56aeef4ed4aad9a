"""`--algorithm apriori` and `recommend`, beside the package action-rules."""

import json
import sys
import tempfile
from pathlib import Path

from bench.harness import Bench, Timing
from bench.measuring import measure
from bench.peers import action_rules_peer
from bench.peers.action_rules_peer import WORKLOADS
from bench.workloads import as_flags, peer_python, small_table

# By workload: how many times faster `mine` and the whole command should be.
_GOALS = {"telco-small": (1, 1), "telco-wide": (50, 10), "adult": (20, 10), "synthetic": (2, 2)}


def run(bench: Bench) -> None:
    peer = peer_python(bench, "action-rules", "action-rules==2.1.2")
    found = {
        name: path for name, job in WORKLOADS.items() if not bench.quick and (path := bench.public(job.file))
    }
    for name, path in (found or {"synthetic": small_table(bench)}).items():
        case, options = f"apriori, {name}", WORKLOADS[name].our_options()
        mine = bench.call(
            case, "library", "import actionmine", f"actionmine.mine({str(path)!r}, **{options!r})"
        )
        command = bench.job(case, "inline", "arogs", path, *as_flags(options))
        if not peer:
            continue
        line = [peer, action_rules_peer.__file__, path.parent, name]
        script = measure(line)
        figures = json.loads(script.last_line)
        fit = bench.record(
            case, "action-rules, fit", [figures["fit_seconds"]], [script], *[figures["rules"]] * 2
        )
        whole = bench.record(case, "action-rules, script", [script.wall], [script], *[figures["rules"]] * 2)
        bench.same_answers(mine, fit)
        bench.at_least(
            f"{case}: `mine`, times faster than its fit", fit.seconds / mine.seconds, _GOALS[name][0]
        )
        bench.at_least(f"{case}: the command, times faster", whole.seconds / command.seconds, _GOALS[name][1])
        if name == "adult":
            bench.at_most(f"{case}: peak memory, as a share of its", command.tree_bytes / whole.tree_bytes, 1)
        if name in ("telco-small", "synthetic"):
            ours, objects = _recommend(bench, name, path)
            theirs = json.loads(measure([*line, "--predict", 10]).last_line)["predict_seconds_per_object"]
            bench.at_least(f"{ours.case}: times faster per object", theirs / (ours.seconds / objects), 100)


def _recommend(bench: Bench, name: str, path: Path) -> tuple[Timing, int]:
    job, count = WORKLOADS[name], 50_000 if bench.quick else 1_000_000
    columns = f"{job.stable},{job.flexible}".split(",")
    objects = bench.generated(
        f"objects-{name}-{count}.csv", "synthetic_tables", "write_objects", count, str(path), columns
    )
    with tempfile.TemporaryDirectory() as folder:
        rules = Path(folder, "rules.json")
        measure([sys.executable, "-m", "mr_jobs.arogs", path, *as_flags(job.our_options()), "--save", rules])
        return bench.job(
            f"recommend, {count:,} objects", "inline", "recommend", "--rules", rules, objects
        ), count
