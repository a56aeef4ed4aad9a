"""The figures of the report on action rules."""

import textwrap

import numpy as np

from actionmine.advice.examples import FIRST_RULES
from actionmine.advice.mined_rules import MinedRules
from actionmine.report.figures import INK, MUTED, NEGATIVE, POSITIVE
from actionmine.report.page import Page
from actionmine.rules import notation
from actionmine.rules.batches import RuleBatch
from actionmine.rules.notation import spell

_BARS = 15
_MOST_DOTS = 1500
_PERCENT = "{x:.0%}"


def _label(text: str) -> str:
    printable = "".join(sign if sign.isprintable() else " " for sign in text[:400])
    return textwrap.fill(printable, 72, max_lines=2, placeholder=" …", break_on_hyphens=False)


def _rule_labels(batch: RuleBatch, rules: MinedRules) -> list[str]:
    texts = (
        spell(rules.layout, s, batch.after, batch.before) for s in (notation.CHANGES, notation.CONDITIONS)
    )
    return [
        _label(f"{rank}. {changes}" + f" (if {conditions})" * bool(conditions))
        for rank, (changes, conditions) in enumerate(zip(*texts, strict=True), 1)
    ]


def _height(labels: list[str]) -> float:
    return 0.8 + len(labels) * (0.38 if any("\n" in label for label in labels) else 0.25)


def add_gains(page: Page, rules: MinedRules) -> None:
    batch = rules.batch[:_BARS]
    labels, rows = _rule_labels(batch, rules), np.arange(len(batch))
    caption = (
        f"The first {len(batch)} rules' gains, with 95% intervals. "
        "An interval does not allow for the rule being picked as one of the best."
    )
    with page.figure(caption, 10.5, _height(labels)) as figure:
        axes = figure.subplots()
        axes.axvline(0, color=MUTED, linewidth=0.8)
        axes.hlines(
            rows, batch.column("gain_low"), batch.column("gain_high"), POSITIVE, linewidth=2, alpha=0.45
        )
        axes.plot(batch.column("gain"), rows, "o", color=POSITIVE, markersize=6, label="mined rows")
        if "held_gain" in batch.measures.columns:
            axes.plot(batch.column("held_gain"), rows, "D", color=NEGATIVE, label="held-out rows")
            figure.legend(loc="outside upper right", ncols=2)
        axes.set_yticks(rows, labels)
        axes.set(ylim=(len(batch) - 0.4, -0.6), xlabel=_label(f"gain in the share of {rules.decision['to']}"))
        axes.xaxis.set_major_formatter(_PERCENT)
        axes.tick_params(left=False)
        axes.spines["left"].set_visible(False)
        axes.grid(axis="x")


def add_recurring_changes(page: Page, rules: MinedRules) -> None:
    batch, terms = rules.batch, rules.layout.terms
    changes = batch.before != batch.after
    before, after = batch.before[changes], batch.after[changes]
    counts = np.bincount(after)
    commonest = np.argsort(-counts, kind="stable")[: min(_BARS, np.count_nonzero(counts))]
    labels = []
    for target in commonest.tolist():
        sources = terms["value"].gather(np.unique(before[after == target])).fill_null("any")
        source = " or ".join(sources) if len(sources) <= 2 else f"{len(sources):,} values"
        labels.append(_label(f"{terms['attribute'][target]}: {source} → {terms['value'][target]}"))
    caption = f"The commonest of the {np.count_nonzero(counts):,} values that some rule changes to."
    with page.figure(caption, 10.5, _height(labels)) as figure:
        axes = figure.subplots()
        bars = axes.barh(range(len(labels)), counts[commonest], 0.65, color=POSITIVE, tick_label=labels)
        axes.bar_label(bars, fmt="{:,.0f}", padding=4, color=INK)
        axes.set(ylim=(len(labels) - 0.4, -0.6), xticks=[], xlabel="rules that make this change")
        axes.tick_params(left=False)
        axes.spines["bottom"].set_visible(False)


def add_support_and_confidence(page: Page, rules: MinedRules) -> None:
    support, confidence = rules.batch.column("support"), rules.batch.column("confidence")
    is_dense = len(rules) > _MOST_DOTS and np.ptp(support) > 0 and np.ptp(confidence) > 0
    caption = "Rules to the right rest on more rows, and those higher up separate the classes better."
    with page.figure(caption, 10.5, 4) as figure:
        axes = figure.subplots()
        if is_dense:
            cells = axes.hexbin(
                support,
                confidence,
                gridsize=(60, 14),
                xscale="log",
                bins="log",
                mincnt=1,
                vmin=0.3,
                linewidths=0.2,
            )
            figure.colorbar(cells, label="rules", format="{x:,.0f}", pad=0.02).minorticks_off()
        else:
            dots = np.unique(np.column_stack([support, confidence]), axis=0)
            axes.plot(*dots[:: 1 + len(dots) // (_MOST_DOTS + 1)].T, "o", color=POSITIVE, alpha=0.45, mew=0)
            axes.set_xscale("log" if support.max() > 30 * support.min() else "linear")
        first = min(FIRST_RULES, len(rules))
        axes.plot(
            support[:first], confidence[:first], "o", color=NEGATIVE, ms=7, mec="w", label="the best rules"
        )
        axes.set(xlabel="support, in rows", ylabel="confidence")
        axes.yaxis.set_major_formatter(lambda share, _: f"{100 * share:.3g}%")
        axes.grid()
        figure.legend(loc="outside upper right")
