"""python -m mr_jobs.enrich"""

from actionmine.flow import Engine
from actionmine.io.intake import Intake
from actionmine.io.results import Result
from actionmine.pipelines.enrich import EnrichOptions, enrich_tweets
from mr_jobs.chain import ChainStep
from mr_jobs.command import Command


class MREnrich(Command):
    """Turn tweets into the table that arogs mines: sentiment, topics, verb, keyword and binned counts."""

    NAME = "enrich"
    EXAMPLE = "actionmine enrich inputs/tweets.jsonl --format csv"
    OPTIONS = EnrichOptions

    def steps(self) -> list[ChainStep]:
        from mr_jobs.arogs import PREPARING  # here, to spare the command its imports

        return [
            *PREPARING,
            ChainStep(
                "build the table",
                mapper={"rows": "rows as they are mined, under the key of the block that they were read in"},
                reducer={"rows": "that block, back in input order"},
            ),
        ]

    def produce(self, engine: Engine, intake: Intake, options: EnrichOptions) -> Result:
        return enrich_tweets(engine, intake, options)


if __name__ == "__main__":
    MREnrich.run()
