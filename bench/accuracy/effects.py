"""How near the first ten rules' effects come to a planted truth, under confounding that is not linear.

python -m bench.accuracy.effects [SEEDS]
"""

import sys

import polars as pl

import actionmine
from bench.planted_tables import CONFOUNDERS, IDLE, QUESTION, World


def judged(world: World) -> pl.DataFrame:
    rows = []
    for rule in actionmine.mine(world.table, top=10, **QUESTION):
        reached, effects = world.applied(rule)
        truth, (low, high) = effects[reached].mean(), rule.effect_interval
        rows.append(
            {
                "shape": world.shape,
                "error": abs(rule.effect - truth),
                "raw gain's error": abs(rule.gain - truth),
                "covered": low <= truth <= high,
                "idle change": any(change.attribute in IDLE for change in rule.changes),
                "wrong reach": rule.reach != reached.sum(),
            }
        )
    return pl.DataFrame(rows)


if __name__ == "__main__":
    seeds = range(int(sys.argv[1]) if len(sys.argv) > 1 else 6)
    rules = pl.concat(judged(World(shape, seed)) for shape in CONFOUNDERS for seed in seeds)
    both = pl.concat([rules, rules.with_columns(shape=pl.lit("all"))])
    print(both.group_by("shape", maintain_order=True).agg(pl.all().mean().round(3), rules=pl.len()))
