"""python -m mr_jobs.lers"""

from actionmine.flow import Engine
from actionmine.io.intake import Intake
from actionmine.io.origin import Origin
from actionmine.io.results import Result
from actionmine.pipelines.lers import LersOptions, classification_rules
from actionmine.report.classification import classification_result
from mr_jobs.chain import ChainStep
from mr_jobs.command import Command


class MRClassificationRules(Command):
    """Find the sets of terms that make each class more likely, in tweets or a table."""

    NAME = "lers"
    EXAMPLE = "actionmine lers inputs/paper.csv --decision D --paper --min-support 1"
    OPTIONS = LersOptions

    def steps(self) -> list[ChainStep]:
        from mr_jobs.arogs import PREPARING, SEARCHING  # here, to spare the command its imports

        return [*PREPARING, *SEARCHING]

    def produce(self, engine: Engine, intake: Intake, options: LersOptions) -> Result:
        rules = classification_rules(engine, intake, options)
        return classification_result(rules, options.report, Origin.of(intake, options))


if __name__ == "__main__":
    MRClassificationRules.run()
