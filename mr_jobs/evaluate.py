"""`actionmine evaluate`."""

from actionmine.flow import Engine
from actionmine.io.intake import Intake
from actionmine.io.results import Result
from actionmine.pipelines.evaluate import EvaluateOptions, score_grid
from mr_jobs.chain import ChainStep
from mr_jobs.command import Command
from mr_jobs.train import VECTORIZING


class Evaluate(Command):
    """Score a grid of selectors and classifiers on texts that they were not trained on."""

    NAME = "evaluate"
    EXAMPLE = "actionmine evaluate reviews.csv --selector ig,chi2 --top 100,400 --classifier nb,svm"
    OPTIONS = EvaluateOptions

    def steps(self) -> list[ChainStep]:
        return [
            VECTORIZING,
            ChainStep("evaluate", mapper={"outcome": "for one fold, how some cells of the grid did"}),
        ]

    def produce(self, engine: Engine, intake: Intake, options: EvaluateOptions) -> Result:
        return score_grid(engine, intake, options)


if __name__ == "__main__":
    Evaluate.run()
