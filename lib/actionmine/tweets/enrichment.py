"""`enrich`: tweets in, the table that is mined out."""

from actionmine.errors import UserError
from actionmine.flow import ROWS, Engine
from actionmine.io.results import Result
from actionmine.io.sources import Source
from actionmine.mining.options import EnrichOptions
from actionmine.mining.preparation import prepare
from actionmine.report.summaries import with_table_report
from actionmine.tweets.columns import ID, is_tweets
from actionmine.tweets.recipe import KEYWORD, SENTIMENT, TEXT, VERB
from actionmine.tweets.steps import WriteTable


def enrich_tweets(engine: Engine, source: Source, options: EnrichOptions) -> Result:
    if not is_tweets(source, options):
        raise UserError(
            f"Name the tweets' text with --text-column. The columns are: {', '.join(source.columns[:30])}."
        )
    prepared = prepare(engine, source, options)
    assert prepared.recipe
    layout, read = prepared.layout, prepared.read_columns
    shown = list(dict.fromkeys([*([ID] if ID in read else []), TEXT, SENTIMENT, VERB, KEYWORD, *read]))
    step = WriteTable(shown, [layout.decision, *layout.attributes], prepared.recipe, layout.spelling)
    table = engine.run(step, prepared.rows)
    return with_table_report(Result(lambda: table.values(ROWS), prepared.summary), options.report)
