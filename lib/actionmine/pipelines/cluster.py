"""The `cluster` command, on any engine."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from actionmine.base.errors import UserError
from actionmine.flow import ROWS, Engine
from actionmine.io.atomic import write_whole
from actionmine.io.intake import Intake
from actionmine.io.origin import Origin
from actionmine.io.results import Frames, Result, reading_summary
from actionmine.pipelines.calls import opened
from actionmine.report.clustering import Findings, report
from actionmine.sentiment.clustering.distances import first_equals
from actionmine.sentiment.clustering.features import CorpusCounts, representation
from actionmine.sentiment.clustering.fitting import NAMES, Fit
from actionmine.sentiment.clustering.lexicons import pattern_words, read_lexicon, vader_words
from actionmine.sentiment.clustering.options import ClusterOptions
from actionmine.sentiment.clustering.steps import (
    LEADERS,
    MEMBERS,
    SUMS,
    Describe,
    Gather,
    Labels,
    lowest_hashes,
)
from actionmine.sentiment.ngrams.counting import sum_frequencies
from actionmine.sentiment.ngrams.preprocessing import Preprocessing


@dataclass(frozen=True)
class Clustering:
    rows: pl.DataFrame  # the input, with `cluster` added
    sizes: dict[str, int]
    scores: dict[str, float]  # accuracy, balanced_accuracy, auc and majority_rate, where there are labels


def cluster(data: Any, **options: Any) -> Clustering:
    """Split the texts of a frame or file into a positive and a negative cluster. Options as the command's."""
    parsed = ClusterOptions.from_keywords(options)
    with opened(data, parsed) as (engine, intake):
        frames, findings = _find(engine, intake, parsed)
        if parsed.report:
            write_whole(parsed.report, report(findings, parsed, Origin.of(intake, parsed)))
        return Clustering(pl.concat(frames()), findings.fit.sizes(), findings.fit.scores())


def find_clusters(engine: Engine, intake: Intake, options: ClusterOptions) -> Result:
    frames, findings = _find(engine, intake, options)
    files = (
        {options.report: lambda: report(findings, options, Origin.of(intake, options))}
        if options.report
        else {}
    )
    added_first = pl.selectors.last(), ~pl.selectors.last()
    return Result(
        frames,
        [*reading_summary(findings.tally["rows"], findings.tally), *findings.summary()],
        readable=lambda: (frame.select(added_first) for frame in frames()),
        files=files,
    )


def _find(engine: Engine, intake: Intake, options: ClusterOptions) -> tuple[Frames, Findings]:
    intake.check_new(options.cluster_column, "--cluster-column")
    lexicon = read_lexicon(options.lexicon) if options.lexicon else None
    describe = Describe(
        intake.column(options.text_column, "--text-column"),
        _labels(intake, options),
        intake.spelling,
        Preprocessing("1", options.remove),
        pattern_words() if lexicon is None else lexicon,
        max(options.exact_limit, options.micro_clusters) + 1,
        options.seed,
    )
    described = engine.run(describe, engine.read(intake, intake.columns))
    tally = described.tally()
    if not tally["texts"]:
        raise UserError(f"the column {describe.text_column!r} holds no text. Name one with --text-column.")

    sample = lowest_hashes((sums[0] for sums in described.values(SUMS)), describe.sample_size)["text"]
    term_votes = sum_frequencies(sums[1] for sums in described.values(SUMS))
    corpus = CorpusCounts(tally["texts"], tally["votes"], term_votes)
    sampled = describe.describe(sample)
    is_exact = len(sample) <= options.exact_limit
    leading = sampled if is_exact else describe.describe(sample.head(options.micro_clusters))
    opinions = vader_words() if lexicon is None else lexicon
    space = representation(options.features, corpus, leading.bags.vocabulary.sort(), opinions)
    leaders = space.points(leading)
    leaders = leaders[np.unique(first_equals(leaders))]

    gathered = engine.run(Gather(space, leaders), described)
    members, tones = (np.sum(parts, axis=0) for parts in zip(*gathered.values(MEMBERS), strict=True))
    fit = Fit.of(leaders, members, tones, options.method, options.seed)
    cluster_of = pl.Series(options.cluster_column, NAMES).gather(fit.is_positive.astype(int))

    def frames() -> Iterator[pl.DataFrame]:
        for rows, found in zip(described.values(ROWS), gathered.values(LEADERS), strict=True):
            yield rows.with_columns(cluster_of.gather(found))

    return frames, Findings(fit, tally, is_exact, describe.labels, sample, sampled, space)


def _labels(intake: Intake, options: ClusterOptions) -> Labels | None:
    key_of, named = intake.spelling.key_of, options.label_column
    if both := set(map(key_of, options.positive)) & set(map(key_of, options.negative)):
        raise UserError(f"--positive and --negative both name {min(both)!r}. Give each label to one of them.")
    column = intake.column(named, "--label-column") if named else intake.find("label")
    return Labels(column, options.negative, options.positive) if column else None
