"""`actionmine predict`."""

from actionmine.flow import Engine
from actionmine.io.intake import Intake
from actionmine.io.results import Result
from actionmine.pipelines.predict import PredictOptions, predict
from mr_jobs.chain import ChainStep
from mr_jobs.command import Command


class MRPredict(Command):
    """Write each input row with the class that a model gives its text, and its probability."""

    NAME = "predict"
    EXAMPLE = "actionmine predict tweets.csv --model sentiment.model"
    OPTIONS = PredictOptions

    def steps(self) -> list[ChainStep]:
        return [ChainStep("predict", mapper={"predicted": "a block of rows, with their classes"})]

    def produce(self, engine: Engine, intake: Intake, options: PredictOptions) -> Result:
        return predict(engine, intake, options)


if __name__ == "__main__":
    MRPredict.run()
