"""Labelled text, as it comes from the input: its columns, and its classes."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import polars as pl

from actionmine.base.cells import Spelling, commonest_spellings
from actionmine.base.errors import UserError
from actionmine.base.options import Options, option, text
from actionmine.flow import Dataset, Engine
from actionmine.io.intake import Intake
from actionmine.io.limits import MOST_CLASSES
from actionmine.io.results import reading_summary
from actionmine.io.tallies import SKIPPED
from actionmine.sentiment.ngrams.preprocessing import text_column_option
from actionmine.tables.notes import alike_note

_BATCH_BYTES = 4 << 20  # of text, whose tokens take several times as much

_COUNTS = pl.Schema({"key": pl.String, "spelling": pl.String, "count": pl.Int64})


@dataclass(frozen=True, kw_only=True)
class LabelledOptions(Options):
    """Labelled text."""

    text_column: str = text_column_option()
    label_column: str = option("label", text, "NAME", "the column of classes (default: label)")


@dataclass(frozen=True)
class Classes:
    """In the order of their keys, by code point."""

    keys: list[str]
    names: list[str]
    totals: np.ndarray
    unlabelled: int

    @classmethod
    def of(cls, partial: Iterable[pl.DataFrame]) -> "Classes":
        """From the `label_counts` of any number of batches."""
        counts = commonest_spellings(pl.concat([pl.DataFrame(schema=_COUNTS), *partial]))
        known = counts.drop_nulls("key").sort("key")
        _refuse_too_many(known["key"])
        unlabelled = int(counts["count"].sum() - known["count"].sum())  # type: ignore[operator]
        return cls(known["key"].to_list(), known["spelling"].to_list(), known["count"].to_numpy(), unlabelled)

    def require_two(self, column: str) -> "Classes":
        if len(self.keys) < 2:
            found = f"every label is {self.names[0]!r}" if self.keys else "no row has a label"
            raise UserError(
                f"--label-column: in column {column!r}, {found}. Texts of at least two classes are needed."
            )
        return self

    def summary(self, tally: Mapping[str, int]) -> list[str]:
        """`tally` is that of the step which read the input."""
        skipped = {**tally, SKIPPED + "rows with no label": self.unlabelled}
        alike = alike_note({"the labels": pl.Series(self.names, dtype=pl.String)})
        return [*reading_summary(int(self.totals.sum()) + self.unlabelled, skipped), f"{self}.", *alike]

    def __str__(self) -> str:
        sizes = [f"{name} {total:,}" for name, total in zip(self.names[:8], self.totals, strict=False)]
        more = " and others" if len(self.names) > len(sizes) else ""
        return f"{self.totals.sum():,} texts in {len(self.names)} classes: {', '.join(sizes)}{more}"


@dataclass(frozen=True)
class LabelledColumns:
    text: str
    label: str
    spelling: Spelling

    @classmethod
    def of(cls, intake: Intake, options: LabelledOptions) -> "LabelledColumns":
        texts = intake.column(options.text_column, "--text-column")
        labels = intake.column(options.label_column, "--label-column")
        if texts == labels:
            raise UserError(f"--text-column and --label-column both name {texts!r}. Name two columns.")
        return cls(texts, labels, intake.spelling)

    def read(self, engine: Engine, intake: Intake, *others: str) -> Dataset:
        return engine.read(intake, list(dict.fromkeys([self.text, self.label, *others])))

    def label_counts(self, frame: pl.DataFrame) -> pl.DataFrame:
        """Rows of `key, spelling, count`; the key is null where the label is missing."""
        cells = frame[self.label].alias("cell").value_counts()
        spellings = self.spelling.clean(cells["cell"])
        columns = {"key": self.spelling.key(spellings), "spelling": spellings, "count": cells["count"]}
        counts = pl.DataFrame(columns, _COUNTS)
        _refuse_too_many(counts["key"])
        return counts

    def labelled(self, frame: pl.DataFrame) -> tuple[pl.DataFrame, pl.Series]:
        """The rows that have a label, and their classes' keys."""
        keys = self.spelling.keys(frame[self.label])
        return frame.filter(keys.is_not_null()), keys.drop_nulls()


def in_batches(frame: pl.DataFrame, text_column: str) -> Iterator[pl.DataFrame]:
    """Slices with a few megabytes of text each."""
    size = int(frame[text_column].str.len_bytes().cast(pl.Int64).sum())
    return frame.iter_slices(1 + frame.height // (1 + size // _BATCH_BYTES))


def _refuse_too_many(keys: pl.Series) -> None:
    if keys.drop_nulls().n_unique() > MOST_CLASSES:
        raise UserError(
            f"--label-column: the column has more than {MOST_CLASSES:,} different values, the limit for "
            "classes. Name the column that holds each text's class."
        )
