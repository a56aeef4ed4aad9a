"""The whole of `lers` and `arogs`, on any engine."""

from collections import Counter

import numpy as np
import polars as pl

from actionmine.costs.price_files import PriceFiles
from actionmine.costs.pricing import Pricing
from actionmine.errors import UserError
from actionmine.flow import Engine
from actionmine.io.limits import MOST_CLASSES
from actionmine.io.sources import Source
from actionmine.mining.diagnosis import why_no_rules
from actionmine.mining.forest import forest_rules
from actionmine.mining.goal import Goal, marking_for
from actionmine.mining.measures import HOLDOUT_TESTS, NOT_CONFIRMED, keep, with_gain_intervals
from actionmine.mining.options import ActionOptions, LersOptions
from actionmine.mining.preparation import Prepared, prepare
from actionmine.mining.statistics import false_discovery_limit
from actionmine.mining.steps import RULES, FindActionRules, FindClassificationRules, check_rule_count
from actionmine.mining.term_sets import TermSets
from actionmine.rules.batches import RuleBatch
from actionmine.rules.classification import ClassificationRules
from actionmine.rules.ordering import best_first, pruned
from actionmine.rules.rule_set import RuleSet
from actionmine.tables.folding import FoldedTable
from actionmine.tables.holdout import Holdout
from actionmine.tables.layout import Layout
from actionmine.tweets.columns import is_tweets
from actionmine.tweets.recipe import KEYWORD, SENTIMENT, VERB


def classification_rules(engine: Engine, source: Source, options: LersOptions) -> ClassificationRules:
    prepared = prepare(engine, source, options)
    layout = prepared.layout
    classes = list(range(1, len(layout.decision) + 1))
    if options.target is not None:
        classes = [layout.decision.code_of(options.target, layout.spelling, "--to", "class")]
    elif len(classes) > MOST_CLASSES:
        raise UserError(
            f"--decision: {len(classes):,} classes pass the limit of {MOST_CLASSES:,}. Name one with --to."
        )
    table = prepared.fold(engine)
    markings = {code: marking_for(options, table, code) for code in classes}
    output = FindClassificationRules(table, markings, engine.tasks).run_on(engine)
    targets, parts = zip(*output.values(RULES), strict=True)
    sets = TermSets.concat(parts)
    outcome = f"{min(len(sets), options.top or len(sets)):,} rules."
    if not len(sets):
        outcome = why_no_rules(output.tally(), markings[classes[0]], table.rows, options.paper)
    rules = ClassificationRules(
        sets, np.repeat(targets, list(map(len, parts))), layout, [*prepared.summary, outcome]
    )
    return rules.in_order()[: options.top]


def action_rules(engine: Engine, source: Source, options: ActionOptions) -> tuple[RuleSet, Prepared]:
    """The rules, and the rows that they were mined from."""
    wanted_change = _wanted_change(source, options)
    price_files = PriceFiles(options, options.decimal)
    holdout = Holdout(options.holdout, options.seed) if options.holdout else None
    prepared = prepare(engine, source, options, holdout)
    layout = prepared.layout
    source_code, target_code = _class_codes(layout, *wanted_change, is_split=bool(holdout))
    derived = (VERB, KEYWORD, *prepared.read_columns) if prepared.recipe else ()
    pricing = price_files.pricing(layout, [*source.columns, *derived])
    table = prepared.fold(engine)
    for flag, code in (("--from", source_code), ("--to", target_code)):
        if not table.class_rows(code):
            raise UserError(
                f"{flag}: no row is in {layout.decision.values[code - 1]!r}. Choose other --cuts."
            )
    if holdout and not len(table.held):
        raise UserError(f"--holdout: no row of the {table.rows:,} was held out. Give it a larger share.")
    goal = Goal.of(options, table, source_code, target_code)
    if options.forest:
        rules, tally = forest_rules(engine, table, goal)
        rules = pricing.price(rules, tally) if pricing else rules
    else:
        rules, tally = _exact_rules(engine, table, goal, pricing)
    if options.holdout:
        limit = false_discovery_limit(rules.column("held_p"), tally[HOLDOUT_TESTS], float(options.fdr))
        rules = keep(rules, rules.column("held_p") <= limit, NOT_CONFIRMED, tally)
    if options.prune:
        rules = pruned(rules, table.is_tiny)
    rules = with_gain_intervals(best_first(rules, layout, options.sort, options.top))
    if prepared.recipe and prepared.recipe.uses_vader and layout.decision.name == SENTIMENT:
        rules = rules.with_columns(circular=_changes_lexicon_word(rules, layout))
    summary = [*prepared.summary, *_outcome(rules, table, goal, tally)]
    summary += pricing.notes(rules) if pricing else []
    mined = RuleSet(
        rules, layout, source_code, target_code, prepared.recipe, goal.settings(), summary, pricing
    )
    return mined, prepared


def _wanted_change(source: Source, options: ActionOptions) -> tuple[str, str]:
    if is_tweets(source, options):
        if not options.decision or options.decision.lower() in (
            SENTIMENT,
            (options.label_column or "").lower(),
        ):
            return options.source or "negative", options.target or "positive"
    elif not options.decision:
        raise UserError(
            "For a table, give --decision COLUMN --from CLASS --to CLASS --stable A,B. For tweets, give "
            f"--text-column. The columns are: {', '.join(source.columns[:30])}."
        )
    elif not (options.stable or options.flexible):
        raise UserError(
            "Say which columns cannot be changed with --stable A,B, or which can with --flexible C,E "
            "(or --flexible all), lest a rule advise a change of age or gender."
        )
    if not (options.source and options.target):
        raise UserError(f"Give the wanted change of {options.decision!r} with --from CLASS --to CLASS.")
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
    output = FindActionRules(table, {goal.target: goal.marking}, engine.tasks, goal, pricing).run_on(engine)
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
        return [*lines, why_no_rules(tally, marking, goal.rows, options.paper)]
    change = f"{decision.name}, {decision.values[goal.source - 1]} → {decision.values[goal.target - 1]}"
    thresholds = f"support {marking.min_hits:,}, certainty {marking.numerator / marking.denominator:.0%}"
    lines.append(f"{len(rules):,} rule{'s' * (len(rules) != 1)} for {change}, at {thresholds}.")
    if "approximate" in rules.measures.columns:
        lines.append("These rules are approximate: --forest loses true rules and adds false ones.")
    return lines
