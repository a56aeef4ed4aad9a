"""`enrich` on one core, beside the plain script; and `arogs` on tweets, beside the first release."""

import gzip
import sys
from pathlib import Path

from bench.harness import ONE_CORE, Bench
from bench.workloads import ONE_THREAD, first_release


def run(bench: Bench) -> None:
    count = 10_000 if bench.quick else 100_000
    inputs = {f"{count:,} synthetic tweets": bench.tweets(count)}
    if not bench.quick and (real := bench.public("emoticons.jsonl.gz")):
        inputs["10,000 real tweets"] = bench.generated("emoticons.jsonl", "enriching", "unpack", str(real))
    for name, path in inputs.items():
        case, python = f"enrich, {name}", [*ONE_CORE, sys.executable]
        ours = bench.command(case, "inline", [*python, "-m", "mr_jobs.enrich", path], ONE_THREAD)
        peer = bench.command(case, "plain script", [*python, "bench/peers/plain_enrich.py", path], ONE_THREAD)
        bench.at_least(f"{case}: times faster on one core", peer.seconds / ours.seconds, 3)
    _beside_first_release(bench)


def _beside_first_release(bench: Bench) -> None:
    count = 10_000 if bench.quick else 1_000_000
    case, line = f"arogs, {count:,} synthetic tweets", [bench.tweets(count), "-r", "local"]
    ours = bench.job(case, "topics", "arogs", *line)
    if not (released := first_release(bench)):
        return
    before = bench.command(case, "0.1.0, verbs and keywords", [released, "arogs", *line])
    bench.at_most(f"{case}: time over the first release's", ours.seconds / before.seconds, 1.5)


def unpack(path: Path, archive: str, seed: int) -> None:
    path.write_bytes(gzip.decompress(Path(archive).read_bytes()))
