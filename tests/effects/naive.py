"""Whom a rule reaches, straight from the definition; and a table in which some values never go together."""

import itertools
from collections import Counter

import numpy as np
import polars as pl


def services(seed, rows=5000):
    """Only the connected have add-ons, there is no fibre in the hills, and firms never pay by cash."""
    rng = np.random.default_rng(seed)
    area, kind = rng.choice(["town", "coast", "hills"], rows), rng.choice(["home", "firm"], rows)
    line = rng.choice(["none", "copper", "fibre"], rows)
    line[(area == "hills") & (line == "fibre")] = "copper"
    columns = {"area": area, "kind": kind, "line": line}
    for name in ("guard", "backup"):
        columns[name] = np.where(line == "none", "no line", rng.choice(["off", "on"], rows))
    columns["pay"] = np.where(
        kind == "firm", rng.choice(["card", "debit"], rows), rng.choice(["card", "cash", "debit"], rows)
    )
    chances = (
        0.15
        + 0.2 * (line == "fibre")
        + 0.15 * (columns["guard"] == "on")
        + 0.3 * (line == "none")
        + 0.2 * (columns["pay"] == "cash")
    )
    table = pl.DataFrame(columns | {"y": np.where(rng.random(rows) < chances, "yes", "no")})
    return table.with_columns(pl.when(pl.Series(rng.random(rows) > 0.02)).then("pay"))


def never_together(table):
    rows = [{term for term in row.items() if term[1] is not None} for row in table.rows(named=True)]
    sizes = Counter(term for row in rows for term in row)
    return [
        {first, second}
        for first, second in itertools.combinations(sizes, 2)
        if first[0] != second[0]
        and sizes[first] * sizes[second] >= 20 * len(rows)
        and not any({first, second} <= row for row in rows)
    ]


def reached(rule, row, never):
    needed = rule.stable | {change.attribute: change.source for change in rule.changes if change.source}
    changed = row | {change.attribute: change.target for change in rule.changes}
    return (
        needed.items() <= row.items()
        and changed != row
        and not any(pair <= changed.items() for pair in never)
    )
