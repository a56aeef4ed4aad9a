"""Scores the cells of a grid on one fold. Nothing is learned from the fold's test texts."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from actionmine.flow import Record, Step
from actionmine.sentiment.learn.fitting import Examples, fit, warm_up
from actionmine.sentiment.learn.metrics import confusion_matrix, ranked_pairs_by_class
from actionmine.sentiment.ngrams.selection import Selection, pairs_in
from actionmine.sentiment.reduction.options import OverlapOptions

if TYPE_CHECKING:
    from scipy.sparse import csr_array


@dataclass(frozen=True)
class Cell:
    ngrams: str
    reduce: str
    selection: Selection
    classifier: str


@dataclass(frozen=True)
class Outcome:
    """Of one cell on one fold. Every field adds up over folds."""

    confusion: np.ndarray
    pairs: np.ndarray
    training_rows: int
    terms: int
    train_seconds: float
    seconds: float

    def __add__(self, other: "Outcome") -> "Outcome":
        return Outcome(
            *(mine + theirs for mine, theirs in zip(vars(self).values(), vars(other).values(), strict=True))
        )


@dataclass(frozen=True)
class ScoreCells(Step):
    """cells/N: (fold, cells that share `ngrams` and `reduce`) → outcome/FOLD: {cell: Outcome}."""

    name = "evaluate"
    reads = ("cells",)

    presence: "csr_array"
    is_bigram: np.ndarray
    labels: np.ndarray
    sentiment: np.ndarray | None
    folds: np.ndarray  # -1 for texts that are never tested
    overlap: OverlapOptions
    seed: int

    def map(self, records: Iterator[Record]) -> Iterator[Record]:
        for _, (fold, cells) in records:
            yield f"outcome/{fold}", dict(self._outcomes(self.folds == fold, cells))

    def _outcomes(self, tested: np.ndarray, cells: list[Cell]) -> Iterator[tuple[Cell, Outcome]]:
        for cell in cells:
            warm_up(cell.classifier)
        presence = self.presence
        if cells[0].ngrams != "1-2":
            presence = presence[:, self.is_bigram == (cells[0].ngrams == "2")]
        known, labels = np.unique(self.labels[~tested], return_inverse=True)
        training, sentiment = Examples(presence[~tested], labels, seed=self.seed), None
        if self.sentiment is not None:
            training, sentiment = replace(training, sentiment=self.sentiment[~tested]), self.sentiment[tested]
        if cells[0].reduce == "caaria":
            training = self._merged(training)
        test, truth, classes = presence[tested], self.labels[tested], int(self.labels.max()) + 1

        done: dict[tuple[bytes, str], Outcome] = {}  # selectors often agree on a few terms
        for selection, columns, select_seconds in _chosen_columns(
            training, {cell.selection for cell in cells}
        ):
            kept_training = replace(training, presence=training.presence[:, columns])
            kept_test, terms = test[:, columns], columns.tobytes()
            for cell in (cell for cell in cells if cell.selection == selection):
                if (terms, cell.classifier) not in done:
                    start = time.perf_counter()
                    classifier = fit(cell.classifier, kept_training)
                    trained = time.perf_counter()
                    scores = np.full((len(truth), classes), -np.inf)  # a class that training lacked
                    scores[:, known] = classifier.scores(kept_test, sentiment)
                    done[terms, cell.classifier] = Outcome(
                        confusion_matrix(truth, scores.argmax(axis=1), classes),
                        ranked_pairs_by_class(truth, scores),
                        len(training.labels),
                        len(columns),
                        trained - start,
                        time.perf_counter() - start,
                    )
                outcome = done[terms, cell.classifier]
                yield cell, replace(outcome, seconds=outcome.seconds + select_seconds)

    def _merged(self, training: Examples) -> Examples:
        from actionmine.sentiment.reduction.merging import merge_rows

        merged, labels, group = merge_rows(training.presence, training.labels, **vars(self.overlap))
        if training.sentiment is None:
            return Examples(merged, labels, seed=self.seed)
        means = [np.bincount(group, column) / np.bincount(group) for column in training.sentiment.T]
        return Examples(merged, labels, np.stack(means, axis=1), self.seed)


def _chosen_columns(
    training: Examples, selections: set[Selection]
) -> Iterator[tuple[Selection, np.ndarray, float]]:
    """Each selection's columns, in rising order, and the seconds it took. Sizes share one ranking."""
    rankings: dict[tuple[str, bool], tuple[np.ndarray, float]] = {}
    for selection in sorted(selections, key=lambda selection: -(selection.top or 0)):
        kind = (selection.selector, selection.top is None)
        if kind not in rankings:
            start = time.perf_counter()
            ranking, _ = selection.choose(training.df, training.totals, pairs_in(training.presence))
            rankings[kind] = ranking, time.perf_counter() - start
        ranking, seconds = rankings[kind]
        yield selection, np.sort(ranking[: selection.top]), seconds
