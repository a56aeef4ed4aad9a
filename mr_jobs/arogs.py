"""python -m mr_jobs.arogs

The chain of steps from tweets or a table to action rules, with the keys and values that each emits.
A value is a batch of thousands of rows. Between steps, the driver reads small results, such as a
column's cuts, and hands them to the next. A table skips the steps for tweets.
"""

from actionmine.advice.examples import with_examples
from actionmine.flow import Engine
from actionmine.io.intake import Intake
from actionmine.io.results import Result
from actionmine.pipelines.arogs import action_rules
from actionmine.pipelines.questions import ActionOptions
from mr_jobs.chain import ChainStep
from mr_jobs.command import Command

# From the input to rows whose columns are known. Other commands start with these too.
PREPARING = [
    ChainStep(
        "tokenize and label",
        mapper={
            "rows": "tweets, parted by the hash of their text, so that copies meet",
            "blank": "those with no text, for enrich",
        },
        reducer={
            "rows": "one copy of each, with its sentiment, mentions and their tones, or verb and terms",
            "sample": "the words of the texts with the lowest hashes, in which the driver finds the topics",
            "blank": "the same",
        },
    ),
    ChainStep(
        "hold out",  # with --holdout
        mapper={"rows": "a table's rows, parted so that equal ones meet"},
        reducer={"rows": "how many of each are mined, and how many held out"},
    ),
    ChainStep(
        "profile columns",
        mapper={"shard": "how often each cell occurs, parted by the hash of its value"},
        reducer={
            "shard": "those of the whole input",
            "digest": "enough of them to tell what each column holds",
        },
    ),
    ChainStep(
        "refine columns",  # only for columns of very many values
        mapper={"finer": "a column's values in one shard, or its numbers near its cuts"},
        reducer={"finer": "those of all shards"},
    ),
    ChainStep(
        "document frequency and information gain",
        mapper={"terms": "for a slice of the terms, how many tweets of each class have them (DF)"},
        reducer={"terms": "the slice's terms with the highest information gain (IG)"},
    ),
]

# From those rows to marked sets. A table that fits in memory goes from "fold rows" straight to "LERS".
SEARCHING = [
    ChainStep("fold rows", mapper={"folded": "a part of the table: rows as codes, equal ones merged"}),
    ChainStep("sample rows", mapper={"sample": "some parts' totals, and a sample to rehearse the search on"}),
    ChainStep(
        "count sets",
        mapper={"counts": "for a slice of the sets of terms, their rows of each class in some parts"},
        reducer={"counts": "those of the whole table"},
    ),
    ChainStep(
        "LERS",
        mapper={"sets": "the marked sets that one portion of the search finds"},
        reducer={"sets": "a class, and its minimal marked sets"},
    ),
    ChainStep(
        "count sets in memory", mapper={"counts": "each set's rows of each class, in a slice of the table"}
    ),
]

READING_COSTS = ChainStep("read costs", mapper={"rows": "the rows of --costs or --meta-actions"})

# The driver estimates effects on the sample, and has the rules that it finds counted on all rows.
ADVISING = [
    ChainStep(
        "code rows and draw a sample",
        mapper={"coded": "rows as codes and numbers, parted so that equal ones meet"},
        reducer={"coded": "distinct rows, with their counts", "sampled": "the part's rows for the sample"},
    ),
    ChainStep("count on all rows", mapper={"counts": "each rule's reach and sides, among one task's rows"}),
]

QUOTING = ChainStep(
    "choose examples", mapper={"examples": "with --report, some tweets for each side of a rule"}
)

# The paper's search: for --paper, --certainty and --algorithm apriori.
MINING = [
    *SEARCHING,
    ChainStep("grab rules", mapper={"rules": "each schema paired with its from-sides, if the rule passes"}),
    ChainStep("mine partitions", mapper={"rules": "with --forest, the rules of one part of the rows"}),
]


class MRActionRules(Command):
    """Find action rules in tweets or a table: which changes move which objects into the wanted class."""

    NAME = "arogs"
    EXAMPLE = "actionmine arogs customers.csv --decision Churn --from Yes --to No --stable gender,age"
    OPTIONS = ActionOptions

    def steps(self) -> list[ChainStep]:
        return [READING_COSTS, *PREPARING, *MINING, *ADVISING, QUOTING]

    def produce(self, engine: Engine, intake: Intake, options: ActionOptions) -> Result:
        rules, prepared = action_rules(engine, intake, options)
        if options.report:
            rules = with_examples(engine, rules, prepared.rows)
        return rules.as_result(options.save, options.report)


if __name__ == "__main__":
    MRActionRules.run()
