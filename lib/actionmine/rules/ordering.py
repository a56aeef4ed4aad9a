"""Which rules come first, and which add nothing."""

import numpy as np
import polars as pl

from actionmine.mining.subsets import has_better_subset
from actionmine.rules.batches import RuleBatch
from actionmine.rules.notation import NOTATION, spell
from actionmine.tables.layout import Layout


def best_first(rules: RuleBatch, layout: Layout, sort: str, top: int | None) -> RuleBatch:
    """By `sort`, then falling uplift, falling support and text. Only cost rises."""
    merit = (-pl.col(sort) if sort == "cost" else pl.col(sort)).cast(pl.Float64).fill_null(-np.inf)
    if top is not None and top < len(rules):  # spare the losers their spelling
        merits = rules.measures.select(merit).to_series().to_numpy()
        rules = rules[merits >= np.partition(merits, -top)[-top]]
    keys = [merit, "uplift", "support", spell(layout, NOTATION, rules.after, rules.before)]
    order = rules.measures.select(pl.arg_sort_by(keys, descending=[True, True, True, False]))
    return rules[order.to_series().to_numpy()[:top]]


def pruned(rules: RuleBatch, tiny: bool) -> RuleBatch:
    """Drop a rule when another has only some of its terms, and no less confidence or gain."""
    scores = rules.measures.select("confidence", "gain").to_numpy()
    return rules[~has_better_subset(rules.actions(), np.arange(len(rules)), scores, tiny=tiny)]
