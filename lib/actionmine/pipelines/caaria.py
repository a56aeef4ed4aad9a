"""The `caaria` command, on any engine."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from actionmine.base.errors import UserError
from actionmine.base.options import Options, group, option, report_option, whole
from actionmine.flow import ROWS, TALLY, Engine, Record, Step, part_key
from actionmine.io.intake import Intake
from actionmine.io.options import ReadOptions
from actionmine.io.origin import Origin
from actionmine.io.results import Result
from actionmine.pipelines.calls import records_of
from actionmine.report.reduction import report
from actionmine.sentiment.ngrams.bags import Bags, rows_of
from actionmine.sentiment.ngrams.counting import document_frequencies, sum_frequencies
from actionmine.sentiment.ngrams.labelled import Classes, LabelledColumns, LabelledOptions
from actionmine.sentiment.ngrams.preprocessing import (
    NgramOptions,
    Preprocessing,
    ngrams_option,
    remove_option,
)
from actionmine.sentiment.reduction.blocks import Blocks, signatures
from actionmine.sentiment.reduction.merging import absorbers
from actionmine.sentiment.reduction.options import OverlapOptions

TERMS, COUNTS, FREQUENCIES, MERGED = "terms", "counts", "frequencies", "merged"


@dataclass(frozen=True, kw_only=True)
class _MergedNgramOptions(NgramOptions):
    """Terms."""

    ngrams: str = ngrams_option("1")
    remove: tuple[str, ...] = remove_option("urls", "mentions", "numbers", "punctuation", "stop-words")


@dataclass(frozen=True, kw_only=True)
class CaariaOptions(Options):
    """Reduction."""

    block_rows: int = option(
        50_000, whole(2), "N", "divide a class of more than N rows into blocks of about N (default: 50000)"
    )
    report: str | None = report_option()
    merging: OverlapOptions = group(OverlapOptions)
    labelled: LabelledOptions = group(LabelledOptions)
    words: NgramOptions = group(_MergedNgramOptions)
    read: ReadOptions = group(ReadOptions)


@dataclass(frozen=True)
class FindNgrams(Step):
    """ROWS give TERMS (the labelled rows, with terms and signatures) and COUNTS, frame by frame."""

    name = "find terms"
    threaded = True

    columns: LabelledColumns
    preprocessing: Preprocessing
    counts_terms: bool

    def map(self, records: Iterator[Record]) -> Iterator[Record]:
        frequencies = sum_frequencies([])
        for key, frame in records:
            label_counts = self.columns.label_counts(frame)
            keys = self.columns.spelling.keys(frame[self.columns.label])
            rows = pl.DataFrame({"key": keys, "text": frame[self.columns.text].fill_null("")})
            rows = rows.with_row_index("row").drop_nulls("key")
            bags = self.preprocessing.bags(rows["text"])
            rows = rows.with_columns(*signatures(bags), terms=bags.lists())
            sizes = rows.group_by("key", "bucket").len("size")
            yield TERMS + key.removeprefix(ROWS), rows
            yield COUNTS + key.removeprefix(ROWS), (key.removeprefix(ROWS), frame.height, label_counts, sizes)
            if self.counts_terms:
                frequencies = sum_frequencies([frequencies, document_frequencies(bags, rows["key"])])
        if frequencies.height:
            yield FREQUENCIES, frequencies


@dataclass(frozen=True)
class MergeBlocks(Step):
    """TERMS are shuffled by block, and each block gives one frame of MERGED rows."""

    name = "merge rows"
    reads = (TERMS,)
    light = True
    threaded = True

    first_rows: dict[str, int]  # the number of each frame's first row in the whole input
    blocks: Blocks
    labels: dict[str, str]
    overlap: OverlapOptions
    vocabulary: pl.Series | None

    def map(self, records: Iterator[Record]) -> Iterator[Record]:
        for key, rows in records:
            numbered = rows.select(
                "key",
                "text",
                "terms",
                row=pl.col("row").cast(pl.Int64) + self.first_rows[key.removeprefix(TERMS)],
                block=self.blocks.numbers(rows),
            )
            for (block,), part in numbered.partition_by("block", as_dict=True).items():
                yield part_key(MERGED, block), part

    def reduce(self, key: str, values: Iterator[Any]) -> Iterator[Record]:
        rows = pl.concat(values).sort("row")
        bags = Bags.stacked([Bags.of_lists(rows["terms"])], self.vocabulary)
        absorber = absorbers(bags.indptr, bags.indices, self.overlap, len(bags.vocabulary))
        merged = _merged(rows, bags, absorber).insert_column(
            1, pl.lit(self.labels[rows["key"][0]]).alias("label")
        )
        yield key, merged
        yield TALLY, Counter(merged=merged.height)


def _merged(rows: pl.DataFrame, bags: Bags, absorber: np.ndarray) -> pl.DataFrame:
    """A group's `text` joins the texts that first bring it a term, so reading it again gives `terms`."""
    seeds, group = np.unique(absorber, return_inverse=True)
    holders = rows_of(bags.indptr)
    _, firsts = np.unique(group[holders] * len(bags.vocabulary) + bags.indices, return_index=True)
    brings_term = np.zeros(rows.height, bool)
    brings_term[holders[firsts]] = brings_term[seeds] = True
    groups = (
        rows.with_columns(group=group, text=pl.when(pl.Series(brings_term)).then("text"))
        .group_by("group", maintain_order=True)
        .agg("text", rows="row")
    )
    union = Bags.of_pairs(bags.vocabulary, group[holders[firsts]], bags.indices[firsts], len(seeds))
    return groups.select(pl.col("text").list.join("\n"), terms=union.lists(), rows="rows")


