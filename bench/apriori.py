"""`--algorithm apriori` and `recommend`, beside the package action-rules."""

import json
from pathlib import Path

from bench.harness import Bench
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
            _recommend(bench, name, path, line)


def _recommend(bench: Bench, name: str, path: Path, peer_line: list[object]) -> None:
    """The same distinct objects and the same rules, both warm. They are few, as the peer takes one a call."""
    job, count = WORKLOADS[name], 10 if bench.quick else 100
    columns, case = f"{job.stable},{job.flexible}".split(","), f"recommend, raw gains, {count} objects"
    objects = bench.generated(
        f"distinct-{name}-{count}.csv", "synthetic_tables", "write_objects", count, str(path), columns
    )
    setup = f"import actionmine, pandas\nrules = actionmine.mine({str(path)!r}, **{job.our_options()!r})\n"
    setup += f"objects = pandas.read_csv({str(objects)!r}, dtype=str)"
    ours = bench.call(
        case, "library", setup, "rules.recommend(objects, top=1000)", "result['row'].n_unique()"
    )
    run = measure([*peer_line, "--predict", objects])
    seconds = json.loads(run.last_line)["predict_seconds"]
    theirs = bench.record(case, "action-rules, predict", [seconds], [run], count, count)
    bench.at_least(f"{case}: times faster than its predict", theirs.seconds / ours.seconds, 2)
