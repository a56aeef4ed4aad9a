"""`actionmine features`."""

from actionmine.flow import Engine
from actionmine.io.intake import Intake
from actionmine.io.results import Result
from actionmine.pipelines.features import FeaturesOptions, score_ngrams
from mr_jobs.chain import ChainStep
from mr_jobs.command import Command

SELECTING = [
    ChainStep(
        "count terms",
        mapper={"counts": "for a slice of the terms, how many texts of each class have them"},
        reducer={
            "shortlist": "the slice's best terms, with those counts",
            "classes": "the texts of each class",
        },
    ),
    ChainStep("count pairs of terms", mapper={"pairs": "for each two candidates, the texts that have both"}),
]


class Features(Command):
    """Score the terms of labelled text by what they say about its classes, best first."""

    NAME = "features"
    EXAMPLE = "actionmine features reviews.csv --selector chi2 --top 20"
    OPTIONS = FeaturesOptions

    def steps(self) -> list[ChainStep]:
        return SELECTING

    def produce(self, engine: Engine, intake: Intake, options: FeaturesOptions) -> Result:
        return score_ngrams(engine, intake, options)


if __name__ == "__main__":
    Features.run()
