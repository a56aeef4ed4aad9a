"""The report of `features`."""

import polars as pl

from actionmine.report.page import Page
from actionmine.sentiment.ngrams.selection import DEFAULT_TOP
from actionmine.sentiment.ngrams.steps import ChosenNgrams


def features_report(chosen: ChosenNgrams, flat: pl.DataFrame, selector: str) -> bytes:
    page = Page("Terms", str(chosen.classes))
    page.facts({"Selector": selector, "Terms kept": flat.height})
    best = flat.head(25)
    if best.height:
        with page.figure(f"The first terms, by {selector}.", height=1 + best.height / 4.5) as figure:
            axes = figure.subplots()
            axes.barh(range(best.height), best["score"], tick_label=best["term"].str.head(40).to_list())
            axes.invert_yaxis()
    shown = flat.head(DEFAULT_TOP)
    caption = f"The first {shown.height:,} terms, with the number of texts of each class that have them."
    page.table(shown, caption, {"score": ".4g"})
    return page.to_bytes()
