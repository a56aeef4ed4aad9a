"""The report of `features`."""

import polars as pl

from actionmine.io.origin import Origin
from actionmine.report.page import Bar, Page
from actionmine.report.words import counted
from actionmine.sentiment.ngrams.steps import ChosenNgrams

_BARS, _ROWS, _CLASSES = 12, 1000, 6
SELECTOR_NAMES = {
    "chi2": "chi-squared",
    "ig": "information gain",
    "su": "symmetrical uncertainty",
    "gr": "gain ratio",
    "pearson": "Pearson’s correlation",
    "df": "document frequency",
    "cfs": "correlation-based selection",
}


def features_report(chosen: ChosenNgrams, flat: pl.DataFrame, selector: str, origin: Origin) -> bytes:
    name, totals = SELECTOR_NAMES.get(selector, selector), chosen.classes.totals
    lead = f"{counted(flat.height, 'term')} were kept by {name}, from {chosen.classes}."
    page = Page("The terms that tell the classes apart", lead, origin, "features")
    page.heading("The best terms of each class")
    page.paragraph(
        "A term is listed under the class in which it is most common. Its bar is the share of that class’s "
        "texts that have it, and the grey bar the share of all other texts."
    )
    shares, terms = chosen.df / totals, flat["term"].str.head(60)
    others = (chosen.df.sum(axis=1, keepdims=True) - chosen.df) / (totals.sum() - totals)
    for code in sorted((-totals).argsort(kind="stable")[:_CLASSES].tolist()):
        best = (shares.argmax(axis=1) == code).nonzero()[0][:_BARS].tolist()
        bars = [Bar(terms[n], shares[n, code], f"{shares[n, code]:.1%}", others[n, code]) for n in best]
        page.bars(bars, title=f"{chosen.classes.names[code]} ({counted(int(totals[code]), 'text')})")
    page.heading("The terms, best first")
    first = flat.head(_ROWS)
    page.table(first, f"The first {first.height:,} of {flat.height:,}.", {"score": ".4g"})
    page.glossary(
        {
            "Score": f"The term’s worth by {name}: the higher, the better. It compares only within one run.",
            "df": "Document frequency: how many texts of a class have the term.",
        }
    )
    page.method(chosen.summary)
    return page.to_bytes()
