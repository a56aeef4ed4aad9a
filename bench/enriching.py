"""`enrich` on one core, beside the plain script."""

import gzip
import shutil
import sys
from pathlib import Path

from bench.harness import Bench
from bench.workloads import ONE_THREAD


def run(bench: Bench) -> None:
    count = 10_000 if bench.quick else 100_000
    inputs = {f"{count:,} synthetic tweets": bench.tweets(count)}
    if not bench.quick and (real := bench.public("emoticons.jsonl.gz")):
        inputs["10,000 real tweets"] = bench.generated("emoticons.jsonl", "enriching", "unpack", str(real))
    one_core = ["taskset", "--cpu-list", "0"] if shutil.which("taskset") else []
    for name, path in inputs.items():
        case, python = f"enrich, {name}", [*one_core, sys.executable]
        ours = bench.command(case, "inline", [*python, "-m", "mr_jobs.enrich", path], ONE_THREAD)
        peer = bench.command(case, "plain script", [*python, "bench/peers/plain_enrich.py", path], ONE_THREAD)
        bench.at_least(f"{case}: times faster on one core", peer.seconds / ours.seconds, 2)


def unpack(path: Path, archive: str, seed: int) -> None:
    path.write_bytes(gzip.decompress(Path(archive).read_bytes()))
