"""`actionmine evaluate`."""

from actionmine.flow import Engine
from actionmine.io.results import Result
from actionmine.io.sources import Source
from actionmine.learn.evaluation import EvaluateOptions, evaluate
from mr_jobs.command import Command


class Evaluate(Command):
    """Score a grid of selectors and classifiers on texts that they were not trained on."""

    NAME = "evaluate"
    EXAMPLE = "actionmine evaluate reviews.csv --selector ig,chi2 --top 100,400 --classifier nb,svm"
    OPTIONS = EvaluateOptions

    def produce(self, engine: Engine, source: Source, options: EvaluateOptions) -> Result:
        return evaluate(engine, source, options)


if __name__ == "__main__":
    Evaluate.run()
