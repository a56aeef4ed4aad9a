"""python -m mr_jobs.arogs"""

from actionmine.advice.examples import with_examples
from actionmine.flow import Engine
from actionmine.io.intake import Intake
from actionmine.io.results import Result
from actionmine.pipelines.arogs import ActionOptions, action_rules
from mr_jobs.command import Command


class MRActionRules(Command):
    """Find action rules in tweets or a table: which changes move which objects into the wanted class."""

    NAME = "arogs"
    EXAMPLE = "actionmine arogs customers.csv --decision Churn --from Yes --to No --stable gender,age"
    OPTIONS = ActionOptions

    def produce(self, engine: Engine, intake: Intake, options: ActionOptions) -> Result:
        rules, prepared = action_rules(engine, intake, options)
        if options.report:
            rules = with_examples(engine, rules, prepared.rows)
        return rules.as_result(options.save, options.report)


if __name__ == "__main__":
    MRActionRules.run()
