"""`arogs`: action rules from tweets or a table."""

from collections import Counter
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import polars as pl

from actionmine.advice.cost_options import CostOptions
from actionmine.advice.examples import with_examples
from actionmine.advice.price_files import PriceFiles
from actionmine.advice.pricing import Pricing
from actionmine.base.errors import UserError
from actionmine.base.options import Options, group, option, output_path, report_option
from actionmine.flow import Engine
from actionmine.io.intake import Intake
from actionmine.io.options import ReadOptions
from actionmine.mining.forest import forest_rules
from actionmine.mining.goal import Goal
from actionmine.mining.measures import HOLDOUT_TESTS, NOT_CONFIRMED, keep, with_gain_intervals
from actionmine.mining.options import RuleOptions
from actionmine.mining.statistics import false_discovery_limit
from actionmine.mining.steps import RULES, FindActionRules, check_rule_count
from actionmine.pipelines.calls import opened
from actionmine.pipelines.diagnosis import why_no_rules
from actionmine.pipelines.original_files import with_original_files
from actionmine.pipelines.preparation import Prepared, prepare
from actionmine.pipelines.rule_set import RuleSet
from actionmine.rules.batches import RuleBatch
from actionmine.rules.ordering import best_first, pruned
from actionmine.tables.folding import FoldedTable
from actionmine.tables.holdout import Holdout
from actionmine.tables.layout import Layout
from actionmine.tables.options import ColumnOptions
from actionmine.tweets.columns import is_tweets
from actionmine.tweets.options import TweetOptions
from actionmine.tweets.recipe import KEYWORD, SENTIMENT, VERB


@dataclass(frozen=True, kw_only=True)
class ActionOptions(Options):
    """Files."""

    save: str | None = option(None, output_path, "FILE", "also store the rules, for recommend")
    report: str | None = report_option()
    rules: RuleOptions = group(RuleOptions)
    prices: CostOptions = group(CostOptions)
    columns: ColumnOptions = group(ColumnOptions)
    tweets: TweetOptions = group(TweetOptions)
    read: ReadOptions = group(ReadOptions)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.rules.sort == "cost":
            self.prices.require_costs("--sort cost")
        if self.rules.sort == "profit" and self.prices.benefit is None:
            raise UserError("--sort profit needs the worth of one converted object. Give it with --benefit.")

    @classmethod
    def from_keywords(cls, keywords: dict[str, Any]) -> Self:
        return with_original_files(super().from_keywords, keywords)


def mine(data: Any, **options: Any) -> RuleSet:
    """Find action rules in a pandas or Polars frame, a path, or a list of paths.

    The options are those of `actionmine arogs`, with `source` and `target` for `--from` and `--to`:

        mine("inputs/paper.csv", decision="D", source="d1", target="d2", stable=["C"], paper=True)
    """
    parsed = ActionOptions.from_keywords(options)
    with opened(data, parsed) as (engine, intake):
        rules, prepared = action_rules(engine, intake, parsed)
        rules = with_examples(engine, rules, prepared.rows)
    rules.as_result(parsed.save, parsed.report).write_files()
    return rules


def action_rules(engine: Engine, intake: Intake, given: ActionOptions) -> tuple[RuleSet, Prepared]:
    """The rules, and the rows that they were mined from."""
    options = given.rules
    wanted_change = _wanted_change(intake, given)
    price_files = PriceFiles(given.prices, given.columns.decimal)
    holdout = Holdout(options.holdout, options.seed) if options.holdout else None
    prepared = prepare(engine, intake, given.columns, given.tweets, holdout)
    layout = prepared.layout
    source_code, target_code = _class_codes(layout, *wanted_change, is_split=bool(holdout))
    derived = (VERB, KEYWORD, *prepared.read_columns) if prepared.recipe else ()
    pricing = price_files.pricing(layout, [*intake.columns, *derived])
    table = prepared.fold(engine)
    for flag, code in (("--from", source_code), ("--to", target_code)):
        if not table.class_rows(code):
            raise UserError(
                f"{flag}: no row is in {layout.decision.values[code - 1]!r}. Choose other --cuts."
            )
    if holdout and not len(table.held):
        raise UserError(f"--holdout: no row of the {table.rows:,} was held out. Give it a larger share.")
    goal = Goal.of(options, table, source_code, target_code)
    if options.baseline.forest:
        rules, tally = forest_rules(engine, table, goal)
        rules = pricing.price(rules, tally) if pricing else rules
    else:
        rules, tally = _exact_rules(engine, table, goal, pricing)
    if options.holdout:
        limit = false_discovery_limit(rules.column("held_p"), tally[HOLDOUT_TESTS], float(options.fdr))
        rules = keep(rules, rules.column("held_p") <= limit, NOT_CONFIRMED, tally)
    if options.prune:
        rules = pruned(rules, table.is_tiny)
    rules = with_gain_intervals(best_first(rules, layout, options.sort, options.search.top))
    if prepared.recipe and prepared.recipe.uses_vader and layout.decision.name == SENTIMENT:
        rules = rules.with_columns(circular=_changes_lexicon_word(rules, layout))
    summary = [*prepared.summary, *_outcome(rules, table, goal, tally)]
    summary += pricing.notes(rules) if pricing else []
    mined = RuleSet(
        rules, layout, source_code, target_code, prepared.recipe, goal.settings(), summary, pricing
    )
    return mined, prepared


