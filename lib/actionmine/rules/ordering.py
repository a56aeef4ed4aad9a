"""Which rules come first, and which add nothing."""

import numpy as np
import polars as pl

from actionmine.rules.batches import RuleBatch
from actionmine.rules.notation import NOTATION, spell
from actionmine.rules.subsets import has_better_subset
from actionmine.tables.layout import Layout

ESTIMATES = ("converted", "effect", "reach")
SORTS = (*ESTIMATES, "gain", "uplift", "confidence", "support", "cost", "profit", "profit_per_object")


def best_first(rules: RuleBatch, layout: Layout, sort: str, top: int | None) -> RuleBatch:
    """By `sort`, then falling uplift, falling support and text. Only cost rises."""
    merit = (-pl.col(sort) if sort == "cost" else pl.col(sort)).cast(pl.Float64).fill_null(-np.inf)
    if top is not None and top < len(rules):  # spare the losers their spelling
        merits = rules.measures.select(merit).to_series().to_numpy()
        rules = rules[merits >= np.partition(merits, -top)[-top]]
    keys = [merit, "uplift", "support", *_text_order(rules, layout)]
    order = rules.measures.select(pl.arg_sort_by(keys, descending=[True] * 3 + [False] * (len(keys) - 3)))
    return rules[order.to_series().to_numpy()[:top]]


def _text_order(rules: RuleBatch, layout: Layout) -> list[pl.Series]:
    """Numbers that sort as the rules' texts do. Each packs the ranks of several terms' texts."""
    actions, before, after = rules.actions()
    texts = spell(layout, NOTATION, after[:-1, None], before[:-1, None])
    ranks = np.append(texts.rank("dense").to_numpy(), 0).astype(np.uint64)  # a shorter rule comes first
    bits = max(1, len(texts).bit_length())
    keys = []
    for first in range(0, actions.shape[1], 64 // bits):
        key = np.zeros(len(rules), np.uint64)
        for place in actions.T[first : first + 64 // bits]:
            key = key << np.uint64(bits) | ranks[place]
        keys.append(pl.Series(key))
    return keys


def pruned(rules: RuleBatch, tiny: bool) -> RuleBatch:
    """Drop a rule when another has only some of its terms, and no less confidence or gain."""
    scores = rules.measures.select("confidence", "gain").to_numpy()
    return rules[~has_better_subset(rules.actions()[0], np.arange(len(rules)), scores, tiny=tiny)]
