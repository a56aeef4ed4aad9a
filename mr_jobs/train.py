"""`actionmine train`."""

from actionmine.flow import Engine
from actionmine.io.intake import Intake
from actionmine.io.results import Result
from actionmine.pipelines.train import TrainOptions, train_to_file
from mr_jobs.chain import ChainStep
from mr_jobs.command import Command
from mr_jobs.features import SELECTING

VECTORIZING = ChainStep(
    "find terms", mapper={"batch": "labelled texts as counts of terms", "labels": "the texts of each class"}
)
SAMPLING = ChainStep("sample texts", mapper={"sample": "the texts with the lowest hashes, to calibrate on"})


class Train(Command):
    """Train a classifier on labelled text, and write it to one file."""

    NAME = "train"
    EXAMPLE = "actionmine train reviews.csv --model sentiment.model"
    OPTIONS = TrainOptions

    def steps(self) -> list[ChainStep]:
        return [*SELECTING, VECTORIZING, SAMPLING]

    def produce(self, engine: Engine, intake: Intake, options: TrainOptions) -> Result:
        return train_to_file(engine, intake, options)


if __name__ == "__main__":
    Train.run()
