"""The report of `evaluate`: the papers' tables and plots, and a confusion matrix."""

import numpy as np
import polars as pl

from actionmine.report.figures import INK, MUTED
from actionmine.report.page import Page
from actionmine.sentiment.learn.metrics import class_scores

_TERMS = {"1": "Unigrams", "2": "Bigrams", "1-2": "Unigrams and bigrams"}
_SHARES = ("accuracy", "balanced accuracy", "f1", "weighted f1", "majority rate")
_MOST_DRAWN_CLASSES = 12


def evaluation_report(
    records: pl.DataFrame, best: int, confusion: np.ndarray, classes: list[str], about: str
) -> bytes:
    page = Page("Evaluation", about)
    row = records.row(best, named=True)
    majority = row["majority_rate"]
    page.facts(
        {
            "Classifier": row["classifier"],
            "Terms": f"{row['terms']:,.0f} {_TERMS[row['ngrams']].lower()}",
            "Selector": row["selector"],
            "Balanced accuracy": f"{row['balanced_accuracy']:.1%}",
            "Accuracy": f"{row['accuracy']:.1%}",
            "Majority rate": f"{majority:.1%}",
        }
    )
    page.paragraph(
        "Terms were chosen, and classifiers trained, without the texts that they are scored on. "
        "The majority rate is the accuracy of always naming the largest class."
    )
    if records.height > 1:
        page.paragraph(
            f"The cards and the confusion matrix show the best of {records.height:,} cells by balanced "
            "accuracy. The best of many is partly luck, so expect a little less of it on new texts.",
            note=True,
        )
        for _, cells in records.group_by("ngrams", "reduce", maintain_order=True):
            _compare(page, cells, majority)
    page.heading("Confusion matrix")
    _confusion(page, confusion, classes)
    by_class = {"class": classes, "texts": confusion.sum(axis=1), **class_scores(confusion)}
    page.table(pl.DataFrame(by_class).head(200), "By class.", {"precision": ".1%", "recall": ".1%"})
    page.heading("Every cell")
    # Without the seconds, the page is the same on every run; only merging is judged by them.
    timings = ["seconds"] if (records["reduce"] != "none").any() else ["seconds", "train_seconds", "reduce"]
    table = records.drop(timings).rename(lambda name: name.replace("_", " "))
    page.table(table, formats=dict.fromkeys(_SHARES, ".1%") | {"terms": ",.0f", "training rows": ",.0f"})
    return page.to_bytes()


def _compare(page: Page, cells: pl.DataFrame, majority: float) -> None:
    """Accuracy by selector and number of terms, with a panel for each classifier."""
    page.heading(
        _TERMS[cells["ngrams"][0]] + ", training rows merged by CAARIA" * (cells["reduce"][0] != "none")
    )
    cells = cells.sort("top", nulls_last=True, maintain_order=True).with_columns(
        size=pl.format("top {}", "top").fill_null("no limit")
    )
    sizes = cells["size"].unique(maintain_order=True).to_list()
    selectors = cells["selector"].unique(maintain_order=True).to_list()
    panels = cells.partition_by("classifier")
    caption = f"Accuracy. The dashed line is the majority rate, {majority:.1%}."
    with page.figure(caption, width=min(10, 3 + 3 * len(panels))) as figure:
        grid = figure.subplots(1, len(panels), sharey=True, squeeze=False)[0]
        lines = {}
        for axes, panel in zip(grid, panels, strict=True):
            for number, selector in enumerate(selectors):
                points = panel.filter(selector=selector)
                places = [sizes.index(size) for size in points["size"]]
                style = {"color": f"C{number}", "marker": "osD^vP*Xh"[number]}
                (lines[selector],) = axes.plot(places, points["accuracy"], **style)
            axes.axhline(majority, color=MUTED, linestyle="--", linewidth=1)
            axes.set_xticks(range(len(sizes)), [size.removeprefix("top ") for size in sizes])
            axes.set(title=panel["classifier"][0], xlabel="terms", xlim=(-0.4, len(sizes) - 0.6))
            axes.yaxis.set_major_formatter("{x:.1%}")
        figure.legend(lines.values(), lines, loc="outside right upper")
    table = pl.concat(panels).pivot("size", index=["classifier", "selector"], values="accuracy")
    table = table.with_columns(pl.lit(majority).alias("majority rate"))
    page.table(table, "Accuracy.", dict.fromkeys([*sizes, "majority rate"], ".1%"))


def _confusion(page: Page, confusion: np.ndarray, classes: list[str]) -> None:
    if len(classes) > _MOST_DRAWN_CLASSES:
        truth, predicted = np.nonzero(confusion)
        names = pl.Series(classes)
        pairs = {"class": names.gather(truth), "predicted": names.gather(predicted)}
        table = pl.DataFrame(pairs | {"texts": confusion[truth, predicted]})
        page.table(
            table.sort("texts", descending=True, maintain_order=True).head(200), "The commonest pairs."
        )
        return
    shares = confusion / np.maximum(confusion.sum(axis=1, keepdims=True), 1)
    side = 2 + 0.6 * len(classes)
    with page.figure("Texts by class and prediction; darker is more of the row.", side + 1.5, side) as figure:
        axes = figure.subplots()
        places, labels = range(len(classes)), [name[:20] for name in classes]
        axes.pcolormesh(places, places, shares, vmin=0, vmax=1)
        axes.set_xticks(places, labels, rotation=30, ha="right")
        axes.set_yticks(places, labels)
        axes.set(xlabel="predicted", ylabel="class", ylim=(len(classes) - 0.5, -0.5))
        for (row, column), count in np.ndenumerate(confusion):
            colour = "white" if shares[row, column] > 0.55 else INK
            axes.text(column, row, f"{count:,}", ha="center", va="center", color=colour)
