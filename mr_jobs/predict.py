"""`actionmine predict`."""

from actionmine.flow import Engine
from actionmine.io.results import Result
from actionmine.io.sources import Source
from actionmine.learn.prediction import PredictOptions, predict
from mr_jobs.command import Command


class Predict(Command):
    """Write each input row with the class that a trained model gives its text."""

    NAME = "predict"
    EXAMPLE = "actionmine predict tweets.csv --model sentiment.model"
    OPTIONS = PredictOptions

    def produce(self, engine: Engine, source: Source, options: PredictOptions) -> Result:
        return predict(engine, source, options)


if __name__ == "__main__":
    Predict.run()
