"""python -m mr_jobs.recommend"""

from typing import Any

from actionmine.advice.recommendation import RecommendOptions, recommend
from actionmine.errors import UserError
from actionmine.flow import Engine
from actionmine.io.results import Result
from actionmine.io.sources import Source
from actionmine.rules.storage import load_rules
from mr_jobs.command import Command


class MRRecommend(Command):
    """Give each object that is not yet in the wanted class its best actions, from saved rules."""

    NAME = "recommend"
    EXAMPLE = "actionmine recommend --rules churn.rules customers.csv --id-column customer"
    OPTIONS = RecommendOptions

    def make_options(self, given: dict[str, Any]) -> RecommendOptions:
        if "rules" not in given:
            raise UserError("name the rules that `actionmine arogs --save FILE` wrote, with --rules FILE.")
        return RecommendOptions(**given)

    def produce(self, engine: Engine, source: Source, options: RecommendOptions) -> Result:
        return recommend(engine, source, load_rules(str(options.rules)), options)


if __name__ == "__main__":
    MRRecommend.run()
