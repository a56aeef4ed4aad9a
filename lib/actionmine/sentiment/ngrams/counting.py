"""Document frequencies: in how many texts of each class a term occurs. Partial counts add up."""

from collections.abc import Iterable, Sequence

import numpy as np
import polars as pl

from actionmine.base.errors import UserError
from actionmine.sentiment.ngrams.bags import Bags, rows_of
from actionmine.text.arrays import encode, positions

_SCHEMA = pl.Schema({"term": pl.String, "label": pl.String, "df": pl.Int64})
MOST_CELLS = 100_000_000  # terms times classes, in one process
_PENDING_ROWS = 1 << 20


def document_frequencies(terms: pl.Series | Bags, labels: pl.Series) -> pl.DataFrame:
    """Rows of `term, label, df`, in no fixed order. Texts with a null label are not counted."""
    bags = terms if isinstance(terms, Bags) else Bags.of_lists(terms)
    classes, class_of = encode(labels.cast(pl.String))
    entry_classes = class_of[rows_of(bags.indptr)]
    cells = (bags.indices.astype(np.int64) * len(classes) + entry_classes)[entry_classes >= 0]
    cells, counts = np.unique(cells, return_counts=True)
    term, label = np.divmod(cells, max(len(classes), 1))
    columns = {"term": bags.vocabulary.gather(term), "label": classes.gather(label), "df": counts}
    return pl.DataFrame(columns, _SCHEMA)


def sum_frequencies(partial: Iterable[pl.DataFrame]) -> pl.DataFrame:
    """Add up such frames as they come, holding little more than the sum."""

    def added(frames: list[pl.DataFrame]) -> pl.DataFrame:
        return pl.concat(frames).group_by("term", "label").agg(pl.col("df").sum())

    frames = [pl.DataFrame(schema=_SCHEMA)]
    pending = 0
    for frame in partial:
        frames.append(frame)
        pending += frame.height
        if pending > max(_PENDING_ROWS, frames[0].height):
            frames, pending = [added(frames)], 0
    return added(frames) if pending else frames[0]


def frequency_matrix(
    summed: pl.DataFrame, classes: Sequence[str] | None = None, ordered: bool = True
) -> tuple[pl.Series, list[str], np.ndarray]:
    """Terms (by code point, if `ordered`), classes, and `df[term, class]`.

    Pass `classes` where some may have no term; otherwise they are the labels found, by code point.
    """
    labels = summed["label"].unique().sort() if classes is None else pl.Series(classes, dtype=pl.String)
    terms = summed["term"].unique().sort() if ordered else summed["term"].unique()
    _check_cells(len(terms), len(labels))
    df = np.zeros((len(terms), len(labels)), np.int64)
    column = positions(summed["label"], labels)
    known = column >= 0
    df[positions(summed["term"], terms)[known], column[known]] = summed["df"].to_numpy()[known]
    return terms, labels.to_list(), df


def class_frequencies(
    indptr: np.ndarray, indices: np.ndarray, width: int, labels: np.ndarray, classes: int
) -> np.ndarray:
    """`df[term, class]` of a sparse Boolean matrix whose rows have these class numbers."""
    _check_cells(width, classes)
    cells = indices.astype(np.int64) * classes + np.repeat(labels, np.diff(indptr))
    return np.bincount(cells, minlength=width * classes).reshape(width, classes)


def _check_cells(terms: int, classes: int) -> None:
    if terms * classes > MOST_CELLS:
        raise UserError(
            f"{terms:,} terms in {classes:,} classes need more than {MOST_CELLS:,} counts, the limit for one "
            "process. Use --ngrams 1, or fewer classes."
        )
