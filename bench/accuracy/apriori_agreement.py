"""Checks that `apriori --paper` gives the rules and measures of the PyPI package `action-rules`.

    python -m bench.accuracy.apriori_agreement TABLES [WORKLOAD...]

`bench/peers/action_rules_peer.py` says what TABLES holds, and how to install the package.
"""

import argparse
import json
import math
import subprocess
import sys
import tempfile
from pathlib import Path

import actionmine
from bench.peers import action_rules_peer
from bench.peers.action_rules_peer import WORKLOADS

PEER_PYTHON = Path(__file__).parents[2] / ".bench/action-rules/bin/python"
PEER_MEASURES = (
    *("support", "confidence", "uplift"),
    *(
        f"{measure} of {side} part"
        for side in ("undesired", "desired")
        for measure in ("support", "confidence")
    ),
)


def peer_rules(tables, name):
    """Pairs of a rule's (attribute, from, to) triples and its measures."""
    with tempfile.NamedTemporaryFile() as dump:
        line = [PEER_PYTHON, action_rules_peer.__file__, tables, name, "--rules", dump.name]
        subprocess.run(line, check=True, stdout=subprocess.DEVNULL)
        for rule in json.load(dump):
            kept = [(term["attribute"], term["value"], term["value"]) for term in rule["stable"]]
            changed = [(term["attribute"], term["undesired"], term["desired"]) for term in rule["flexible"]]
            yield frozenset(kept + changed), [rule[measure] for measure in PEER_MEASURES]


def our_rules(tables, name):
    for rule in actionmine.mine(tables / WORKLOADS[name].file, **WORKLOADS[name].our_options()):
        measures = [rule.support, rule.confidence, rule.uplift]
        for side in ("from", "to"):
            hits = rule.counts[f"{side}_hits"]
            measures += [hits, hits / rule.counts[f"{side}_matches"]]
        kept = [(attribute, value, value) for attribute, value in rule.stable.items()]
        yield frozenset([*kept, *map(tuple, rule.changes)]), measures


def compare(tables, name):
    our_list, their_list = list(our_rules(tables, name)), list(peer_rules(tables, name))
    ours, theirs = dict(our_list), dict(their_list)
    both = ours.keys() & theirs.keys()
    differing = sum(
        not all(math.isclose(a, b, abs_tol=1e-12) for a, b in zip(ours[rule], theirs[rule], strict=True))
        for rule in both
    )
    print(
        f"{name}: {len(our_list):,} rules here, {len(their_list):,} in action-rules, {len(both):,} in both; "
        f"the measures of {differing:,} differ.",
        flush=True,
    )
    return len(our_list) == len(their_list) == len(both) and not differing


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("tables", type=Path)
    parser.add_argument("workloads", nargs="*", default=list(WORKLOADS)[:3], help=", ".join(WORKLOADS))
    arguments = parser.parse_args()
    agreements = [compare(arguments.tables, name) for name in arguments.workloads]
    sys.exit(0 if all(agreements) else 1)


if __name__ == "__main__":
    main()
