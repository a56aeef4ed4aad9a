"""Action rules by the paper's search, with raw gains."""

from collections import Counter
from dataclasses import replace
from fractions import Fraction
from functools import partial

import numpy as np

from actionmine.advice.pricing import Pricing
from actionmine.counting.tables import CountedTable
from actionmine.effects.moves import NOT_ALLOWED, Moves
from actionmine.flow import Engine
from actionmine.mining.classical import classical_rules
from actionmine.mining.forest import forest_rules
from actionmine.mining.goal import Goal
from actionmine.mining.measures import HOLDOUT_TESTS, NOT_CONFIRMED, keep
from actionmine.mining.options import OFF, USUAL_LEVEL, RuleOptions
from actionmine.mining.statistics import false_discovery_limit
from actionmine.pipelines.diagnosis import why_no_rules
from actionmine.pipelines.questions import Question
from actionmine.pipelines.rule_set import RuleSet
from actionmine.rules.aims import UNWANTED, WANTED, Aim
from actionmine.rules.batches import RuleBatch
from actionmine.rules.ordering import best_first, pruned

_RAW_LEVEL = 0.01


def paper_rules(engine: Engine, question: Question) -> RuleSet:
    options, layout, pricing = question.options.rules, question.layout, question.pricing
    table, goal = _folded(engine, question, options)
    admit = partial(_admitted, question.moves, pricing)
    if options.baseline.forest:
        rules, tally = forest_rules(engine, table, goal)
        rules = admit(rules, tally)
    else:
        rules, tally = classical_rules(engine, table, goal, admit)
    if options.holdout:
        rules = confirmed(rules, tally, options.fdr)
    if options.prune:
        rules = pruned(rules, table.is_tiny)
    rules = best_first(rules, layout, options.order, options.search.top)
    return question.answer(rules, goal.settings(), _outcome(rules, table, goal, tally, question.aim))


def offered_rules(engine: Engine, question: Question) -> tuple[RuleBatch, Goal, Counter[str]]:
    """The classical search's rules, for their effects to be judged."""
    options = question.options.rules
    search = replace(options.search, certainty=options.search.certainty or Fraction(0), top=None)
    unjudged = replace(
        options, significance=OFF, holdout=None, fdr=USUAL_LEVEL, prune=False, sort=None, search=search
    )
    table, goal = _folded(engine, question, unjudged)
    if options.algorithm == "apriori" and options.significance != OFF:  # or there would be millions
        goal = replace(goal, log_p_limits=np.full(goal.marking.max_length + 1, np.log(_RAW_LEVEL)))
    rules, tally = classical_rules(engine, table, goal)
    return rules, goal, tally


def confirmed(rules: RuleBatch, tally: Counter[str], rate: Fraction) -> RuleBatch:
    limit = false_discovery_limit(rules.column("held_p"), tally[HOLDOUT_TESTS], float(rate))
    return keep(rules, rules.column("held_p") <= limit, NOT_CONFIRMED, tally)


def _folded(engine: Engine, question: Question, options: RuleOptions) -> tuple[CountedTable, Goal]:
    """With each side's classes merged into its first."""
    aim = question.aim
    firsts = {UNWANTED: aim.sources[0], WANTED: aim.targets[0]}
    merged = np.array([firsts.get(kind, code) for code, kind in enumerate(aim.kinds)])
    table = question.prepared.fold(engine, merged)
    question.check_sizes(lambda kind: table.class_rows(firsts[kind]), table.held_rows)
    return table, Goal.of(options, table, firsts[UNWANTED], firsts[WANTED])


def _admitted(moves: Moves, pricing: Pricing | None, rules: RuleBatch, tally: Counter[str]) -> RuleBatch:
    if moves.has_limits:
        rules = keep(rules, np.all(moves.allows(rules.before, rules.after), axis=1), NOT_ALLOWED, tally)
    return pricing.price(rules, tally) if pricing else rules


def _outcome(rules: RuleBatch, table: CountedTable, goal: Goal, tally: Counter[str], aim: Aim) -> list[str]:
    options, marking = goal.options, goal.marking
    lines = [f"Mined {goal.rows:,} rows and held out {table.held_rows:,}."] if options.holdout else []
    if not len(rules):
        return [*lines, why_no_rules(tally, marking, goal.rows, options.search.paper)]
    change = "{attribute}, {from} → {to}".format_map(aim.record)
    thresholds = f"support {marking.min_hits:,}, certainty {marking.numerator / marking.denominator:.0%}"
    lines.append(f"{len(rules):,} rule{'s' * (len(rules) != 1)} for {change}, at {thresholds}.")
    if "approximate" in rules.measures.columns:
        lines.append("These rules are approximate: --forest loses true rules and adds false ones.")
    return lines
