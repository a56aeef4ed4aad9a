"""Seeded synthetic tables, and ways to hand them to the product."""

import csv
import json
import random

import polars as pl

from actionmine.flow import Engine
from actionmine.io.intake import open_intake
from actionmine.pipelines.arogs import action_rules
from actionmine.pipelines.questions import ActionOptions

WANTED_CHANGE = {"decision": "D", "source": "d0", "target": "d1"}
CHANGE_FLAGS = ["--decision", "D", "--from", "d0", "--to", "d1"]


def random_rows(seed, count, attributes="ABCEF", classes=3, values=3, gaps=0.1, signal=0.6):
    """The class leans on A and B. The first rows see to it that each class and column occurs."""
    rng = random.Random(seed)
    rows = []
    for number in range(count):
        codes = {name: int(values * rng.random() ** 1.5) for name in attributes}
        leaning = (
            (codes["A"] + (codes["B"] > 0)) % classes if rng.random() < signal else rng.randrange(classes)
        )
        row = {name: None if number and rng.random() < gaps else f"v{code}" for name, code in codes.items()}
        rows.append(row | {"D": f"d{number if number < classes else leaning}"})
    return rows


def as_frame(rows):
    return pl.DataFrame(rows, schema=dict.fromkeys(rows[0], pl.String))


def write_csv(path, rows):
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return path


def records_of(rules):
    return [json.loads(line) for line in b"".join(rules.as_result().chunks("jsonl")).splitlines()]


def mine_in_shares(frame, shares, **options):
    parsed = ActionOptions.from_keywords(WANTED_CHANGE | options)
    with Engine(shares) as engine:
        return records_of(action_rules(engine, open_intake(frame, parsed.read, engine), parsed)[0])
