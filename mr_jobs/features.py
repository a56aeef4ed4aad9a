"""`actionmine features`."""

from actionmine.flow import Engine
from actionmine.io.results import Result
from actionmine.io.sources import Source
from actionmine.terms.features import FeaturesOptions, features
from mr_jobs.command import Command


class Features(Command):
    """Score the terms of labelled text by what they say about its classes, best first."""

    NAME = "features"
    EXAMPLE = "actionmine features reviews.csv --selector chi2 --top 20"
    OPTIONS = FeaturesOptions

    def produce(self, engine: Engine, source: Source, options: FeaturesOptions) -> Result:
        return features(engine, source, options)


if __name__ == "__main__":
    Features.run()
