"""python -m mr_jobs.recommend"""

from typing import Any

from actionmine.advice.loading import read_rules
from actionmine.base.errors import UserError
from actionmine.flow import Engine
from actionmine.io.intake import Intake
from actionmine.io.results import Result
from actionmine.pipelines.recommend import RecommendOptions, advise
from mr_jobs.chain import ChainStep
from mr_jobs.command import Command


class MRRecommend(Command):
    """Give each object its chance of the wanted class and its best actions, from saved rules or a plan."""

    NAME = "recommend"
    EXAMPLE = "actionmine recommend --rules churn.rules customers.csv --id-column customer"
    OPTIONS = RecommendOptions

    def make_options(self, given: dict[str, Any]) -> RecommendOptions:
        if "rules" not in given:
            raise UserError(
                "name the rules that `arogs` or `plan` wrote with --save FILE, with --rules FILE."
            )
        return RecommendOptions.from_keywords(given)

    def steps(self) -> list[ChainStep]:
        return [
            ChainStep(
                "recommend",
                mapper={
                    "advice": "a block of objects, with their best actions",
                    "clues": "hints at the decimal mark",
                },
            ),
        ]

    def produce(self, engine: Engine, intake: Intake, options: RecommendOptions) -> Result:
        return advise(engine, intake, read_rules(str(options.rules)), options).result()


if __name__ == "__main__":
    MRRecommend.run()
