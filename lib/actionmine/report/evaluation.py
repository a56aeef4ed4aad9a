"""The report of `evaluate`: the winner beside its baselines, the papers' plots, and a confusion matrix."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from actionmine.io.origin import Origin
from actionmine.report.features import SELECTOR_NAMES
from actionmine.report.figures import INK, MUTED
from actionmine.report.page import Page
from actionmine.sentiment.learn.metrics import class_scores

_TERMS = {"1": "Unigrams", "2": "Bigrams", "1-2": "Unigrams and bigrams"}
_SHARES = ("accuracy", "balanced accuracy", "f1", "weighted f1", "majority rate")
_MOST_DRAWN_CLASSES = 12
_MEANINGS = {
    "Accuracy": "The share of texts that get their own class. Always naming the largest class scores the "
    "majority rate.",
    "Balanced accuracy": "The mean of the classes’ recalls, so a small class counts as much as a large one. "
    "Any guess that ignores the text scores one over the number of classes.",
    "Recall": "Of a class’s texts, the share that are given it.",
    "Precision": "Of the texts that are given a class, the share that belong to it.",
    "F1": "The harmonic mean of precision and recall, averaged over the classes. "
    "Weighted F1 goes by their sizes.",
    "AUC": "How often a text of a class is ranked above a text of another. Chance gives 0.5.",
    "Cell": "One choice of terms, selector, number of terms and classifier.",
}


@dataclass(frozen=True, eq=False)
class Evaluation:
    records: pl.DataFrame
    best: int  # the winning row
    confusion: np.ndarray  # of the winner
    classes: list[str]
    method: str  # how the texts were split

    @property
    def chance(self) -> float:
        """In balanced accuracy, which leaves out the classes that no scored text is in."""
        return 1 / int(np.count_nonzero(self.confusion.sum(axis=1)))


def evaluation_report(found: Evaluation, summary: Sequence[str], origin: Origin) -> bytes:
    records, row = found.records, found.records.row(found.best, named=True)
    selector = SELECTOR_NAMES.get(row["selector"], row["selector"])
    chosen = "" if row["selector"] == "none" else f" chosen by {selector}"
    terms = f"{row['terms']:,.0f} {_TERMS[row['ngrams']].lower()}{chosen}"
    winner = f"{row['classifier']} on {terms}{', trained on merged rows' * (row['reduce'] != 'none')}"
    lead = (
        f"The best of {records.height:,} cells is {winner}."
        if records.height > 1
        else f"The classifier is {winner}."
    )
    page = Page("How well the texts are classified", f"{lead} {found.method}.", origin, "evaluate")
    page.facts(
        {
            f"Balanced accuracy (guessing: {found.chance:.1%})": f"{row['balanced_accuracy']:.1%}",
            f"Accuracy (majority rate: {row['majority_rate']:.1%})": f"{row['accuracy']:.1%}",
            "Texts scored": int(found.confusion.sum()),
        }
    )
    page.paragraph("Terms were chosen, and classifiers trained, without the texts that they are scored on.")
    if records.height > 1:
        page.paragraph(
            "The winner, marked ★, has the highest balanced accuracy. The best of many is partly luck, so "
            "expect a little less of it on new texts.",
            note=True,
        )
    page.heading("Class by class")
    by_class = {"class": found.classes, "texts": found.confusion.sum(axis=1), **class_scores(found.confusion)}
    page.table(pl.DataFrame(by_class).head(200), formats={"precision": ".1%", "recall": ".1%"})
    _confusion(page, found.confusion, found.classes)
    if records.height > 1:
        marked = records.with_columns(is_best=pl.int_range(pl.len()) == found.best)
        for _, cells in marked.group_by("ngrams", "reduce", maintain_order=True):
            _compare(page, cells, found)
    _every_cell(page, records)
    page.glossary(_MEANINGS)
    page.method(summary)
    return page.to_bytes()


def _every_cell(page: Page, records: pl.DataFrame) -> None:
    page.heading("Every cell, best first")
    # Without the seconds, the page is the same on every run; only merging is judged by them.
    timings = ["seconds"] if (records["reduce"] != "none").any() else ["seconds", "train_seconds", "reduce"]
    first = ["classifier", "balanced_accuracy"]
    table = records.select(*first, pl.exclude(*first, *timings))
    table = table.sort(first[1], descending=True, maintain_order=True).rename(lambda n: n.replace("_", " "))
    formats = dict.fromkeys(_SHARES, ".1%") | {"terms": ",.0f", "training rows": ",.0f"}
    page.table(table, formats=formats, best=0 if table.height > 1 else None)


def _compare(page: Page, cells: pl.DataFrame, found: Evaluation) -> None:
    """By selector and number of terms, with a panel for each classifier."""
    page.heading(
        _TERMS[cells["ngrams"][0]] + ", training rows merged by CAARIA" * (cells["reduce"][0] != "none")
    )
    cells = cells.sort("top", nulls_last=True, maintain_order=True).with_columns(
        size=pl.format("top {}", "top").fill_null("no limit")
    )
    sizes = cells["size"].unique(maintain_order=True).to_list()
    selectors = cells["selector"].unique(maintain_order=True).to_list()
    scores = [found.chance, *found.records["balanced_accuracy"]]
    panels = cells.partition_by("classifier")
    for panel in panels if len(sizes) > 1 else ():
        with page.figure(f"Balanced accuracy. Dashed: guessing, {found.chance:.1%}.", height=3) as figure:
            axes = figure.subplots()
            for number, selector in enumerate(selectors):
                points = panel.filter(selector=selector)
                places = [sizes.index(size) for size in points["size"]]
                style = {"color": f"C{number}", "marker": "osD^vPpXh"[number % 9], "label": selector}
                axes.plot(places, points["balanced_accuracy"], **style)
            for size, score in panel.filter("is_best").select("size", "balanced_accuracy").rows():
                axes.plot(sizes.index(size), score, "*", color=INK, markersize=15, mec="w")
            axes.axhline(found.chance, color=MUTED, linestyle="--", linewidth=1)
            axes.set_xticks(range(len(sizes)), [size.removeprefix("top ") for size in sizes])
            axes.set(title=panel["classifier"][0], xlabel="terms", xlim=(-0.4, len(sizes) - 0.6))
            axes.set_ylim(min(scores) - 0.02, max(scores) + 0.03)
            axes.yaxis.set_major_formatter(lambda share, _: f"{100 * share:.3g}%")
            figure.legend(loc="outside lower center", ncols=min(3, len(selectors)))
    table = pl.concat(panels).pivot("size", index=["classifier", "selector"], values="accuracy")
    winners = cells.filter("is_best").select("classifier", "selector").rows()
    best = table.select("classifier", "selector").rows().index(winners[0]) if winners else None
    caption = f"Plain accuracy, as the papers give it. The majority rate is {cells['majority_rate'][0]:.1%}."
    page.table(table, caption, dict.fromkeys(sizes, ".1%"), best)


def _confusion(page: Page, confusion: np.ndarray, classes: list[str]) -> None:
    if len(classes) <= _MOST_DRAWN_CLASSES:
        shares = confusion / np.maximum(confusion.sum(axis=1, keepdims=True), 1)
        page.part("confusion", classes=classes, counts=confusion.tolist(), shares=shares.round(2).tolist())
        return
    truth, predicted = np.nonzero(confusion)
    names = pl.Series(classes)
    pairs = {"class": names.gather(truth), "predicted": names.gather(predicted)}
    table = pl.DataFrame(pairs | {"texts": confusion[truth, predicted]})
    page.table(table.sort("texts", descending=True, maintain_order=True).head(200), "The commonest pairs.")
