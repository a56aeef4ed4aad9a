"""The `features` pipeline: count every term by class, and keep the best."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from operator import add
from typing import Any

import numpy as np
import polars as pl

from actionmine.flow import Dataset, Engine, Record, Step, part_key, stable_hash
from actionmine.io.results import Result
from actionmine.io.sources import Source
from actionmine.options import one_of, option, output_path
from actionmine.terms.bags import Bags
from actionmine.terms.counting import document_frequencies, frequency_matrix, sum_frequencies
from actionmine.terms.labelled import Classes, LabelledColumns, LabelledOptions, in_batches
from actionmine.terms.preprocessing import Preprocessing
from actionmine.terms.selection import DEFAULT_TOP, SELECTORS, Selection, pair_counts, top

TOP_HELP = f"how many terms to keep, or all (default: {DEFAULT_TOP}; cfs and igdffs find their own number)"


@dataclass(frozen=True, kw_only=True)
class FeaturesOptions(LabelledOptions):
    """Selection."""

    selector: str = option("ig", one_of(*SELECTORS), "NAME", f"one of {', '.join(SELECTORS)} (default: ig)")
    top: int | str | None = option(None, top, "K", TOP_HELP)
    report: str | None = option(None, output_path, "FILE.html", "also write a report")


@dataclass(frozen=True)
class CountTerms(Step):
    """rows → counts/PART: (df of the terms that hash there, label counts) → shortlist: (terms, df)."""

    name = "count terms"
    threaded = True

    columns: LabelledColumns
    preprocessing: Preprocessing
    selection: Selection
    parts: int

    def map(self, records: Iterator[Record]) -> Iterator[Record]:
        label_counts = []

        def counted() -> Iterator[pl.DataFrame]:
            for _, frame in records:
                label_counts.append(self.columns.label_counts(frame))
                for batch in in_batches(frame, self.columns.text):
                    rows, keys = self.columns.labelled(batch)
                    yield document_frequencies(self.preprocessing.bags(rows[self.columns.text]), keys)

        summed = sum_frequencies(counted())
        part_of = stable_hash(summed["term"]) % self.parts if self.parts > 1 else np.zeros(summed.height)
        for part in range(self.parts):  # each needs the classes' sizes, to score its own terms
            yield part_key("counts", part), (summed.filter(part_of == part), label_counts)

    def reduce(self, key: str, values: Iterator[Any]) -> Iterator[Record]:
        label_counts = []

        def partial() -> Iterator[pl.DataFrame]:
            for frequencies, counts in values:
                label_counts.extend(counts)
                yield frequencies

        summed = sum_frequencies(partial())
        classes = Classes.of(label_counts)
        terms, _, df = frequency_matrix(summed, classes.keys, ordered=False)
        rows, _ = self.selection.shortlist(df, classes.totals)
        yield "shortlist", (terms.gather(rows), df[rows])
        if key == part_key("counts", 0):
            yield "classes", classes


@dataclass(frozen=True)
class CountPairs(Step):
    """rows → pairs: for each two of `terms`, how many of one task's texts have both."""

    name = "count pairs of terms"

    columns: LabelledColumns
    preprocessing: Preprocessing
    terms: pl.Series

    def map(self, records: Iterator[Record]) -> Iterator[Record]:
        from scipy.sparse import csr_array

        together = np.zeros((len(self.terms),) * 2, np.int64)
        for _, frame in records:
            for batch in in_batches(self.columns.labelled(frame)[0], self.columns.text):
                together += pair_counts(self._bags(batch).matrix())
        yield "pairs", csr_array(together)

    def _bags(self, batch: pl.DataFrame) -> Bags:
        return self.preprocessing.bags(batch[self.columns.text]).over(self.terms)


@dataclass(frozen=True)
class ChosenTerms:
    """Best first."""

    terms: pl.Series
    scores: np.ndarray
    df: np.ndarray
    classes: Classes
    summary: list[str]


def choose_terms(
    engine: Engine,
    rows: Dataset,
    columns: LabelledColumns,
    preprocessing: Preprocessing,
    selection: Selection,
) -> ChosenTerms:
    counted = engine.run(CountTerms(columns, preprocessing, selection, engine.partitions(rows)), rows)
    classes = next(counted.values("classes"), Classes.of([])).require_two(columns.label)
    shortlists = list(counted.values("shortlist"))
    terms = pl.concat([terms for terms, _ in shortlists])
    order = terms.arg_sort().to_numpy()
    terms, df = terms.gather(order), np.concatenate([df for _, df in shortlists])[order]

    def count_pairs(candidates: np.ndarray) -> np.ndarray:
        pairs = engine.run(CountPairs(columns, preprocessing, terms.gather(candidates)), rows)
        return reduce(add, pairs.values("pairs")).toarray()

    kept, scores = selection.choose(df, classes.totals, count_pairs)
    summary = classes.summary(counted.tally())
    return ChosenTerms(terms.gather(kept), scores, df[kept], classes, summary)


def features(engine: Engine, source: Source, options: FeaturesOptions) -> Result:
    selection = Selection.given(options.selector, options.top, options.min_df)
    columns = LabelledColumns.of(source, options)
    chosen = choose_terms(engine, columns.read(engine, source), columns, options.preprocessing, selection)
    scored = pl.DataFrame({"term": chosen.terms, "score": chosen.scores})
    df = pl.DataFrame(dict(zip(chosen.classes.names, chosen.df.T, strict=True)))
    flat = scored.hstack(df.rename(lambda name: f"df {name}"))
    result = Result(
        lambda: [scored.with_columns(df.to_struct("df"))],
        [*chosen.summary, f"Terms kept by {selection.selector}: {scored.height:,}."],
        flat=lambda: [flat],
    )
    if options.report:
        result.files[options.report] = lambda: _report(chosen, flat, selection.selector)
    return result


def _report(chosen: ChosenTerms, flat: pl.DataFrame, selector: str) -> bytes:
    from actionmine.report.page import Page

    page = Page("Terms", str(chosen.classes))
    page.facts({"Selector": selector, "Terms kept": flat.height})
    best = flat.head(25)
    if best.height:
        with page.figure(f"The first terms, by {selector}.", height=1 + best.height / 4.5) as figure:
            axes = figure.subplots()
            axes.barh(range(best.height), best["score"], tick_label=best["term"].str.head(40).to_list())
            axes.invert_yaxis()
    shown = flat.head(DEFAULT_TOP)
    caption = f"The first {shown.height:,} terms, with the number of texts of each class that have them."
    page.table(shown, caption, {"score": ".4g"})
    return page.to_bytes()
