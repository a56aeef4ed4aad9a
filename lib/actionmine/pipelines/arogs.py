"""`arogs`: action rules from tweets or a table."""

from dataclasses import replace
from typing import Any

import numpy as np

from actionmine.advice.examples import with_examples
from actionmine.effects.bounds import z_limits
from actionmine.effects.comparing import Study
from actionmine.effects.findings import as_rules, benefit, counted, held_out, measured
from actionmine.effects.forecasts import Forecast
from actionmine.effects.judging import Finding, Judge
from actionmine.effects.sampling import HELD_ROWS
from actionmine.effects.search import UNEXAMINED, AdviceSearch
from actionmine.flow import Engine
from actionmine.io.intake import Intake
from actionmine.io.origin import Origin
from actionmine.mining.measures import (
    HOLDOUT_TESTS,
    with_held_gains,
)
from actionmine.mining.options import USUAL_LEVEL
from actionmine.pipelines.calls import opened
from actionmine.pipelines.classical import confirmed, offered_rules, paper_rules
from actionmine.pipelines.diagnosis import incomparable_changes, why_no_advice, why_no_rules
from actionmine.pipelines.preparation import Prepared
from actionmine.pipelines.questions import ActionOptions, ask
from actionmine.pipelines.rule_set import RuleSet
from actionmine.pipelines.studies import Groundwork, groundwork, settings_of
from actionmine.rules.ordering import best_first

_Z_ALONE = 1.645  # what a rule needs on the mined rows, to be tested on the held-out ones


def mine(data: Any, **options: Any) -> RuleSet:
    """Find action rules in a pandas or Polars frame, a path, or a list of paths.

    The options are those of `actionmine arogs`, with `source` and `target` for `--from` and `--to`:

        mine("inputs/paper.csv", decision="D", source="d1", target="d2", stable=["C"], paper=True)
    """
    parsed = ActionOptions.from_keywords(options)
    with opened(data, parsed) as (engine, intake):
        rules, prepared = action_rules(engine, intake, parsed)
        if parsed.report or rules.tweets:
            rules = with_examples(engine, rules, prepared.rows)
    rules.as_result(parsed.save, parsed.report).write_files()
    return rules


def action_rules(engine: Engine, intake: Intake, options: ActionOptions) -> tuple[RuleSet, Prepared]:
    """The rules, and the rows that they were mined from."""
    question = ask(engine, intake, options)
    if options.rules.search.paper:
        rules = paper_rules(engine, question)
    else:
        with groundwork(engine, question) as ground:
            rules = _advice(engine, ground)
    return replace(rules, origin=Origin.of(intake, options)), question.prepared


def _advice(engine: Engine, ground: Groundwork) -> RuleSet:
    question, study = ground.question, ground.study
    options, pricing = question.options.rules, question.pricing
    search = AdviceSearch(
        _judge(ground), ground.flexible, question.allows, engine.progress, options.search.top
    )
    findings, no_offer = _findings(engine, ground, search)
    rules, tally = as_rules(findings), search.tally
    if ground.worths is not None:
        rules = rules.with_columns(
            benefit=np.array([benefit(found, study, ground.worths) for found in findings])
        )
    if options.holdout:
        rules = rules.with_columns(**held_out(findings, Study(ground.held, study.attributes, study.possible)))
    rules = counted(engine, ground.coded, rules, study.possible, bool(options.holdout))
    rules = measured(rules, options, ground.rows, tally)
    if pricing:
        rules = pricing.price(rules, tally)
    lines = ground.notes()
    if options.holdout:
        tally[HOLDOUT_TESTS] = len(rules)
        rules = with_held_gains(confirmed(rules, tally, options.fdr))
        lines.insert(0, f"Mined {ground.rows:,} rows and held out {ground.coded.tally()[HELD_ROWS]:,}.")
    rules = best_first(rules, study.layout, options.order, options.search.top)
    lines += incomparable_changes(search.judge, rules)
    if len(rules):
        change = "{attribute}, {from} → {to}".format_map(question.aim.record)
        lines.append(f"{len(rules):,} rule{'s' * (len(rules) != 1)} for {change}.")
    else:
        lines.append(no_offer or why_no_advice(tally, ground.rows, bool(ground.flexible)))
    if tally[UNEXAMINED]:
        lines.append(
            f"Not estimated: {tally[UNEXAMINED]:,} weaker sets of changes. A larger --top N adds some."
        )
    return question.answer(rules, settings_of(options, ground), lines, Forecast.of(study))


def _judge(ground: Groundwork) -> Judge:
    options, attributes = ground.question.options.rules, [*ground.groups, *ground.flexible]
    longest = max(1, options.search.longest(len(attributes)))
    level = options.significance_level
    limits = z_limits(
        ground.study.sample, attributes, level or USUAL_LEVEL, longest, options.algorithm == "apriori"
    )
    unadjusted = np.full_like(limits, _Z_ALONE if options.holdout else -np.inf)
    return Judge(ground.study, ground.groups, limits if level else unadjusted, limits)


def _findings(engine: Engine, ground: Groundwork, search: AdviceSearch) -> tuple[list[Finding], str | None]:
    """With the reason, if the classical search had nothing to offer."""
    options = ground.question.options.rules
    is_apriori, findings = options.algorithm == "apriori", []
    if options.search.certainty is None:
        findings = search.findings()
        if not is_apriori:
            return search.with_open_values(findings) if options.algorithm == "arogs" else findings, None
    offered, goal, tally = offered_rules(engine, ground.question)
    findings = [
        finding
        for finding in findings
        if len(finding.conditions) >= options.min_stable and len(finding.changes) >= options.min_flexible
    ]
    findings += search.among(offered, earns=options.prune or not is_apriori)
    distinct = {finding[:2]: finding for finding in findings}
    no_offer = None if len(offered) else why_no_rules(tally, goal.marking, goal.rows, paper=False)
    return sorted(distinct.values(), key=lambda finding: (finding.changes, finding.conditions)), no_offer
