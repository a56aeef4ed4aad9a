"""What `arogs` and `plan` are asked: their options, resolved against the input."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import polars as pl

from actionmine.advice.cost_options import CostOptions
from actionmine.advice.price_files import PriceFiles
from actionmine.advice.pricing import Pricing
from actionmine.base.errors import UserError
from actionmine.base.options import Options, group, option, output_path, report_option
from actionmine.effects.forecasts import Forecast
from actionmine.effects.moves import Moves
from actionmine.effects.options import EffectOptions
from actionmine.flow import Engine
from actionmine.io.intake import Intake
from actionmine.io.options import ReadOptions
from actionmine.mining.measures import with_gain_intervals
from actionmine.mining.options import RuleOptions
from actionmine.pipelines.original_files import with_original_files
from actionmine.pipelines.preparation import Prepared, prepare
from actionmine.pipelines.rule_set import RuleSet
from actionmine.rules.aims import UNWANTED, WANTED, Aim, Classes
from actionmine.rules.batches import RuleBatch
from actionmine.tables.columns import TOPICS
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
    effects: EffectOptions = group(EffectOptions)
    prices: CostOptions = group(CostOptions)
    columns: ColumnOptions = group(ColumnOptions)
    tweets: TweetOptions = group(TweetOptions)
    read: ReadOptions = group(ReadOptions)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.rules.sort == "cost":
            self.prices.require_costs("--sort cost")
        if (self.rules.sort or "").startswith("profit") and self.prices.benefit is None:
            raise UserError("--sort profit needs the worth of one converted object. Give it with --benefit.")
        if self.rules.search.paper and (self.effects.control or isinstance(self.prices.benefit, str)):
            raise UserError("--control, and a column for --benefit, need effects. Leave out --paper.")

    @classmethod
    def from_keywords(cls, keywords: dict[str, Any]) -> Self:
        return with_original_files(super().from_keywords, keywords)


@dataclass(frozen=True, eq=False)
class Question:
    options: ActionOptions
    prepared: Prepared
    aim: Aim
    pricing: Pricing | None
    moves: Moves
    unmined: set[int]  # attributes that no rule may name: the controls, and the column of --benefit
    unheld: set[int]  # those of them that are not held fixed either
    unused: list[str]  # input columns that play no part

    @property
    def layout(self) -> Layout:
        return self.prepared.layout

    def allows(self, before: np.ndarray, after: np.ndarray) -> np.ndarray:
        """Term by term."""
        return self.moves.allows(before, after) & (
            self.pricing.allows(before, after) if self.pricing else True
        )

    def check_sizes(self, class_rows: Callable[[int], float], held_rows: float) -> None:
        """`class_rows` counts the mined rows of one kind."""
        for flag, kind, side in (("--from", UNWANTED, "from"), ("--to", WANTED, "to")):
            if not class_rows(kind):
                raise UserError(f"{flag}: no row is in {self.aim.record[side]!r}. Choose other --cuts.")
        if self.options.rules.holdout and not held_rows:
            rows = self.prepared.rows_read
            raise UserError(f"--holdout: no row of the {rows:,} was held out. Give it a larger share.")

    def answer(
        self, rules: RuleBatch, settings: dict[str, Any], lines: list[str], forecast: Forecast | None = None
    ) -> RuleSet:
        recipe, layout, pricing = self.prepared.recipe, self.layout, self.pricing
        rules = with_gain_intervals(rules)
        is_from_words = recipe and (recipe.uses_vader or recipe.uses_built_in) and recipe.derives - {TOPICS}
        if is_from_words and layout.decision.name == SENTIMENT:
            rules = rules.with_columns(circular=_changes_lexicon_word(rules, layout))
        summary = [
            *self.prepared.summary,
            *self.aim.notes(),
            *lines,
            *(pricing.notes(rules) if pricing else []),
        ]
        return RuleSet(rules, layout, self.aim, recipe, settings, summary, pricing, forecast)


def ask(engine: Engine, intake: Intake, options: ActionOptions) -> Question:
    wanted_change = _wanted_change(intake, options)
    price_files = PriceFiles(options.prices, options.columns.decimal)
    holdout = Holdout(options.rules.holdout, options.rules.seed) if options.rules.holdout else None
    columns, unmined, unheld = _with_unmined(intake, options)
    prepared = prepare(engine, intake, columns, options.tweets, holdout, "advice")
    layout = prepared.layout
    aim = Aim.of(layout, *wanted_change, ", among the rows that --holdout leaves to mine" * bool(holdout))
    if layout.stable_count == len(layout.attributes):
        raise UserError("No flexible column is left, so nothing can be changed. Name one with --flexible.")
    numbers = {column.name: number for number, column in enumerate(layout.attributes)}
    numbers |= {origin: numbers[name] for name, origin in prepared.origins.items() if name in numbers}
    worth = None
    if isinstance(options.prices.benefit, str):
        worth = numbers.get(name := intake.column(options.prices.benefit, "--benefit"))
        if worth is None or not layout.attributes[worth].keys.dtype.is_float():
            raise UserError(
                f"--benefit: the column {name!r} holds no amounts. Name one that does, or give a number."
            )
    derived = (VERB, KEYWORD, TOPICS, *prepared.origins) if prepared.recipe else ()
    used = {*numbers, layout.decision.name, *prepared.origins.values()} - unheld
    return Question(
        options,
        prepared,
        aim,
        price_files.pricing(layout, [*intake.columns, *derived], worth),
        Moves.of(layout, options.effects.move),
        {numbers[name] for name in unmined if name in numbers},
        {numbers[name] for name in unheld if name in numbers},
        [name for name in intake.columns if name not in used],
    )


def _with_unmined(intake: Intake, options: ActionOptions) -> tuple[ColumnOptions, set[str], set[str]]:
    """Controls and the column of --benefit are read as stable ones. Gives those, and those not held fixed."""
    columns = options.columns
    roles = {
        flag: set(map(intake.find, names))
        for flag, names in [
            ("--decision", [columns.decision or options.tweets.label_column or ""]),
            ("--stable", columns.stable),
            ("--flexible", columns.flexible),
            ("--ignore", columns.ignore),
        ]
    }
    unmined, unheld = {intake.column(name, "--control") for name in options.effects.control}, set()
    for flag, taken in roles.items():
        if both := unmined & taken:
            raise UserError(f"{min(both)!r} is in both --control and {flag}. Give it one role.")
    if isinstance(options.prices.benefit, str):
        worth = intake.column(options.prices.benefit, "--benefit")
        if worth not in unmined | roles["--decision"] | roles["--stable"] | roles["--flexible"]:
            unmined.add(worth)
            takes_rest = not columns.flexible or "all" in map(str.lower, columns.flexible)
            unheld = set() if takes_rest and worth not in roles["--ignore"] else {worth}
    ignored = tuple(name for name in columns.ignore if intake.find(name) not in unmined)
    return replace(columns, stable=(*columns.stable, *sorted(unmined)), ignore=ignored), unmined, unheld


def _wanted_change(intake: Intake, given: ActionOptions) -> tuple[Classes | None, Classes | None]:
    options, columns = given.rules, given.columns
    if is_tweets(intake, given.tweets):
        if not columns.decision or columns.decision.lower() in (
            SENTIMENT,
            (given.tweets.label_column or "").lower(),
        ):
            if options.search.paper:
                return options.source or "negative", options.target or "positive"
            return options.source or "negative", options.target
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
    if not (options.source or options.target):
        raise UserError(f"Give the wanted change of {columns.decision!r} with --from CLASS --to CLASS.")
    return options.source, options.target


def _changes_lexicon_word(rules: RuleBatch, layout: Layout) -> np.ndarray:
    from actionmine.text.vader import vader_lexicon

    is_word = pl.col("attribute").is_in([VERB, KEYWORD]) & pl.col("value").is_in(list(vader_lexicon()))
    in_lexicon = np.append(layout.terms.select(is_word.fill_null(False)).to_series().to_numpy(), False)
    return ((in_lexicon[rules.before] | in_lexicon[rules.after]) & (rules.before != rules.after)).any(axis=1)
