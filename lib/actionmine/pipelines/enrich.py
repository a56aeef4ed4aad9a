"""`enrich`: tweets in, the table that is mined out."""

from dataclasses import dataclass
from typing import Any

import polars as pl

from actionmine.base.errors import UserError
from actionmine.base.options import Options, group, report_option
from actionmine.flow import ROWS, Engine
from actionmine.io.intake import Intake
from actionmine.io.options import ReadOptions
from actionmine.io.results import Result
from actionmine.pipelines.calls import records_of
from actionmine.pipelines.preparation import prepare
from actionmine.report.summaries import with_table_report
from actionmine.tables.options import ColumnOptions
from actionmine.tweets.columns import ID, is_tweets
from actionmine.tweets.options import TweetOptions
from actionmine.tweets.recipe import KEYWORD, SENTIMENT, TEXT, VERB
from actionmine.tweets.steps import WriteTable


@dataclass(frozen=True, kw_only=True)
class EnrichOptions(Options):
    """Report."""

    report: str | None = report_option()
    columns: ColumnOptions = group(ColumnOptions)
    tweets: TweetOptions = group(TweetOptions)
    read: ReadOptions = group(ReadOptions)


def enrich(data: Any, **options: Any) -> pl.DataFrame:
    """The table that is mined for these tweets, with the options of `actionmine enrich`."""
    return records_of(enrich_tweets, data, EnrichOptions.from_keywords(options))


def enrich_tweets(engine: Engine, intake: Intake, options: EnrichOptions) -> Result:
    if not is_tweets(intake, options.tweets):
        raise UserError(
            f"Name the tweets' text with --text-column. The columns are: {', '.join(intake.columns[:30])}."
        )
    prepared = prepare(engine, intake, options.columns, options.tweets)
    assert prepared.recipe
    layout, read = prepared.layout, prepared.origins
    shown = list(dict.fromkeys([*([ID] if ID in read else []), TEXT, SENTIMENT, VERB, KEYWORD, *read]))
    step = WriteTable(shown, [layout.decision, *layout.attributes], prepared.recipe, layout.spelling)
    table = engine.run(step, prepared.rows)
    return with_table_report(Result(lambda: table.values(ROWS), prepared.summary), options.report)
