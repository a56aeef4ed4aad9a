"""Terms and selectors, for scikit-learn's `Pipeline`."""

from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, check_non_negative, validate_data

from actionmine.pipelines.features import FeaturesOptions
from actionmine.sentiment.ngrams.bags import Bags
from actionmine.sentiment.ngrams.counting import class_frequencies
from actionmine.sentiment.ngrams.preprocessing import NgramOptions, Preprocessing, as_texts
from actionmine.sentiment.ngrams.selection import Selection, pairs_in


class TermVectorizer(TransformerMixin, BaseEstimator):
    """Texts to a sparse matrix of ones, with a column for each term, by code point."""

    def __init__(
        self,
        ngrams: str | int = Preprocessing.ngrams,
        remove: Any = Preprocessing.remove,
        keep_case: bool = False,
        stem: bool = False,
        min_df: int = 1,
    ) -> None:
        self.ngrams = ngrams
        self.remove = remove
        self.keep_case = keep_case
        self.stem = stem
        self.min_df = min_df

    def fit(self, X: Any, y: Any = None) -> Self:
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> csr_array:
        options = NgramOptions(**self.get_params())
        self.preprocessing_ = options.preprocessing
        bags = self.preprocessing_.bags(as_texts(X))
        df = np.bincount(bags.indices, minlength=len(bags.vocabulary))
        self.terms_ = bags.vocabulary.filter(df >= options.min_df).sort()
        return self._ones(bags)

    def transform(self, X: Any) -> csr_array:
        check_is_fitted(self)
        return self._ones(self.preprocessing_.bags(as_texts(X)))

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        check_is_fitted(self)
        return np.array(self.terms_.to_list(), object)

    def _ones(self, bags: Bags) -> csr_array:
        return bags.over(self.terms_).matrix().astype(np.float64)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags


class PresenceEstimator(BaseEstimator):
    """Takes a matrix of counts or weights, in which anything above 0 means that the text has the term."""

    def _presence(self, X: Any) -> csr_array:
        check_non_negative(X, type(self).__name__)
        presence = (csr_array(X) > 0).sorted_indices()
        return csr_array((presence.data, *_narrow(presence.indices, presence.indptr)), shape=presence.shape)

    def _examples(self, X: Any, y: Any) -> tuple[csr_array, np.ndarray, np.ndarray]:
        """Presence, the classes, and each row's class by number."""
        X, y = validate_data(self, X, y, accept_sparse="csr")
        check_classification_targets(y)
        classes, labels = np.unique(y, return_inverse=True)
        return self._presence(X), classes, labels

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.positive_only = tags.target_tags.required = True
        return tags


def _narrow(*indices: np.ndarray) -> list[np.ndarray]:
    """liblinear and the tree take only 32-bit indices."""
    return [
        array.astype(np.int32, copy=False) if array.max(initial=0) < 2**31 else array for array in indices
    ]


class TermSelector(SelectorMixin, PresenceEstimator):
    """Keeps the columns that `features` would. `columns_` lists them best first, beside `scores_`."""

    def __init__(self, selector: str = "ig", top: int | str | None = None, min_df: int = 1) -> None:
        self.selector = selector
        self.top = top
        self.min_df = min_df

    def fit(self, X: Any, y: Any) -> Self:
        options = FeaturesOptions.from_keywords(self.get_params())
        selection = Selection.given(options.selector, options.top, options.words.min_df)
        presence, classes, labels = self._examples(X, y)
        df = class_frequencies(presence.indptr, presence.indices, presence.shape[1], labels, len(classes))
        self.columns_, self.scores_ = selection.choose(df, np.bincount(labels), pairs_in(presence))
        return self

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self)
        return np.isin(np.arange(self.n_features_in_), self.columns_)
