"""Trains each kind of classifier."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from actionmine.base.errors import UserError
from actionmine.sentiment.learn.classifiers import Classifier, Linear, Neighbours, Tree, row_sums
from actionmine.sentiment.ngrams.bags import rows_of
from actionmine.sentiment.ngrams.counting import class_frequencies

if TYPE_CHECKING:
    from scipy.sparse import csr_array

MOST_NEIGHBOURS = 200_000  # distinct training rows; every prediction looks at each


class FitSettings(NamedTuple):
    """Of NB-SVM. bench/accuracy/classifier_settings.py compares them with others."""

    smoothing: float
    least_scale: float
    cost: float


FOR_SHORT_TEXTS = FitSettings(20, 0.25, 0.4)
FOR_LONG_TEXTS = FitSettings(10, 0.1, 1)
LONG_TEXT = 200  # terms, on average


@dataclass(frozen=True)
class Examples:
    """Training texts. Classes are numbered from 0, and each has a text."""

    presence: "csr_array"
    labels: np.ndarray
    sentiment: np.ndarray | None = None
    seed: int = 0

    @cached_property
    def totals(self) -> np.ndarray:
        return np.bincount(self.labels)

    @cached_property
    def df(self) -> np.ndarray:
        matrix = self.presence
        return class_frequencies(
            matrix.indptr, matrix.indices, matrix.shape[1], self.labels, len(self.totals)
        )


def fit(name: str, examples: Examples) -> Classifier:
    if name in FROM_COUNTS:
        return FROM_COUNTS[name](examples.df, examples.totals)
    if len(examples.totals) < 2 or not examples.presence.nnz:
        return naive_bayes(examples.df, examples.totals)  # nothing to learn from: the commonest class
    return FROM_MATRIX[name](examples)


def _linear(*arrays: np.ndarray | None) -> Linear:
    return Linear(*(array if array is None else np.asarray(array, np.float32) for array in arrays))  # type: ignore[arg-type]


def ig_classifier(df: np.ndarray, totals: np.ndarray) -> Linear:
    """Each term votes for the class in which it is most frequent; a draw goes to the larger class."""
    rates = df / totals
    return _linear(rates == rates.max(axis=1, keepdims=True), totals / (2 * totals.sum()))


def naive_bayes(df: np.ndarray, totals: np.ndarray) -> Linear:
    """Multinomial, on presence, with Laplace smoothing."""
    return _linear(np.log((df + 1) / (df + 1).sum(axis=0)), np.log(totals / totals.sum()))


def _distinct_rows(presence: "csr_array", labels: np.ndarray, classes: int) -> tuple["csr_array", np.ndarray]:
    """Rows in order of first sight, and `counts[row, class]`. After selection most rows are repeats."""
    marks = np.random.PCG64(0).random_raw(presence.shape[1])
    running = np.concatenate([np.zeros(1, np.uint64), np.cumsum(marks[presence.indices])])
    _, first, copy_of = np.unique(np.diff(running[presence.indptr]), return_index=True, return_inverse=True)
    counts = np.bincount(copy_of * classes + labels, minlength=len(first) * classes).reshape(-1, classes)
    order = np.argsort(first)
    return presence[first[order]], counts[order]


def _weighted_rows(presence: "csr_array", labels: np.ndarray) -> tuple["csr_array", np.ndarray, np.ndarray]:
    """One row for each distinct text and class, its class, and how many texts it stands for."""
    distinct, counts = _distinct_rows(presence, labels, labels.max() + 1)
    rows, labels = np.nonzero(counts)
    return distinct[rows], labels, counts[rows, labels]


def _separate(matrix: Any, labels: np.ndarray, weights: np.ndarray, seed: int, **settings: Any) -> Any:
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.svm import LinearSVC

    machine = LinearSVC(random_state=seed, **settings)
    with warnings.catch_warnings(), _thread_pools().limit(limits=1):  # BLAS rounds by its number of threads
        warnings.simplefilter("ignore", ConvergenceWarning)
        warnings.filterwarnings("ignore", "The number of unique classes")
        return machine.fit(matrix, labels, sample_weight=weights)


@cache
def _thread_pools() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def _for_both_classes(columns: np.ndarray, sign: int = -1) -> np.ndarray:
    """Two classes need only one separator, that of the second."""
    return np.concatenate([sign * columns, columns], axis=-1) if columns.shape[-1] == 1 else columns


def svm(examples: Examples) -> Linear:
    """Squared hinge loss and C = 1; each class against the rest."""
    rows = _weighted_rows(examples.presence, examples.labels)
    machine = _separate(*rows, examples.seed, dual=False)  # the dual solver stalls on heavy rows
    return _linear(_for_both_classes(machine.coef_.T), _for_both_classes(machine.intercept_))


def nbsvm(examples: Examples, settings: FitSettings | None = None) -> Linear:
    """Wang and Manning's NB-SVM, with rows of unit length, VADER's scores, and classes of equal weight."""
    from scipy.sparse import csr_array, hstack

    presence, df, totals, sentiment = examples.presence, examples.df, examples.totals, examples.sentiment
    terms, rows = presence.shape[1], rows_of(presence.indptr)
    are_long = presence.nnz >= LONG_TEXT * presence.shape[0]
    smoothing, least_scale, cost = settings or (FOR_LONG_TEXTS if are_long else FOR_SHORT_TEXTS)
    balance = (totals.mean() / totals)[examples.labels]
    present = df.sum(axis=1)
    scales, separators = [], []
    for label in range(len(totals)) if len(totals) > 2 else [1]:
        share = (df[:, label].sum() + 1) / (present.sum() + 2)
        ratio = (df[:, label] / share + smoothing) / ((present - df[:, label]) / (1 - share) + smoothing)
        # Rounded, since the last bit of a logarithm differs between processors.
        scale = (least_scale + np.abs(np.log(ratio))).astype(np.float32).astype(np.float64)
        lengths = np.sqrt(row_sums(presence, scale[:, None] ** 2)[:, 0])
        values = scale[presence.indices] / lengths[rows]
        matrix = csr_array((values, presence.indices, presence.indptr), shape=presence.shape)
        if sentiment is not None:
            matrix = hstack([matrix, csr_array(sentiment)], format="csr")
        machine = _separate(
            matrix, examples.labels == label, balance, examples.seed, dual=True, C=cost, tol=0.01
        )
        scales.append(scale)
        separators.append(np.append(machine.coef_[0], machine.intercept_))
    scale = _for_both_classes(np.stack(scales, axis=1), sign=1)
    weights = _for_both_classes(np.stack(separators, axis=1))
    return _linear(
        weights[:terms] * scale, weights[-1], scale**2, None if sentiment is None else weights[terms:-1]
    )


def neighbours(examples: Examples) -> Neighbours:
    distinct, counts = _distinct_rows(examples.presence, examples.labels, len(examples.totals))
    if len(counts) > MOST_NEIGHBOURS:
        raise UserError(
            f"--classifier knn: the texts make {len(counts):,} different rows, and the limit is "
            f"{MOST_NEIGHBOURS:,}. Keep fewer terms with --top, or choose another classifier."
        )
    by_term = distinct.tocsc()
    return Neighbours(*(array.astype(np.int32) for array in (by_term.indptr, by_term.indices, counts)))


def pruned_tree(examples: Examples) -> Tree:
    """Grown by information gain on two thirds of each class, and pruned by its errors on the rest."""
    presence, labels = examples.presence, examples.labels
    chance = np.random.PCG64(examples.seed).random_raw(len(labels))
    held_out = np.zeros(len(labels), bool)
    held_out[np.lexsort((chance, labels))[2::3]] = True
    terms, children = _grow(*_weighted_rows(presence[~held_out], labels[~held_out]), examples.seed)
    leaves = Tree(terms, children, np.empty(0)).leaves(presence)
    counts = np.zeros((len(terms), 2, len(examples.totals)), np.int64)  # [node, held out or not, class]
    np.add.at(counts, (leaves, held_out.astype(int), labels), 1)

    branches = [(node, *children[node].tolist()) for node in np.flatnonzero(terms >= 0).tolist()]
    for node, absent, present in reversed(branches):
        counts[node] = counts[absent] + counts[present]
    errors = (
        counts[:, 1].sum(axis=1) - counts[np.arange(len(terms)), 1, counts[:, 0].argmax(axis=1)]
    ).tolist()
    for node, absent, present in reversed(branches):
        if errors[absent] + errors[present] < errors[node]:
            errors[node] = errors[absent] + errors[present]
        else:
            terms[node] = -1
    kept = np.arange(len(terms)) == 0
    for node, absent, present in branches:
        kept[absent] = kept[present] = kept[node] and terms[node] >= 0
    renumbered = np.where(terms[:, None] >= 0, (np.cumsum(kept) - 1)[children], -1)
    return Tree(*(array[kept].astype(np.int32) for array in (terms, renumbered, counts.sum(axis=1))))


def _grow(
    presence: "csr_array", labels: np.ndarray, weights: np.ndarray, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    from sklearn.tree import DecisionTreeClassifier

    two_texts = min(1.5 / weights.sum(), 0.5)  # the least in a leaf; weights are whole
    grower = DecisionTreeClassifier(
        criterion="entropy", min_weight_fraction_leaf=two_texts, random_state=seed
    )
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The number of unique classes")
        grown = grower.fit(presence, labels, sample_weight=weights).tree_
    children = np.stack([grown.children_left, grown.children_right], axis=1)
    return np.maximum(grown.feature, -1).astype(np.int32), children.astype(np.int32)


FROM_COUNTS: dict[str, Callable[[np.ndarray, np.ndarray], Linear]] = {"igc": ig_classifier, "nb": naive_bayes}
FROM_MATRIX: dict[str, Callable[[Examples], Classifier]] = {
    "svm": svm,
    "knn": neighbours,
    "reptree": pruned_tree,
    "nbsvm": nbsvm,
}
CLASSIFIERS = (*FROM_COUNTS, *FROM_MATRIX)
DEFAULT_CLASSIFIER = "nbsvm"  # the only one that also reads VADER's scores


@cache
def warm_up(name: str) -> None:
    """Pay for a classifier's imports and compiling now, so that they are not taken for training time."""
    from scipy.sparse import csr_array

    examples = Examples(csr_array(np.eye(2, dtype=bool)), np.arange(2))
    fit(name, examples).scores(examples.presence, None)
