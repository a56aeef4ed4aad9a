"""`actionmine train`."""

from actionmine.flow import Engine
from actionmine.io.results import Result
from actionmine.io.sources import Source
from actionmine.learn.training import TrainOptions, train
from mr_jobs.command import Command


class Train(Command):
    """Train a classifier on labelled text, and write it to one file."""

    NAME = "train"
    EXAMPLE = "actionmine train reviews.csv --model sentiment.model"
    OPTIONS = TrainOptions

    def produce(self, engine: Engine, source: Source, options: TrainOptions) -> Result:
        return train(engine, source, options)


if __name__ == "__main__":
    Train.run()
