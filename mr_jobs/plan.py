"""python -m mr_jobs.plan"""

from actionmine.advice.examples import with_examples
from actionmine.flow import Engine
from actionmine.io.intake import Intake
from actionmine.io.results import Result
from actionmine.pipelines.plan import PlanOptions, make_plan
from mr_jobs.arogs import ADVISING, PREPARING, QUOTING, READING_COSTS
from mr_jobs.chain import ChainStep
from mr_jobs.command import Command


class MRPlan(Command):
    """Choose the few actions that together convert the most objects, or earn the most."""

    NAME = "plan"
    EXAMPLE = "actionmine plan customers.csv --decision Churn --from Yes --to No --stable gender,age"
    OPTIONS = PlanOptions

    def steps(self) -> list[ChainStep]:
        counting = ChainStep(
            "count who takes each action", mapper={"counts": "each action's takers, among some of the rows"}
        )
        return [READING_COSTS, *PREPARING, *ADVISING, counting, QUOTING]

    def produce(self, engine: Engine, intake: Intake, options: PlanOptions) -> Result:
        plan, prepared = make_plan(engine, intake, options)
        if options.report:
            plan = with_examples(engine, plan, prepared.rows)
        return plan.as_result(options.save, options.report)


if __name__ == "__main__":
    MRPlan.run()
