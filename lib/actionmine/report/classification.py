"""The report of `lers`."""

from functools import partial
from typing import TYPE_CHECKING

import polars as pl

from actionmine.io.origin import Origin
from actionmine.io.results import Result
from actionmine.report.page import Page
from actionmine.report.words import counted, in_words

if TYPE_CHECKING:
    from actionmine.rules.classification import ClassificationRules

_RULES, _CLASSES = 100, 20
_MEANINGS = {
    "Matches": "The rows that have all of a rule’s terms.",
    "Hits": "Those of them that are in the rule’s class.",
    "Share": "Hits over matches.",
}


def classification_result(rules: "ClassificationRules", report: str | None, origin: Origin) -> Result:
    result = rules.as_result()
    if report:
        result.files[report] = partial(_report, rules, origin)
    return result


def _report(rules: "ClassificationRules", origin: Origin) -> bytes:
    decision = rules.layout.decision.name
    lead = f"{counted(len(rules), 'rule')}. They are associations in the data, not proven causes."
    page = Page(
        f"What goes with each class of {decision}", lead if len(rules) else rules.summary[-1], origin, "lers"
    )
    classes = rules.to_polars().partition_by("decision")
    for part in classes[:_CLASSES]:
        first = part.head(_RULES)
        page.heading(f"{decision} is {in_words(first['decision'])[0]}")
        table = first.select(
            in_words(first["terms"]), "hits", "matches", share=pl.col("hits") / pl.col("matches")
        )
        page.table(table, f"The first {first.height:,} of {counted(part.height, 'rule')}.", {"share": ".1%"})
    if len(classes) > _CLASSES:
        page.paragraph(f"Only {_CLASSES} of the {len(classes):,} classes are shown.", note=True)
    page.glossary(_MEANINGS)
    page.method(rules.summary)
    return page.to_bytes()
