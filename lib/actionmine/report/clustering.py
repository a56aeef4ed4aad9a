"""What a run of `cluster` found, as a summary and as a page."""

from collections import Counter
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from actionmine.io.origin import Origin
from actionmine.io.results import reading_summary
from actionmine.report.figures import MUTED, NEGATIVE, POSITIVE
from actionmine.report.page import Bar, Page
from actionmine.sentiment.clustering.distances import nearest
from actionmine.sentiment.clustering.features import Representation, Texts
from actionmine.sentiment.clustering.fitting import NAMES, Fit
from actionmine.sentiment.clustering.linkage import node_totals
from actionmine.sentiment.clustering.options import ClusterOptions
from actionmine.sentiment.clustering.steps import Labels
from actionmine.sentiment.ngrams.bags import Bags
from actionmine.sentiment.ngrams.counting import class_frequencies
from actionmine.sentiment.ngrams.scores import information_gain

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_COLOURS = (NEGATIVE, POSITIVE)
_BRANCHES, _TERMS, _EXAMPLES = 10, 12, 4
_LOPSIDED = 0.01
_SCORE_NAMES = {
    "accuracy": "Accuracy",
    "balanced_accuracy": "Balanced accuracy",
    "auc": "AUC",
    "majority_rate": "Majority rate",
}
_MEANINGS = {
    "Accuracy": "The share of labelled texts that are in their label’s cluster. Putting all in one cluster "
    "scores the majority rate.",
    "Balanced accuracy": "The mean of that share for the positive and for the negative texts.",
    "AUC": "How often a positive text lies further to the positive side than a negative one.",
}


@dataclass(frozen=True)
class Findings:
    fit: Fit
    tally: Counter[str]
    is_exact: bool
    labels: Labels | None
    sample: pl.Series  # distinct texts; all of them, if `is_exact`
    sampled: Texts
    representation: Representation

    def summary(self) -> list[str]:
        sizes = self.fit.sizes()
        sentences = [f"Clusters: positive {sizes['positive']:,}, negative {sizes['negative']:,}."]
        if scores := self.fit.scores():
            sentences.append(
                f"On {self.fit.confusion().sum():,} labelled texts: accuracy {scores['accuracy']:.3f} "
                f"(majority rate {scores['majority_rate']:.3f}), "
                f"balanced accuracy {scores['balanced_accuracy']:.3f}, AUC {scores['auc']:.3f}."
            )
        return sentences + self.caveats()

    def caveats(self) -> list[str]:
        sentences = []
        texts = self.tally["texts"]
        if empty := self.tally["rows"] - texts:
            sentences.append(f"Rows with no text, and so no cluster: {empty:,}.")
        if not self.is_exact:
            sentences.append(f"The texts were summarized into {len(self.fit.weights):,} micro-clusters.")
        if len(self.fit.weights) == 1:
            sentences.append("These features tell none of the texts apart, so there is one cluster.")
        elif min(self.fit.sizes().values()) < _LOPSIDED * texts:
            sentences.append("One cluster holds over 99% of the texts: the split says little of sentiment.")
        elif (
            len(leanings := {self.fit.tones[self.fit.is_positive == side].sum() > 0 for side in (0, 1)}) == 1
        ):
            name = NAMES[int(leanings.pop())]
            sentences.append(f"Both clusters sound {name}; their names only say which does more so.")
        if self.labels and not self.fit.scores():
            sentences.append(
                f"Not scored: {self.labels.column!r} lacks positive or negative labels. "
                "Name yours with --positive and --negative."
            )
        return sentences


def report(findings: Findings, options: ClusterOptions, origin: Origin) -> bytes:
    fit = findings.fit
    method = f"{options.method} clustering on {options.features} features"
    lead = f"The texts were split in two without any labels, by {method}."
    page = Page("Sentiment clusters", lead, origin, "cluster")
    sizes = {name.capitalize(): size for name, size in reversed(fit.sizes().items())}
    page.facts({"Texts": findings.tally["texts"], **sizes})
    for caveat in findings.caveats():
        page.paragraph(caveat, note=True)
    if fit.scores():
        _agreement(page, fit, findings.tally["texts"])
    _contents(page, findings)
    if fit.trees:
        _trees(page, fit)
    if fit.scores():
        page.glossary(_MEANINGS)
    page.method(reading_summary(findings.tally["rows"], findings.tally))
    return page.to_bytes()


def _named_scores(fit: Fit) -> dict[str, float]:
    return {_SCORE_NAMES[name]: score for name, score in fit.scores().items()}


