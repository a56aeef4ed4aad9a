"""The short reports of `lers`, `enrich` and `recommend`."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING

import polars as pl

from actionmine.io.results import Frames, Result
from actionmine.report.page import Page

if TYPE_CHECKING:
    from actionmine.advice.mined_rules import MinedRules
    from actionmine.rules.classification import ClassificationRules

NOT_CAUSES = (
    "These rules are associations in the data, not proven causes: objects that already have the new values "
    "fare better, but changing an object may not make it fare like them. Try a change on a few first."
)

_RULES, _CLASSES, _VALUES = 100, 20, 15
_UNCOUNTED = ("id", "text", "user_id")


def classification_result(rules: "ClassificationRules", report: str | None) -> Result:
    result = rules.as_result()
    if report:
        result.files[report] = partial(_classification_report, rules)
    return result


def _classification_report(rules: "ClassificationRules") -> bytes:
    decision = rules.layout.decision.name
    page = Page(f"What goes with each class of {decision}", " ".join(rules.summary))
    page.paragraph(
        "Of the rows that match all of a rule's terms, the hits are those in its class. "
        "Rules are associations in the data, not proven causes."
    )
    table = rules.to_polars().select(
        "decision", "terms", "hits", "matches", share=pl.col("hits") / pl.col("matches")
    )
    for (name,), part in list(table.partition_by("decision", as_dict=True).items())[:_CLASSES]:
        page.heading(f"{decision} = {name}")
        caption = f"The first {min(_RULES, part.height):,} of {part.height:,} rules."
        page.table(part.drop("decision").head(_RULES), caption, {"share": ".0%"})
    return page.to_bytes()


def with_table_report(result: Result, report: str | None) -> Result:
    if report:
        result.files[report] = partial(_table_report, result)
    return result


def _table_report(result: Result) -> bytes:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    rows = 0
    for frame in result.records():
        rows += frame.height
        for column in (column for column in frame if column.name not in _UNCOUNTED):
            counts[column.name].update(dict(column.drop_nulls().alias("value").value_counts().rows()))
    page = Page("The table made from the tweets", " ".join(result.summary))
    for name, values in counts.items():
        page.heading(name)
        caption = f"{len(values):,} values in all; {rows - values.total():,} tweets have none."
        page.table(_commonest(values, "value", "tweets", rows), caption, {"share": ".1%"})
    return page.to_bytes()


def recommendation_report(rules: "MinedRules", counts: Mapping[str, int], advice: Frames) -> bytes:
    best: Counter[str] = Counter()
    for frame in advice():
        best.update(dict(frame.filter(pl.col("rank") == 1)["advice"].value_counts().rows()))
    page = Page("Recommended actions", "For {attribute}: {from} → {to}".format_map(rules.decision))
    page.facts(counts)
    page.paragraph(NOT_CAUSES, note=True)
    page.heading("The commonest best actions")
    caption = f"The share is of the objects with an action. {len(best):,} actions come first for some object."
    page.table(_commonest(best, "action", "objects", best.total()), caption, {"share": ".1%"})
    return page.to_bytes()


def _commonest(counts: Counter[str], name: str, unit: str, total: int) -> pl.DataFrame:
    frame = pl.DataFrame(list(counts.items()), {name: pl.String, unit: pl.Int64}, orient="row")
    return (
        frame.sort(unit, name, descending=[True, False])
        .head(_VALUES)
        .with_columns(share=pl.col(unit) / total)
    )
