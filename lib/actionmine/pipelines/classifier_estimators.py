"""The classifiers, for scikit-learn's `Pipeline` and model selection."""

from functools import partial
from typing import Any, Self

import numpy as np
import polars as pl
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from actionmine.pipelines.term_estimators import PresenceEstimator
from actionmine.pipelines.train import TrainOptions, train
from actionmine.sentiment.learn.calibration import Calibration, calibrate
from actionmine.sentiment.learn.fitting import DEFAULT_CLASSIFIER, Examples, fit
from actionmine.sentiment.ngrams.preprocessing import Preprocessing, as_texts


def _with_first(chances: np.ndarray, first: np.ndarray) -> np.ndarray:
    """The nearest chances in which each row's `first` class leads."""
    rows = np.arange(len(first))
    own, others = chances[rows, first], chances.copy()
    others[rows, first] = 0
    running = own[:, None] + np.cumsum(-np.sort(-others, axis=1), axis=1)
    level = np.maximum(own, (running / np.arange(2, chances.shape[1] + 2)).max(axis=1))
    levelled = np.minimum(chances, np.nextafter(level, 0)[:, None])
    levelled[rows, first] = level
    return levelled


class _Scoring(ClassifierMixin):
    classes_: np.ndarray

    def _scores(self, X: Any) -> np.ndarray:
        raise NotImplementedError

    def _calibration(self) -> Calibration:
        raise NotImplementedError

    def predict_proba(self, X: Any) -> np.ndarray:
        """Calibrated, except that the predicted class is levelled with any likelier one.

        scikit-learn expects it to come first, and `nbsvm` names a rare class before it is the likeliest.
        """
        check_is_fitted(self)
        scores = self._scores(X)
        return _with_first(self._calibration().probabilities(scores), scores.argmax(axis=1))

    def decision_function(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        scores = self._scores(X)
        return scores[:, 1] - scores[:, 0] if len(self.classes_) == 2 else scores

    def predict(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return self.classes_[self._scores(X).argmax(axis=1)]


class TermClassifier(_Scoring, PresenceEstimator):
    """Any `--classifier`, on a matrix of terms. Having no texts, `nbsvm` does without VADER's scores."""

    def __init__(self, classifier: str = DEFAULT_CLASSIFIER, seed: int = 0) -> None:
        self.classifier = classifier
        self.seed = seed

    def fit(self, X: Any, y: Any) -> Self:
        options = TrainOptions(**self.get_params())
        presence, self.classes_, labels = self._examples(X, y)
        fit_to, examples = partial(fit, options.classifier), Examples(presence, labels, seed=options.seed)
        self.classifier_ = fit_to(examples)
        self.calibration_ = calibrate(fit_to, examples, np.arange(len(labels)))
        return self

    def _calibration(self) -> Calibration:
        return self.calibration_

    def _scores(self, X: Any) -> np.ndarray:
        presence = self._presence(validate_data(self, X, accept_sparse="csr", reset=False))
        return self.classifier_.scores(presence, None)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True  # on the dense data of scikit-learn's checks
        return tags


class TextClassifier(_Scoring, BaseEstimator):
    """All that `train` does, from texts to classes."""

    def __init__(
        self,
        classifier: str = DEFAULT_CLASSIFIER,
        selector: str | None = None,
        top: int | str | None = None,
        ngrams: str | int = Preprocessing.ngrams,
        remove: Any = Preprocessing.remove,
        keep_case: bool = False,
        stem: bool = False,
        min_df: int = 1,
        seed: int = 0,
    ) -> None:
        self.classifier = classifier
        self.selector = selector
        self.top = top
        self.ngrams = ngrams
        self.remove = remove
        self.keep_case = keep_case
        self.stem = stem
        self.min_df = min_df
        self.seed = seed

    def fit(self, X: Any, y: Any) -> Self:
        self.classes_, labels = np.unique(column_or_1d(y), return_inverse=True)
        numbered = pl.Series(labels).cast(pl.String).str.zfill(9)  # so that they sort as `classes_` does
        self._model = train(pl.DataFrame({"text": as_texts(X), "label": numbered}), **self.get_params())
        return self

    def _scores(self, X: Any) -> np.ndarray:
        return self._model.scores(X)

    def _calibration(self) -> Calibration:
        assert self._model.calibration
        return self._model.calibration
