"""The `features` pipeline: count every term by class, and keep the best."""

from dataclasses import dataclass
from typing import Any

import polars as pl

from actionmine.base.options import Options, group, one_of, option, report_option
from actionmine.flow import Engine
from actionmine.io.intake import Intake
from actionmine.io.options import ReadOptions
from actionmine.io.origin import Origin
from actionmine.io.results import Result
from actionmine.pipelines.calls import records_of
from actionmine.sentiment.ngrams.labelled import LabelledColumns, LabelledOptions
from actionmine.sentiment.ngrams.preprocessing import NgramOptions
from actionmine.sentiment.ngrams.selection import DEFAULT_TOP, SELECTORS, Selection, top
from actionmine.sentiment.ngrams.steps import choose_ngrams

TOP_HELP = f"how many terms to keep, or all (default: {DEFAULT_TOP}; cfs and igdffs find their own number)"


@dataclass(frozen=True, kw_only=True)
class FeaturesOptions(Options):
    """Selection."""

    selector: str = option("ig", one_of(*SELECTORS), "NAME", f"one of {', '.join(SELECTORS)} (default: ig)")
    top: int | str | None = option(None, top, "K", TOP_HELP)
    report: str | None = report_option()
    labelled: LabelledOptions = group(LabelledOptions)
    words: NgramOptions = group(NgramOptions)
    read: ReadOptions = group(ReadOptions)


def features(data: Any, **options: Any) -> pl.DataFrame:
    """The best terms, their scores, and how many texts of each class have them."""
    return records_of(score_ngrams, data, FeaturesOptions.from_keywords(options))


def score_ngrams(engine: Engine, intake: Intake, options: FeaturesOptions) -> Result:
    selection = Selection.given(options.selector, options.top, options.words.min_df)
    columns = LabelledColumns.of(intake, options.labelled)
    chosen = choose_ngrams(
        engine, columns.read(engine, intake), columns, options.words.preprocessing, selection
    )
    scored = pl.DataFrame({"term": chosen.terms, "score": chosen.scores})
    df = pl.DataFrame(dict(zip(chosen.classes.names, chosen.df.T, strict=True)))
    flat = scored.hstack(df.rename(lambda name: f"df {name}"))
    result = Result(
        lambda: [scored.with_columns(df.to_struct("df"))],
        [*chosen.summary, f"Terms kept by {selection.selector}: {scored.height:,}."],
        flat=lambda: [flat],
    )
    if options.report:
        from actionmine.report.features import features_report

        result.files[options.report] = lambda: features_report(
            chosen, flat, selection.selector, Origin.of(intake, options)
        )
    return result