def _agreement(page: Page, fit: Fit, texts: int) -> None:
    page.heading("Against the labels")
    labelled, scores = int(fit.confusion().sum()), fit.scores()
    covered = f"These scores cover all {texts:,} texts."
    if labelled < texts:
        covered = (
            f"These scores cover only the {labelled:,} of {texts:,} texts that are labelled positive or "
            f"negative. The other {texts - labelled:,} are in the clusters too, but are not scored."
        )
    page.paragraph(
        f"{covered} The labels had no part in finding or naming the clusters.", note=labelled < texts
    )
    page.facts(
        {
            f"Accuracy (majority rate: {scores['majority_rate']:.1%})": f"{scores['accuracy']:.1%}",
            "Balanced accuracy (guessing: 50.0%)": f"{scores['balanced_accuracy']:.1%}",
            "AUC (guessing: 0.500)": scores["auc"],
        }
    )
    counts = {f"In the {name} cluster": fit.confusion()[:, side] for side, name in enumerate(NAMES)}
    page.table(pl.DataFrame({"Label": NAMES, **counts}))


def _contents(page: Page, findings: Findings) -> None:
    fit, bags = findings.fit, Bags.stacked([findings.sampled.bags])
    point_of = nearest(findings.representation.points(findings.sampled), fit.points)
    sides = fit.is_positive[point_of].astype(int)
    totals = np.bincount(sides, minlength=2)
    if not totals.all():
        return
    df = class_frequencies(bags.indptr, bags.indices, len(bags.vocabulary), sides, 2)
    ranked, shares = np.argsort(-information_gain(df, totals), kind="stable"), df / totals
    page.heading("What sets the clusters apart")
    counted = f"{'the' if findings.is_exact else 'a sample of'} {len(sides):,} distinct texts"
    page.paragraph(
        f"Each cluster’s terms of highest information gain, in {counted}. A bar is the share of the "
        "cluster’s texts that have the term, and the grey bar the share in the other cluster."
    )
    terms = bags.vocabulary.str.head(40)
    for side in (1, 0):
        best = ranked[shares[ranked, side] > shares[ranked, 1 - side]][:_TERMS].tolist()
        bars = [Bar(terms[n], shares[n, side], f"{shares[n, side]:.1%}", shares[n, 1 - side]) for n in best]
        page.bars(bars, title=NAMES[side].capitalize(), tone=NAMES[side])

    order = np.argsort(fit.margins()[point_of], kind="stable")
    rows = [*order[sides[order] == 1][::-1][:_EXAMPLES], *order[sides[order] == 0][:_EXAMPLES]]
    texts = findings.sample.gather(rows).str.replace(r"(?s)^(.{280}).+", "${1}…")
    examples = pl.DataFrame({"Cluster": pl.Series(NAMES).gather(sides[rows]), "Text": texts})
    page.table(examples, "The texts that lie farthest from the other cluster.")


def _trees(page: Page, fit: Fit) -> None:
    page.heading("How the linkages split the texts")
    voters = {name: fit.by_linkage(name) for name in fit.trees}
    if len(voters) > 1:
        rows = [
            {"Linkage": name, "Positive": one.sizes()["positive"], "Negative": one.sizes()["negative"]}
            | _named_scores(one)
            for name, one in (voters | {"majority vote": fit}).items()
        ]
        page.table(
            pl.DataFrame(rows), formats={name: ".1%" for name in _SCORE_NAMES.values() if name != "AUC"}
        )
    caption = "The top of each tree. A branch shows its number of texts, in the colour of most of them."
    page.paragraph(caption)
    for name in voters:
        with page.figure(f"The tree of {name} linkage.", height=3.2) as figure:
            _draw_tree(figure.subplots(), fit, name)


def _draw_tree(axes: "Axes", fit: Fit, name: str) -> None:
    from scipy.cluster.hierarchy import dendrogram

    tree = fit.trees[name]
    texts, positive = node_totals(tree, fit.weights), node_totals(tree, fit.weights * fit.is_positive)
    colours = [_COLOURS[side] for side in (2 * positive > texts).tolist()]
    dendrogram(
        tree,
        _BRANCHES,
        "lastp",
        orientation="right",
        ax=axes,
        leaf_font_size=9.5,
        leaf_label_func=lambda node: f"{texts[node]:,}",
        link_color_func=lambda node: MUTED if node == len(texts) - 1 else colours[node],
    )
    leaves = dendrogram(tree, _BRANCHES, "lastp", no_plot=True)["leaves"]
    for label, node in zip(axes.get_yticklabels(), leaves, strict=True):
        label.set_color(colours[node])
    axes.spines["left"].set_visible(False)
    axes.set(title=name.capitalize(), xlabel="distance")
