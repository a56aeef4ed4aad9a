"""python -m mr_jobs.arogs"""

from typing import Any

from actionmine.flow import Engine
from actionmine.io.results import Result
from actionmine.io.sources import Source
from actionmine.mining.options import ActionOptions
from actionmine.mining.original_files import with_original_files
from actionmine.mining.pipelines import action_rules
from actionmine.rules.examples import with_examples
from mr_jobs.command import Command


class MRActionRules(Command):
    """Find action rules in tweets or a table: which changes move which objects into the wanted class."""

    NAME = "arogs"
    EXAMPLE = "actionmine arogs customers.csv --decision Churn --from Yes --to No --stable gender,age"
    OPTIONS = ActionOptions

    def make_options(self, given: dict[str, Any]) -> ActionOptions:
        return with_original_files(ActionOptions(**given))

    def produce(self, engine: Engine, source: Source, options: ActionOptions) -> Result:
        rules, prepared = action_rules(engine, source, options)
        if options.report:
            rules = with_examples(engine, rules, prepared.rows)
        return rules.as_result(options.save, options.report)


if __name__ == "__main__":
    MRActionRules.run()
