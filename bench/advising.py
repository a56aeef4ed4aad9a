"""The default `arogs` beside the first release's raw rules, wide tables, and `plan` beside EconML."""

import json
import sys
from pathlib import Path

from bench.harness import CACHE, Bench
from bench.measuring import measure
from bench.workloads import (
    TABLE_CHANGE,
    TELCO_CHANGE,
    TELCO_STABLE,
    first_release,
    peer_python,
    small_table,
    table,
)

_WIDE = {"45 five-valued columns": (2000, 45, 5, False), "300 one-hot columns": (5000, 60, 5, True)}


def run(bench: Bench) -> None:
    _beside_raw_rules(bench)
    for case, shape in _WIDE.items():
        path = bench.generated(f"wide-{shape[0]}.csv", "planted_tables", "write_wide_table", *shape)
        timing = bench.job(
            case, "inline", "arogs", path, "--decision=outcome", "--from=bad", "--flexible=all"
        )
        bench.at_most(f"{case}: seconds", timing.seconds, 10)
    _beside_policy_trees(bench)


def _beside_raw_rules(bench: Bench) -> None:
    release, telco = first_release(bench), bench.public("telco.csv")
    rows = 50_000 if bench.quick else 1_000_000
    cases: dict[str, list[object]] = {f"{rows:,} rows": [table(bench, rows), *TABLE_CHANGE]}
    if telco:
        cases["telco"] = [telco, *TELCO_CHANGE, "--stable", TELCO_STABLE]
    else:
        cases["5,000 rows"] = [small_table(bench), *TABLE_CHANGE]
    for case, arguments in cases.items():
        ours = bench.job(f"advice, {case}", "inline", "arogs", *arguments)
        bench.job(f"plan, {case}", "inline", "plan", *arguments)
        if release:
            measure([release, "arogs", *arguments])  # compiles its kernels
            raw = bench.command(ours.case, "0.1.0", [release, "arogs", *arguments])
            bench.at_most(f"{ours.case}: time, over that of 0.1.0's raw rules", ours.seconds / raw.seconds, 2)


def _beside_policy_trees(bench: Bench) -> None:
    if not (peer := peer_python(bench, "econml", "econml")):
        return
    script = "from bench.advising import _compare; import sys; _compare(*sys.argv[1:])"
    run = measure([sys.executable, "-c", script, peer, 5000 if bench.quick else 20_000])
    figures = json.loads(run.last_line)
    for contender, whose in (("library", ""), ("DRPolicyTree", "its ")):
        converted = round(figures[f"{whose}converted"])
        bench.record(
            "plan, five planted tables", contender, [figures[f"{whose}seconds"]], [run], None, converted
        )
    bench.at_least(
        "plan: true value, over DRPolicyTree's", figures["converted"] / figures["its converted"], 1.5
    )
    bench.at_least("`plan`: times faster than DRPolicyTree", figures["its seconds"] / figures["seconds"], 5)


def _compare(peer: str, rows: str) -> None:
    """Prints sums over the planted worlds. Both sides are warm, and read the same file."""
    import time
    from collections import Counter

    import numpy as np

    import actionmine
    from bench.planted_tables import CONFOUNDERS, QUESTION, STABLE, World

    path, totals = CACHE / "inputs" / "planted.csv", Counter[str]()
    actionmine.plan(World("waves", 0, 1000).table, **QUESTION)
    for seed, shape in enumerate(CONFOUNDERS):
        world = World(shape, seed, int(rows))
        world.table.write_csv(path)
        start = time.perf_counter()
        plan = actionmine.plan(path, **QUESTION)
        seconds = time.perf_counter() - start
        tree = json.loads(
            measure(
                [peer, Path(__file__).parent / "peers" / "policy_tree.py", path, ",".join(STABLE)]
            ).last_line
        )
        policy = np.load(path.with_suffix(".npy"))
        totals.update(
            {
                "seconds": seconds,
                "its seconds": tree["seconds"],
                "converted": world.converted(plan),
                "its converted": world.effects({tree["column"]: policy}).sum(),
            }
        )
    print(json.dumps(totals))