def reduce_texts(engine: Engine, intake: Intake, options: CaariaOptions) -> Result:
    columns = LabelledColumns.of(intake, options.labelled)
    counts_terms = options.merging.overlap_of == "vocabulary" or options.words.min_df > 1
    found = engine.run(
        FindNgrams(columns, options.words.preprocessing, counts_terms), columns.read(engine, intake)
    )
    counts = list(found.values(COUNTS))
    classes = Classes.of(label_counts for _, _, label_counts, _ in counts)
    if not classes.keys:
        raise UserError(f"--label-column: in column {columns.label!r}, no row has a label. Name another.")
    frames, heights, _, sizes = zip(*counts, strict=True)
    vocabulary = None
    if counts_terms:
        df = sum_frequencies(found.values(FREQUENCIES)).group_by("term").agg(pl.col("df").sum())
        vocabulary = df.filter(pl.col("df") >= options.words.min_df)["term"].sort()
    step = MergeBlocks(
        dict(zip(frames, np.cumsum([1, *heights]).tolist(), strict=False)),
        Blocks.planned(pl.concat(sizes), options.block_rows),
        dict(zip(classes.keys, classes.names, strict=True)),
        options.merging,
        vocabulary,
    )
    merged = engine.run(step, found)
    outcome = _outcome(int(classes.totals.sum()), merged.tally()["merged"], step, options)
    spaced = (
        pl.col("terms", "rows")
        .cast(pl.List(pl.String))
        .list.join(" " if options.words.ngrams == "1" else ", ")
    )
    result = Result(
        lambda: merged.values(MERGED),
        [*classes.summary(found.tally()), *outcome],
        flat=lambda: (frame.with_columns(spaced) for frame in merged.values(MERGED)),
        readable=lambda: (
            frame.select("label", spaced).select("label", "rows", "terms") for frame in merged.values(MERGED)
        ),
    )
    if options.report:
        origin = Origin.of(intake, options)
        result.files[options.report] = lambda: report(merged.values(MERGED), outcome, result.summary, origin)
    return result


def _outcome(before: int, after: int, step: MergeBlocks, options: CaariaOptions) -> list[str]:
    sentences = [f"Rows after merging: {after:,} of {before:,}, {1 - after / before:.1%} fewer."]
    if before == after and step.vocabulary is not None and options.merging.overlap_of == "vocabulary":
        sentences.append(
            f"No two classmates share {float(options.merging.overlap):.1%} "
            f"of all {len(step.vocabulary):,} terms. "
            "Try --overlap-of tweet."
        )
    if step.blocks.count > len(step.labels):
        sentences.append(
            f"Classes of over {options.block_rows:,} rows were divided, giving {step.blocks.count:,} blocks; "
            "rows merge only within a block."
        )
    return sentences


def caaria(data: Any, **options: Any) -> pl.DataFrame:
    """Merge the labelled texts of a frame or file into rows of `text, label, terms, rows`."""
    return records_of(reduce_texts, data, CaariaOptions.from_keywords(options))
