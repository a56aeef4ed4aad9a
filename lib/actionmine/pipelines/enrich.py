"""`enrich`: tweets in, the table that is mined out."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import polars as pl

from actionmine.base.errors import UserError
from actionmine.base.options import Options, group, report_option
from actionmine.flow import ROWS, Engine
from actionmine.io.intake import Intake
from actionmine.io.options import ReadOptions
from actionmine.io.origin import Origin
from actionmine.io.results import Result
from actionmine.pipelines.calls import records_of
from actionmine.pipelines.preparation import prepare
from actionmine.report.enrichment import with_table_report
from actionmine.sentiment.learn.model_file import PROBABILITY
from actionmine.tables.columns import TOPICS
from actionmine.tables.options import ColumnOptions
from actionmine.tweets.columns import ID, is_tweets
from actionmine.tweets.options import TweetOptions
from actionmine.tweets.recipe import CHANCE, KEYWORD, SENTIMENT, TEXT, VERB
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
    prepared = prepare(engine, intake, options.columns, options.tweets, use="table")
    layout, recipe, read = prepared.layout, prepared.recipe, prepared.origins
    assert recipe
    has_chance = recipe.uses_built_in or (recipe.cleans and recipe.model and recipe.model.calibration)
    derived = [SENTIMENT, *[CHANCE] * bool(has_chance), *recipe.derives & {TOPICS}, VERB, KEYWORD]
    shown = {name: name for name in [*([ID] if ID in read else []), TEXT, *derived, *read]}
    if has_chance:
        shown[CHANCE] = f"{SENTIMENT}_{PROBABILITY}" if PROBABILITY in read else PROBABILITY
    step = WriteTable(shown, [layout.decision, *layout.attributes], recipe, layout.spelling)
    table = engine.run(step, prepared.rows)

    def flat() -> Iterator[pl.DataFrame]:
        return (rows.with_columns(pl.col(pl.List(pl.String)).list.join("; ")) for rows in table.values(ROWS))

    return with_table_report(
        Result(lambda: table.values(ROWS), prepared.summary, flat), options.report, Origin.of(intake, options)
    )
