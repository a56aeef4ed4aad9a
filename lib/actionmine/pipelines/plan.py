"""`plan`: the few actions that together convert the most objects, or earn the most."""

from collections import Counter
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache, partial
from typing import Any

import numpy as np

from actionmine.advice.choosing import Chooser
from actionmine.advice.cost_options import money
from actionmine.advice.examples import with_examples
from actionmine.advice.menu import Stakes
from actionmine.advice.plans import Action, CountTakers, count_sides
from actionmine.advice.valuing import FOLDS, kept_share, total_error, valued
from actionmine.base.errors import UserError
from actionmine.base.options import Options, group, option, whole
from actionmine.effects.bounds import z_limits
from actionmine.effects.comparing import Study
from actionmine.effects.findings import as_rules, benefit, measured, side_counts, with_converted
from actionmine.effects.forecasts import Forecast
from actionmine.effects.judging import Finding
from actionmine.effects.objects import Changes
from actionmine.flow import Engine
from actionmine.io.intake import Intake
from actionmine.io.origin import Origin
from actionmine.mining.statistics import Z_95
from actionmine.pipelines.calls import opened
from actionmine.pipelines.diagnosis import why_no_plan
from actionmine.pipelines.preparation import Prepared
from actionmine.pipelines.questions import ActionOptions, Question, ask
from actionmine.pipelines.rule_set import RuleSet
from actionmine.pipelines.studies import Groundwork, groundwork, settings_of
from actionmine.rules.aims import WANTED
from actionmine.rules.batches import RuleBatch


@dataclass(frozen=True, kw_only=True)
class ScopeOptions(Options):
    """The plan."""

    actions: int = option(5, whole(1, 50), "N", "at most N rules (default: 5)")
    max_changes: int = option(1, whole(1, 4), "N", "changes in one rule (default: 1)")
    budget: Fraction | None = option(None, money, "AMOUNT", "the most that all changes together may cost")


@dataclass(frozen=True, kw_only=True)
class PlanOptions(ActionOptions):
    """Files."""

    scope: ScopeOptions = group(ScopeOptions)

    def __post_init__(self) -> None:
        super().__post_init__()
        rules = self.rules
        if self.scope.budget is not None:
            self.prices.require_costs("--budget")
            if self.scope.budget < 0:
                raise UserError("--budget: expected an amount of 0 or more.")
        for flag, is_given, reason in [
            ("--paper", rules.search.paper, "needs effects, and the paper's rules have none"),
            ("--algorithm", rules.algorithm != "sargs", "has a search of its own"),
            ("--holdout", rules.holdout, "is always valued on other rows than those that chose it"),
            ("--sort", rules.sort not in (None, "converted", "profit"), "has its own order, which matters"),
        ]:
            if is_given:
                raise UserError(f"{flag}: a plan {reason}. Leave the option out, or use arogs.")


def plan(data: Any, **options: Any) -> RuleSet:
    """A short list of rules, of which each object takes the first that reaches it.

    The data is as for `mine`, and the options are those of `actionmine plan`.
    """
    parsed = PlanOptions.from_keywords(options)
    with opened(data, parsed) as (engine, intake):
        rules, prepared = make_plan(engine, intake, parsed)
        if parsed.report or rules.tweets:
            rules = with_examples(engine, rules, prepared.rows)
    rules.as_result(parsed.save, parsed.report).write_files()
    return rules


def make_plan(engine: Engine, intake: Intake, options: PlanOptions) -> tuple[RuleSet, Prepared]:
    """The plan, and the rows that it was made from."""
    question = ask(engine, intake, options)
    with groundwork(engine, question) as ground:
        study, stakes = ground.study, _stakes(ground, options)
        limits = np.full(stakes.max_length + 1, -np.inf)
        if level := options.rules.significance_level:
            limits = z_limits(study.sample, [*stakes.groups, *stakes.flexible], level, stakes.max_length)
        admits = cache(partial(_passes_thresholds, ground))
        engine.progress.begin("choose and value the plan", FOLDS + 1)

        def choose(part: Study) -> list[Action]:
            engine.progress.advance()
            # On fewer rows the same evidence has a smaller z.
            return Chooser(part, stakes, limits * np.sqrt(1 - 1 / FOLDS), admits).plan()

        chooser = Chooser(study, stakes, limits, admits)
        actions = chooser.plan()
        share = kept_share(study, choose, options.rules.seed) if actions else 0.0
        actions, rules = _settled(engine, ground, stakes, actions, share)
        totals = _totals(actions, rules)
        settings = settings_of(options.rules, ground) | {"sort": "rank", "budget": stakes.budget} | totals
        outcome = (
            _outcome(question, rules, totals)
            if actions
            else [why_no_plan(chooser.tally, bool(ground.flexible))]
        )
        found = question.answer(rules, settings, [*ground.notes(), *outcome], Forecast.of(study))
        return replace(found, origin=Origin.of(intake, options)), question.prepared


