"""Turns a classifier's scores into probabilities that held-out texts bear out."""

from collections.abc import Callable

import numpy as np
from msgspec import Struct

from actionmine.flow.shuffling import scramble
from actionmine.sentiment.learn.classifiers import Classifier
from actionmine.sentiment.learn.fitting import Examples
from actionmine.sentiment.ngrams.selection import Selection, pairs_in

FOLDS = 5
ENOUGH_HELD_OUT = 3000  # texts; more would hardly move the few numbers that are fitted
_LEAST_SLOPE = 1e-3  # so that a higher score always means a higher chance


class Calibration(Struct, frozen=True):
    """Platt's scaling for any number of classes: the softmax of `slope * scores + offsets`."""

    slope: float
    offsets: list[float]

    def probabilities(self, scores: np.ndarray) -> np.ndarray:
        return _softmax(self.slope * scores + self.offsets)

    def fits(self, classes: int) -> bool:
        return len(self.offsets) == classes and all(abs(n) < 1e12 for n in (self.slope, *self.offsets))


def calibrate(
    fit: Callable[[Examples], Classifier],
    examples: Examples,
    fingerprints: np.ndarray,
    selection: Selection | None = None,
    balanced: bool = False,
) -> Calibration:
    """Copies of a text have one fingerprint. With `balanced`, all classes are taken to be equally common."""
    rank = np.unique(scramble(fingerprints), return_inverse=True)[1]
    folds = rank % max(FOLDS, len(rank) // ENOUGH_HELD_OUT)
    scores = np.zeros((len(folds), len(examples.totals)))
    is_scored = np.zeros(len(folds), bool)
    for fold in range(FOLDS):
        held = folds == fold
        if held.any() and not held.all() and is_scored.sum() < ENOUGH_HELD_OUT:
            scores[held] = _held_out_scores(fit, examples, held, selection or Selection())
            is_scored |= held
    labels = examples.labels[is_scored]
    weights = (examples.totals.mean() / examples.totals)[labels] if balanced else np.ones(len(labels))
    return _scaling(scores[is_scored], labels, weights)


def _held_out_scores(
    fit: Callable[[Examples], Classifier], examples: Examples, held: np.ndarray, selection: Selection
) -> np.ndarray:
    """Terms are chosen again without the held texts, or they would flatter the classifier."""
    known, labels = np.unique(examples.labels[~held], return_inverse=True)
    presence, sentiment = examples.presence, examples.sentiment
    training = Examples(presence[~held], labels)
    columns = np.sort(selection.choose(training.df, training.totals, pairs_in(training.presence))[0])
    sentiments = (None, None) if sentiment is None else (sentiment[~held], sentiment[held])
    classifier = fit(Examples(training.presence[:, columns], labels, sentiments[0], examples.seed))
    found = classifier.scores(presence[held][:, columns], sentiments[1])
    scores = np.repeat(found.min(axis=1, keepdims=True), len(examples.totals), axis=1)
    scores[:, known] = found
    return scores


def _scaling(scores: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> Calibration:
    from scipy.optimize import minimize

    texts, classes = scores.shape
    scores = scores - scores.max(axis=1, keepdims=True)
    spread = float(np.sqrt((scores**2).sum() / max(scores.size, 1))) or 1.0
    # As Platt does: a few texts that were all right don't prove certainty.
    truth = np.full(scores.shape, 1 / (texts + classes))
    truth[np.arange(texts), labels] += texts / (texts + classes)

    def loss(numbers: np.ndarray) -> tuple[float, np.ndarray]:
        chances, offsets = _softmax(numbers[0] / spread * scores + numbers[1:]), numbers[1:]
        errors = (chances - truth) * weights[:, None]
        surprise = -(truth * np.log(chances + 1e-300) * weights[:, None]).sum() + (offsets**2).sum() / 2
        return surprise, np.append((errors * scores).sum() / spread, errors.sum(axis=0) + offsets)

    bounds = [(_LEAST_SLOPE, None)] + [(None, None)] * classes
    best = minimize(loss, np.eye(classes + 1)[0], jac=True, bounds=bounds, tol=1e-14).x
    # Rounded, since the last bits differ between processors.
    return Calibration(float(f"{best[0] / spread:.3g}"), (np.round(best[1:], 3) + 0.0).tolist())


def _softmax(logits: np.ndarray) -> np.ndarray:
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)
