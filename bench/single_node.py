"""The library on one core, beside pyfim and the textbook algorithms, which have nothing to warm up."""

import csv
import sys
from pathlib import Path

from bench.harness import Bench
from bench.workloads import TELCO_STABLE, peer_python, small_table

# By file: the decision, from and to; unused columns; stable ones; the support for certain rules.
_PUBLIC = {
    "adult.csv": (
        ("income", "<=50K", ">50K"),
        "age,fnlwgt,education-num,capital-gain,capital-loss,hours-per-week",
        "age_bin,sex,race,native-country,marital-status,relationship",
        2,
    ),
    "telco.csv": (("Churn", "Yes", "No"), "customerID,tenure,MonthlyCharges,TotalCharges", TELCO_STABLE, 10),
}
_SYNTHETIC = (("outcome", "lost", "kept"), "", "c0,c1,c2", 2)
# The longest rule and the certainty. With no limit on length, the textbook takes too long to wait for.
_TEXTBOOK_JOBS = {"adult": [(4, "0.8")], "telco": [(4, "0.8"), (6, "1")], "synthetic": [(4, "0.8")]}

# Only the call is timed, on transactions that are ready; ours is timed from the file.
_PYFIM_SETUP = """\
import csv, fim
with open({path!r}, newline="") as file:
    rows = list(csv.DictReader(file))
rows = [[f"{{name}}={{row[name]}}" for name in {columns!r} if row[name] not in ("", "?")] for row in rows]
"""
_PYFIM_CALL = (
    "fim.arules(rows, supp=-{support}, conf=100, mode='o', report='a', appear={{None: 'a', {head!r}: 'c'}})"
)


def run(bench: Bench) -> None:
    found = (
        {} if bench.quick else {path: job for name, job in _PUBLIC.items() if (path := bench.public(name))}
    )
    pyfim = peer_python(bench, "pyfim", "pyfim==6.28")
    for path, (change, ignore, stable, support) in (found or {small_table(bench): _SYNTHETIC}).items():
        with path.open(newline="") as file:
            columns = [name for name in next(csv.reader(file)) if name not in ignore.split(",")]
        common = {"decision": change[0], "target": change[2], "ignore": ignore, "paper": True}
        case = f"LERS, {path.stem}"
        call = f"actionmine.lers({str(path)!r}, min_support={support}, **{common!r})"
        ours = bench.call(case, "library", "import actionmine", call, one_core=True)
        if pyfim:
            setup = _PYFIM_SETUP.format(path=str(path), columns=columns)
            call = _PYFIM_CALL.format(support=support, head=f"{change[0]}={change[2]}")
            peer = bench.call(case, "pyfim", setup, call, warm_up="", python=pyfim, one_core=True)
            bench.at_least(f"{case}: times faster than pyfim's arules", peer.seconds / ours.seconds, 20)
        flexible = [name for name in columns if name != change[0] and name not in stable.split(",")]
        for max_length, certainty in _TEXTBOOK_JOBS[path.stem]:
            _beside_textbook(bench, path, change, stable.split(","), flexible, max_length, certainty)
    _start_up(bench)


def _beside_textbook(
    bench: Bench,
    path: Path,
    change: tuple[str, ...],
    stable: list[str],
    flexible: list[str],
    max_length: int,
    certainty: str,
) -> None:
    case = f"LERS and SARGS, {path.stem}, certainty {certainty}, up to {max_length} terms"
    options = dict(zip(("decision", "source", "target"), change, strict=True))
    options |= {"stable": stable, "flexible": flexible, "paper": True, "min_support": 10}
    options |= {"certainty": certainty, "max_length": max_length}
    measures = "sorted((rule.support, rule.confidence) for rule in result)"
    call = f"actionmine.mine({str(path)!r}, **{options!r})"
    ours = bench.call(
        case, "library", "import actionmine", call, f"[len(result), hash(tuple({measures}))]", one_core=True
    )
    setup = "from pathlib import Path; from bench.peers.textbook import sargs"
    call = f"sargs(Path({str(path)!r}), *{(change, stable, flexible, 10, certainty, '0.6', max_length)!r})"
    textbook = bench.call(
        case, "textbook", setup, call, "[len(result), hash(tuple(sorted(result)))]", warm_up="", one_core=True
    )
    bench.same_answers(ours, textbook)
    ours.results = textbook.results = ours.answer[0]
    bench.at_least(f"{case}: times faster than the textbook", textbook.seconds / ours.seconds, 50)


def _start_up(bench: Bench) -> None:
    case, flags = "The paper's example", "--paper --decision D --from d1 --to d2 --stable C --min-support 1"
    ours = bench.job(case, "inline", "arogs", "inputs/paper.csv", *flags.split())
    imports = bench.command(
        case, "import mrjob.job, pandas", [sys.executable, "-c", "import mrjob.job, pandas"]
    )
    bench.at_most(f"{case}: times the import of mrjob and pandas", ours.seconds / imports.seconds, 1.5)
