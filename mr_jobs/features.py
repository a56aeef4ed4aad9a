"""`actionmine features`."""

from actionmine.flow import Engine
from actionmine.io.intake import Intake
from actionmine.io.results import Result
from actionmine.pipelines.features import FeaturesOptions, score_ngrams
from mr_jobs.command import Command


class Features(Command):
    """Score the terms of labelled text by what they say about its classes, best first."""

    NAME = "features"
    EXAMPLE = "actionmine features reviews.csv --selector chi2 --top 20"
    OPTIONS = FeaturesOptions

    def produce(self, engine: Engine, intake: Intake, options: FeaturesOptions) -> Result:
        return score_ngrams(engine, intake, options)


if __name__ == "__main__":
    Features.run()
