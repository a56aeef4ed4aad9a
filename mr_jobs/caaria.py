from actionmine.flow import Engine
from actionmine.io.intake import Intake
from actionmine.io.results import Result
from actionmine.pipelines.caaria import CaariaOptions, reduce_texts
from mr_jobs.chain import ChainStep
from mr_jobs.command import Command


class Caaria(Command):
    """Merge similar texts of one class into fewer rows, which `train` accepts."""

    NAME = "caaria"
    EXAMPLE = "actionmine caaria labelled.csv > merged.jsonl"
    OPTIONS = CaariaOptions

    def steps(self) -> list[ChainStep]:
        return [
            ChainStep(
                "find terms",
                mapper={
                    "terms": "labelled rows, with their terms and signatures",
                    "counts": "a block's rows by class",
                    "frequencies": "how many texts have each term",
                },
            ),
            ChainStep(
                "merge rows",
                mapper={"merged": "rows, parted into blocks of similar texts"},
                reducer={"merged": "one block, merged"},
            ),
        ]

    def produce(self, engine: Engine, intake: Intake, options: CaariaOptions) -> Result:
        return reduce_texts(engine, intake, options)


if __name__ == "__main__":
    Caaria.run()
