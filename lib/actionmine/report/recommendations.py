"""The report of `recommend`."""

from collections.abc import Mapping, Sequence

import polars as pl

from actionmine.advice.mined_rules import MinedRules
from actionmine.io.origin import Origin
from actionmine.io.results import Frames
from actionmine.report.page import Page
from actionmine.report.rule_words import Wording
from actionmine.report.rules import caveat
from actionmine.report.words import about, counted, in_words, money

_ACTIONS = 50


def recommendation_report(
    rules: MinedRules, counts: Mapping[str, int], advice: Frames, summary: Sequence[str], origin: Origin
) -> bytes:
    words, best = Wording(rules), _best_actions(advice)
    lead = f"{counted(int(best['objects'].sum()), 'object')} can be given an action."
    if "effect" in best.columns and best.height:
        converted = about(float(best["effect"].sum()))
        lead += f" If each took its best, about {converted} more would have {words.wanted}."
    if "profit" in best.columns and best.height:
        lead += f" The expected profit is {money(float(best['profit'].sum()))}."
    title = f"Actions to move {words.layout.decision.name} from {words.source} to {words.target}"
    page = Page(title, lead, origin, "recommend")
    page.facts(counts)
    page.heading("What to do, and for how many")
    page.table(
        _table(best.head(_ACTIONS)),
        f"Each object counts once, under its best action. The output names the objects. Shown: "
        f"{min(_ACTIONS, best.height):,} of {counted(best.height, 'action')}.",
        {
            "converted": ",.0f",
            "chance now": ".1%",
            "effect, points": "+.1f",
            "cost": ",.0f",
            "profit": ",.0f",
        },
    )
    page.paragraph(caveat(rules), note=True)
    if "effect" in best.columns:
        page.glossary(
            {
                "Chance now": f"The objects’ mean chance of {words.wanted}, if nothing is done.",
                "Effect": "By how many points the action would raise that chance. From 50% to 60% is 10.",
                "Converted": f"How many more would have {words.wanted}: the sum of the objects’ effects.",
            }
        )
    page.method(summary)
    return page.to_bytes()


def _best_actions(advice: Frames) -> pl.DataFrame:
    """By action, the objects for which it is best, and the sums of their measures."""
    parts = []
    for frame in advice():
        measures = [name for name in ("chance", "effect", "cost", "profit") if name in frame.columns]
        # Whole millionths add up the same in any order.
        sums = ((pl.col(name) * 1e6).round().cast(pl.Int128).sum() for name in measures)
        parts.append(frame.filter(pl.col("rank") == 1).group_by("advice").agg(*sums, objects=pl.len()))
    best = pl.concat(parts).group_by("advice").sum().with_columns(pl.col(measures).cast(pl.Float64) / 1e6)
    merit = "effect" if "effect" in measures else "objects"
    return best.sort(merit, "advice", descending=[True, False])


def _table(best: pl.DataFrame) -> pl.DataFrame:
    means = {
        "converted": pl.col("effect"),
        "chance now": pl.col("chance") / pl.col("objects"),
        "effect, points": 100 * pl.col("effect") / pl.col("objects"),
    }
    return best.select(
        in_words(best["advice"]).alias("action"),
        "objects",
        *(mean.alias(name) for name, mean in means.items() if "effect" in best.columns),
        *(name for name in ("cost", "profit") if name in best.columns),
    )
