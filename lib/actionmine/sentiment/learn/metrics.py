"""How good predictions are. Folds give integer counts, which add up; the measures come last."""

import numpy as np


def confusion_matrix(truth: np.ndarray, predicted: np.ndarray, classes: int) -> np.ndarray:
    """`[true class, predicted class]`."""
    return np.bincount(truth * classes + predicted, minlength=classes**2).reshape(classes, classes)


def confusion_scores(confusion: np.ndarray) -> dict[str, float]:
    """Means are over the classes that have a text; `f1` weighs them equally, `weighted_f1` by size."""
    sizes = confusion.sum(axis=1)
    occurs = sizes > 0
    hits, guesses, sizes = confusion.diagonal()[occurs], confusion.sum(axis=0)[occurs], sizes[occurs]
    f1 = 2 * hits / (sizes + guesses)
    return {
        "accuracy": float(hits.sum() / sizes.sum()),
        "balanced_accuracy": float((hits / sizes).mean()),
        "f1": float(f1.mean()),
        "weighted_f1": float((f1 * sizes).sum() / sizes.sum()),
        "majority_rate": float(sizes.max() / sizes.sum()),
    }


def class_scores(confusion: np.ndarray) -> dict[str, list[float | None]]:
    """By class. Precision is None for a class that was never predicted, and recall for one with no text."""

    def shares(totals: np.ndarray) -> list[float | None]:
        return [
            int(hits) / int(n) if n else None for hits, n in zip(confusion.diagonal(), totals, strict=True)
        ]

    return {"precision": shares(confusion.sum(axis=0)), "recall": shares(confusion.sum(axis=1))}


def ranked_pairs(is_positive: np.ndarray, scores: np.ndarray) -> tuple[int, int]:
    """Over all pairs of a positive and a negative, in halves: those in the right order, and all."""
    negatives, positives = np.sort(scores[~is_positive]), scores[is_positive]
    halves = np.searchsorted(negatives, positives, "left") + np.searchsorted(negatives, positives, "right")
    return int(halves.sum()), 2 * len(positives) * len(negatives)


def auc(is_positive: np.ndarray, scores: np.ndarray) -> float | None:
    return mean_auc(np.array([ranked_pairs(is_positive, scores)]))


def ranked_pairs_by_class(truth: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """`ranked_pairs` of each class against the rest, by its lead over the best other class."""
    second, first = np.sort(scores, axis=1)[:, -2:].T
    leads = (column - np.where(column == first, second, first) for column in scores.T)
    return np.array([ranked_pairs(truth == label, lead) for label, lead in enumerate(leads)])


def mean_auc(pairs: np.ndarray) -> float | None:
    """The mean over the classes that have a pair; None if there is none."""
    right, total = pairs[pairs[:, 1] > 0].T
    return float((right / total).mean()) if len(total) else None
