"""Which fold each text is tested in."""

import numpy as np
import polars as pl

from actionmine.base.errors import UserError
from actionmine.text.arrays import positions

MOST_FOLDS = 1000


def stratified_folds(labels: np.ndarray, fingerprints: np.ndarray, folds: int, seed: int) -> np.ndarray:
    """Deal each class to the folds in random order. Copies stay together, or one would give another away."""
    distinct, copy_of = np.unique(fingerprints, return_inverse=True)
    if len(distinct) < folds:
        raise UserError(
            f"--folds: {len(distinct)} different text{'s' * (len(distinct) != 1)} cannot fill {folds} folds. "
            "Ask for fewer folds, or add texts."
        )
    label_of = np.full(len(distinct), labels.max())
    np.minimum.at(label_of, copy_of, labels)
    fold_of = np.empty(len(distinct), np.int64)
    chance = np.random.PCG64(seed).random_raw(len(distinct))
    fold_of[np.lexsort((chance, label_of))] = np.arange(len(distinct)) % folds
    return fold_of[copy_of]


def given_folds(cells: pl.Series, column: str) -> np.ndarray:
    if cells.has_nulls():
        raise UserError(
            f"--fold-column: {column!r} is empty in {cells.null_count():,} of the labelled rows. "
            "Give each a fold."
        )
    names = cells.unique().sort()
    if not 2 <= len(names) <= MOST_FOLDS:
        raise UserError(
            f"--fold-column: expected 2 to {MOST_FOLDS:,} different values in {column!r}, "
            f"but found {len(names):,}. Name the column that holds each text's fold."
        )
    return positions(cells, names)
