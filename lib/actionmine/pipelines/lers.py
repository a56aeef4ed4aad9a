"""`lers`: the sets of terms that lead to each class."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from actionmine.base.errors import UserError
from actionmine.base.options import Options, group, option, report_option, text
from actionmine.flow import Engine
from actionmine.io.intake import Intake
from actionmine.io.limits import MOST_CLASSES
from actionmine.io.options import ReadOptions
from actionmine.mining.goal import marking_for
from actionmine.mining.options import SearchOptions
from actionmine.mining.steps import RULES, FindClassificationRules
from actionmine.pipelines.calls import opened
from actionmine.pipelines.diagnosis import why_no_rules
from actionmine.pipelines.preparation import prepare
from actionmine.report.summaries import classification_result
from actionmine.rules.classification import ClassificationRules
from actionmine.rules.term_sets import TermSets
from actionmine.tables.options import ColumnOptions
from actionmine.tweets.options import TweetOptions


@dataclass(frozen=True, kw_only=True)
class LersOptions(Options):
    """Classification rules."""

    target: str | None = option(None, text, "CLASS", "the wanted class", flag="--to")
    report: str | None = report_option()
    search: SearchOptions = group(SearchOptions)
    columns: ColumnOptions = group(ColumnOptions)
    tweets: TweetOptions = group(TweetOptions)
    read: ReadOptions = group(ReadOptions)


def lers(data: Any, **options: Any) -> ClassificationRules:
    """Find classification rules, with the options of `actionmine lers`."""
    parsed = LersOptions.from_keywords(options)
    with opened(data, parsed) as (engine, intake):
        rules = classification_rules(engine, intake, parsed)
    classification_result(rules, parsed.report).write_files()
    return rules


def classification_rules(engine: Engine, intake: Intake, options: LersOptions) -> ClassificationRules:
    prepared = prepare(engine, intake, options.columns, options.tweets)
    layout = prepared.layout
    classes = list(range(1, len(layout.decision) + 1))
    if options.target is not None:
        classes = [layout.decision.code_of(options.target, layout.spelling, "--to", "class")]
    elif len(classes) > MOST_CLASSES:
        raise UserError(
            f"--decision: {len(classes):,} classes pass the limit of {MOST_CLASSES:,}. Name one with --to."
        )
    table = prepared.fold(engine)
    markings = {code: marking_for(options.search, table, code) for code in classes}
    output = FindClassificationRules(table, markings, engine.tasks).run_on(engine)
    targets, parts = zip(*output.values(RULES), strict=True)
    sets = TermSets.concat(parts)
    outcome = f"{min(len(sets), options.search.top or len(sets)):,} rules."
    if not len(sets):
        outcome = why_no_rules(output.tally(), markings[classes[0]], table.rows, options.search.paper)
    rules = ClassificationRules(
        sets, np.repeat(targets, list(map(len, parts))), layout, [*prepared.summary, outcome]
    )
    return rules.in_order()[: options.search.top]
