"""python -m mr_jobs.enrich"""

from actionmine.flow import Engine
from actionmine.io.results import Result
from actionmine.io.sources import Source
from actionmine.tweets.enrichment import enrich_tweets
from actionmine.tweets.options import TweetOptions
from mr_jobs.command import Command


class MREnrich(Command):
    """Turn tweets into the table that arogs mines: sentiment, verb, keyword and binned counts."""

    NAME = "enrich"
    EXAMPLE = "actionmine enrich inputs/tweets.jsonl --format csv"
    OPTIONS = TweetOptions

    def produce(self, engine: Engine, source: Source, options: TweetOptions) -> Result:
        return enrich_tweets(engine, source, options)


if __name__ == "__main__":
    MREnrich.run()
