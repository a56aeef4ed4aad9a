"""The figures that sum up a large set of action rules."""

from typing import Any

import numpy as np

from actionmine.report.figures import NEGATIVE, POSITIVE
from actionmine.report.page import Bar, Page
from actionmine.report.rule_words import Wording
from actionmine.rules.batches import RuleBatch

_BARS = 10
_MOST_DOTS = 1500


def add_recurring_changes(page: Page, words: Wording) -> None:
    batch = words.rules.batch
    changes = batch.before != batch.after
    before, after = batch.before[changes], batch.after[changes]
    counts = np.bincount(after)
    bars = []
    for target in np.argsort(-counts, kind="stable")[: min(_BARS, np.count_nonzero(counts))].tolist():
        sources = [words.value(term) or "any" for term in np.unique(before[after == target]).tolist()]
        source = " or ".join(sources) if len(sources) <= 2 else f"{len(sources):,} values"
        label = f"{words.name(target)}: {source} → {words.value(target) or 'none'}"
        bars.append(Bar(label, int(counts[target]), f"{counts[target]:,}"))
    page.bars(bars, f"How many rules change to each value: the commonest of {np.count_nonzero(counts):,}.")


def add_support_and_confidence(page: Page, batch: RuleBatch, first: int) -> None:
    support, confidence = batch.column("support"), batch.column("confidence")
    is_dense = len(batch) > _MOST_DOTS and np.ptp(support) > 0 and np.ptp(confidence) > 0
    caption = "Rules to the right rest on more rows, and those higher up part the classes more cleanly."
    with page.figure(caption + " Darker cells hold more rules." * bool(is_dense), height=3.3) as figure:
        axes = figure.subplots()
        if is_dense:
            cells: Any = {"gridsize": (24, 12), "bins": "log", "mincnt": 1, "vmin": 0.3, "linewidths": 0.2}
            axes.hexbin(support, confidence, xscale="log", **cells)
        else:
            dots = np.unique(np.column_stack([support, confidence]), axis=0)
            axes.plot(*dots[:: 1 + len(dots) // (_MOST_DOTS + 1)].T, "o", color=POSITIVE, alpha=0.45, mew=0)
            axes.set_xscale("log" if support.max() > 30 * support.min() else "linear")
        label = f"the first {first} rules"
        axes.plot(support[:first], confidence[:first], "o", color=NEGATIVE, ms=7, mec="w", label=label)
        axes.set(xlabel="support", ylabel="confidence")
        axes.grid()
        figure.legend(loc="outside upper right")
