"""`--algorithm apriori` and `recommend`, beside the package action-rules."""

import json
import tempfile
from pathlib import Path

from bench.harness import Bench
from bench.measuring import measure
from bench.peers import action_rules_peer
from bench.peers.action_rules_peer import WORKLOADS
from bench.workloads import as_flags, peer_python, small_table

# By workload: how many times faster `mine` and the whole command should be.
_GOALS = {"telco-small": (2, 2), "telco-wide": (50, 10), "adult": (20, 15), "synthetic": (2, 2)}


def run(bench: Bench) -> None:
    peer = peer_python(bench, "action-rules", "action-rules==2.1.2")
    found = {
        name: path for name, job in WORKLOADS.items() if not bench.quick and (path := bench.public(job.file))
    }
    for name, path in (found or {"synthetic": small_table(bench)}).items():
        case, options = f"apriori, {name}", WORKLOADS[name].our_options()
        call = f"actionmine.mine({str(path)!r}, **{options!r})"
        mine = bench.call(case, "library, one core", "import actionmine", call, one_core=True)
        command = bench.job(case, "inline", "arogs", path, *as_flags(options))
        if not peer:
            continue
        fit = bench.call(
            case,
            "action-rules, fit, one core",
            "from bench.peers.action_rules_peer import fitted",
            f"fitted({str(path.parent)!r}, {name!r})",
            "len(result.get_rules().action_rules)",
            python=peer,
            one_core=True,
        )
        line = [peer, action_rules_peer.__file__, path.parent, name]
        with tempfile.TemporaryDirectory() as folder:  # like the command, the script writes its rules as JSON
            whole = bench.command(
                case, "action-rules, script", [*line, "--rules", Path(folder, "rules.json")]
            )
        whole.results = fit.results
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