def _stakes(ground: Groundwork, options: PlanOptions) -> Stakes:
    pricing, scope, search = ground.question.pricing, options.scope, options.rules.search
    worths = ground.worths
    if pricing and pricing.benefit is not None:
        worths = np.full(ground.study.sample.objects.count, pricing.benefit)
    longest = max(1, search.longest(len(ground.groups) + len(ground.flexible)))
    return Stakes(
        ground.flexible,
        ground.groups,
        min(scope.actions, search.top or scope.actions),
        min(scope.max_changes, longest),
        min(longest, scope.max_changes + 1 + (scope.budget is not None)),
        partial(_costs, ground),
        worths,
        None if scope.budget is None else float(scope.budget),
    )


def _costs(ground: Groundwork, offered: list[Changes]) -> np.ndarray:
    """For one object; NaN where a change is not allowed, or no steps trigger it."""
    question, layout, codes = ground.question, ground.study.layout, ground.study.sample.objects.codes

    @cache
    def is_allowed(before: int, after: int) -> bool:
        attribute, code = layout.split(before)
        # An open from-value must be allowed for every object that it would reach.
        befores = np.array([before]) if code else before + np.flatnonzero(np.bincount(codes[attribute]))
        return bool(question.allows(befores, np.full_like(befores, after)).all())

    costs = np.zeros(len(offered))
    if question.pricing and offered:
        rules = as_rules([Finding((), changes, 0, 0, 0) for changes in offered])
        unpaid = replace(question.pricing, benefit=None, worth=None)
        priced = unpaid.price(rules.with_columns(place=np.arange(len(rules))), Counter())
        costs[:] = np.nan
        costs[priced.column("place")] = priced.column("cost")
    if question.pricing or question.moves.has_limits:
        costs[[not all(is_allowed(*change) for change in changes) for changes in offered]] = np.nan
    return costs


def _counted(findings: list[Finding], counts: np.ndarray) -> RuleBatch:
    takers, old, new = counts
    columns = {"reach": takers.sum(axis=1), "reach_wanted": takers[:, WANTED]} | side_counts(old, new)
    return with_converted(as_rules(findings).with_columns(**columns, rank=np.arange(1, len(findings) + 1)))


def _passes_thresholds(ground: Groundwork, action: Action) -> bool:
    options, sample = ground.question.options.rules, ground.study.sample
    counts = count_sides([action], sample.objects, sample.kinds, sample.weights, ground.study.possible)
    is_certain = counts[2, 0, WANTED] >= (options.search.certainty or 0) * int(counts[2].sum())
    return (
        is_certain
        and len(measured(_counted([Finding(*action, 1, 0, 0)], counts), options, ground.rows, Counter())) > 0
    )


def _settled(
    engine: Engine, ground: Groundwork, stakes: Stakes, actions: list[Action], share: float
) -> tuple[list[Action], RuleBatch]:
    """With exact counts and honest effects. An action that then adds nothing is dropped."""
    study, question = ground.study, ground.question
    actions = actions if share else []
    while True:
        found = valued(actions, study, share)
        counts = CountTakers(actions, study.possible).run_on(engine, ground.coded)
        rules = _counted([finding for finding, _ in found], counts)
        if ground.worths is not None:
            worths = [
                benefit(finding, study, ground.worths, rows) if len(rows) else 0.0 for finding, rows in found
            ]
            rules = rules.with_columns(benefit=np.array(worths, np.float64))
        rules = measured(rules, question.options.rules, ground.rows, Counter())
        if question.options.rules.significance_level:
            effects = rules.column("effect")
            rules = rules[Z_95 * effects >= effects - rules.column("effect_low")]  # at least its own error
        if question.pricing:
            rules = question.pricing.price(rules, Counter())
            if rules.has("profit"):
                rules = rules[rules.column("profit") > 0]
            if (
                stakes.budget is not None
                and rules.column("cost") @ rules.column("reach") > stakes.budget + 1e-9
            ):
                rules = rules[:-1]
        if len(rules) == len(actions):
            return actions, rules
        actions = [actions[rank - 1] for rank in rules.column("rank")]


def _totals(actions: list[Action], rules: RuleBatch) -> dict[str, float]:
    reach, total = rules.column("reach"), float(rules.column("converted").sum())
    error = total_error(actions, reach * (rules.column("effect") - rules.column("effect_low")) / Z_95)
    totals = {"total": total, "total_low": total - Z_95 * error, "total_high": total + Z_95 * error}
    totals["total_high"] = min(totals["total_high"], float(reach @ rules.column("effect_high")))
    if rules.has("cost"):
        totals["total_cost"] = float(rules.column("cost") @ reach)
    if rules.has("profit"):
        totals["total_profit"] = float(rules.column("profit").sum())
    return {name: round(amount, 4) + 0.0 for name, amount in totals.items()}


def _outcome(question: Question, rules: RuleBatch, totals: dict[str, float]) -> list[str]:
    count, wanted = len(rules), "{attribute} {to}".format_map(question.aim.record)
    order = "; each row takes the first that reaches it" * (count > 1)
    interval = "{total_low:z,.0f} to {total_high:,.0f}".format_map(totals)
    lines = [
        f"{count} action{'s' * (count != 1)} for {rules.column('reach').sum():,} rows{order}.",
        f"In all, {totals['total']:,.0f} more would have {wanted} (95%: {interval}).",
    ]
    amounts = [
        f"Total {name}: {totals[f'total_{name}']:,.2f}." for name in ("cost", "profit") if rules.has(name)
    ]
    return lines + [" ".join(amounts)] * bool(amounts)
