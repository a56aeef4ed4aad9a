"""Tables larger than any one task. It takes hours and some 30 GB of disk, so it runs only when named."""

import importlib.util
import json
import shutil
import sys

from bench.engines import on_clusters
from bench.harness import GIGABYTE, Bench, Timing
from bench.measuring import measure
from bench.projection import project
from bench.workloads import TABLE_CHANGE, TABLE_VALUES, table

_HADOOP = "Hadoop, 2 workers"
_LERS = ("--decision", "outcome", "--to", "kept")
_SUPPORT = "0.001"
_POLARS_PASS = "import polars as pl; pl.scan_csv({!r}).select(pl.all().n_unique()).collect()"


def run(bench: Bench) -> None:
    sizes = [5_000, 15_000, 50_000] if bench.quick else [10_000_000, 30_000_000, 100_000_000]
    tweets = 2_000 if bench.quick else 5_000_000
    by_command = {
        command: [(f"{command}, {rows:,} rows", command, [table(bench, rows), *flags]) for rows in sizes]
        for command, flags in {"arogs": TABLE_CHANGE, "lers": _LERS}.items()
    }
    of_tweets = (f"arogs, {tweets:,} tweets", "arogs", [bench.tweets(tweets)])
    cases = [*by_command["arogs"], *by_command["lers"], of_tweets]
    times = {
        case: {"local": bench.job(case, "local", command, "-r", "local", *given)}
        for case, command, given in cases
    }
    on_clusters_too = [*by_command["arogs"], by_command["lers"][-1], of_tweets]
    for case, timing in on_clusters(bench, [] if bench.quick else on_clusters_too, workers=(2,)):
        times[case][timing.contender] = timing
    for by_engine in times.values():
        bench.same_answers(*by_engine.values())
        _beside_local(bench, by_engine)
    line = [sys.executable, "-c", _POLARS_PASS.format(str(table(bench, sizes[0])))]
    one_pass = bench.command(f"{sizes[0]:,} rows", "one pass of Polars", line)
    for own in by_command.values():
        _judge_growth(bench, times[own[0][0]]["local"], times[own[-1][0]], one_pass)
    runs = [times[case] for case, _, _ in by_command["arogs"]]
    if _HADOOP in runs[0]:
        found = project(sizes, [each[_HADOOP] for each in runs], [each["local"] for each in runs])
        bench.findings["table"] = found
        error = abs(found["check"]["predicted"] / found["check"]["measured"] - 1)
        bench.at_most("The projection's error on a Hadoop run that it was not fitted to", error, 0.25)
    _beside_fp_growth(bench)


def _beside_local(bench: Bench, by_engine: dict[str, Timing]) -> None:
    local = by_engine["local"]
    for engine, most in {_HADOOP: 2, "Spark": 1.5}.items():
        if engine in by_engine:
            bench.at_most(
                f"{local.case}: {engine}, times -r local", by_engine[engine].seconds / local.seconds, most
            )


def _judge_growth(bench: Bench, tenth: Timing, whole: dict[str, Timing], one_pass: Timing) -> None:
    local = whole["local"]
    bench.at_most(f"{tenth.case}: times one pass of Polars", tenth.seconds / one_pass.seconds, 4)
    for engine in [name for name in ("local", _HADOOP) if name in whole]:
        bench.at_most(
            f"{local.case}, {engine}: largest process, GB", whole[engine].process_bytes / GIGABYTE, 1
        )
    bench.at_most(
        f"{local.case}: largest process, times a tenth's", local.process_bytes / tenth.process_bytes, 1.3
    )
    # What tasks repeat is their imports and kernels. The workers of -r local load those once.
    start = measure(
        [sys.executable, "-m", "mr_jobs.lers", "-r", "local", "inputs/customers.csv", "--decision=churn"]
    )
    undivided = (local.driver_cpu + start.cpu) / local.cpu
    bench.at_most(f"{local.case}: share of the CPU time that more cores cannot divide", undivided, 0.05)


def _beside_fp_growth(bench: Bench) -> None:
    if not (shutil.which("java") and importlib.util.find_spec("pyspark")):
        bench.skip(
            "FPGrowth",
            "it needs Java and pyspark: apt install default-jdk-headless, pip install -e '.[spark]'",
        )
        return
    rows = 20_000 if bench.quick else 10_000_000
    path = bench.generated(f"categories-{rows}.csv", "synthetic_tables", "write_table", rows, TABLE_VALUES, 0)
    case, flags = (
        f"{rows:,} rows of categories, support {_SUPPORT}",
        ["--min-support", _SUPPORT, "--max-length", "none"],
    )
    ours = bench.job(case, "lers", "lers", "-r", "local", path, "--decision", "outcome", *flags)
    run = measure([sys.executable, "-m", "bench.peers.fp_growth", path, _SUPPORT])
    outcome = json.loads(run.last_line)
    peer = bench.record(case, "Spark MLlib's FPGrowth", [outcome["seconds"]], [run], None, outcome["sets"])
    bench.at_least(f"{case}: lers, times faster than FPGrowth", peer.seconds / ours.seconds, 10)