def _wanted_change(intake: Intake, given: ActionOptions) -> tuple[str, str]:
    options, columns = given.rules, given.columns
    if is_tweets(intake, given.tweets):
        if not columns.decision or columns.decision.lower() in (
            SENTIMENT,
            (given.tweets.label_column or "").lower(),
        ):
            return options.source or "negative", options.target or "positive"
    elif not columns.decision:
        raise UserError(
            "For a table, give --decision COLUMN --from CLASS --to CLASS --stable A,B. For tweets, give "
            f"--text-column. The columns are: {', '.join(intake.columns[:30])}."
        )
    elif not (columns.stable or columns.flexible):
        raise UserError(
            "Say which columns cannot be changed with --stable A,B, or which can with --flexible C,E "
            "(or --flexible all), lest a rule advise a change of age or gender."
        )
    if not (options.source and options.target):
        raise UserError(f"Give the wanted change of {columns.decision!r} with --from CLASS --to CLASS.")
    return options.source, options.target


def _class_codes(layout: Layout, source: str, target: str, is_split: bool) -> tuple[int, int]:
    among = ", among the rows that --holdout leaves to mine" if is_split else ""
    source_code = layout.decision.code_of(source, layout.spelling, f"--from{among}", "class")
    target_code = layout.decision.code_of(target, layout.spelling, f"--to{among}", "class")
    if source_code == target_code:
        raise UserError(
            f"--from and --to are the same class, {target!r}. An action rule needs two different ones."
        )
    if layout.stable_count == len(layout.attributes):
        raise UserError("No flexible column is left, so nothing can be changed. Name one with --flexible.")
    return source_code, target_code


def _exact_rules(
    engine: Engine, table: FoldedTable, goal: Goal, pricing: Pricing | None
) -> tuple[RuleBatch, Counter[str]]:
    output = FindActionRules(
        table, {goal.target: goal.marking}, engine.tasks, goal, pricing.price if pricing else None
    ).run_on(engine)
    parts, count = [], 0
    for part in output.values(RULES):
        parts.append(part)
        check_rule_count(count := count + len(part))
    return RuleBatch.concat(parts), output.tally()


def _changes_lexicon_word(rules: RuleBatch, layout: Layout) -> np.ndarray:
    from actionmine.text.vader import vader_lexicon

    is_word = pl.col("attribute").is_in([VERB, KEYWORD]) & pl.col("value").is_in(list(vader_lexicon()))
    in_lexicon = np.append(layout.terms.select(is_word.fill_null(False)).to_series().to_numpy(), False)
    return ((in_lexicon[rules.before] | in_lexicon[rules.after]) & (rules.before != rules.after)).any(axis=1)


def _outcome(rules: RuleBatch, table: FoldedTable, goal: Goal, tally: Counter[str]) -> list[str]:
    options, marking, decision = goal.options, goal.marking, table.layout.decision
    lines = [f"Mined {goal.rows:,} rows and held out {table.held.sum():,}."] if options.holdout else []
    if not len(rules):
        return [*lines, why_no_rules(tally, marking, goal.rows, options.search.paper)]
    change = f"{decision.name}, {decision.values[goal.source - 1]} → {decision.values[goal.target - 1]}"
    thresholds = f"support {marking.min_hits:,}, certainty {marking.numerator / marking.denominator:.0%}"
    lines.append(f"{len(rules):,} rule{'s' * (len(rules) != 1)} for {change}, at {thresholds}.")
    if "approximate" in rules.measures.columns:
        lines.append("These rules are approximate: --forest loses true rules and adds false ones.")
    return lines
