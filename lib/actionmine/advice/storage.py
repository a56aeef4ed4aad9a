"""The file that --save writes. The structs here are its format: a change to them needs a new version."""

from typing import Annotated, Any, Literal

import msgspec
import numpy as np
import polars as pl
from msgspec import Meta, Struct

from actionmine.advice.cost_options import MOST_MONEY
from actionmine.advice.mined_rules import MinedRules
from actionmine.advice.pricing import Pricing
from actionmine.effects.forecasts import Forecast
from actionmine.io.envelope import Envelope
from actionmine.tables.columns import Column, Kind
from actionmine.tweets.recipe import TweetRecipe
from actionmine.tweets.topics.topic import HIGHEST_BAR, LOWEST_BAR

REMEDY = "Write one with `actionmine arogs ... --save FILE`."
ENVELOPE = Envelope("rules", 2, REMEDY)

_Money = Annotated[float, Meta(ge=-MOST_MONEY, le=MOST_MONEY)]
MOST_WEIGHT = 1e6
_Weight = Annotated[float, Meta(ge=-MOST_WEIGHT, le=MOST_WEIGHT)]
_Share = Annotated[float, Meta(ge=0, le=1)]


class StoredColumn(Struct, omit_defaults=True):
    name: str
    kind: Kind
    values: Annotated[list[str], Meta(min_length=1)]
    keys: list[str]  # numbers too, since JSON has no infinity
    decimal_mark: Literal[".", ","]
    date_order: Literal["dmy", "mdy", "ymd"] | None = None


class StoredTopic(Struct):
    name: str
    words: list[str]
    keys: Annotated[list[str], Meta(min_length=1)]
    bar: Annotated[int, Meta(ge=LOWEST_BAR, le=HIGHEST_BAR)]


class StoredTweets(Struct):
    text_column: str
    label_column: str | None
    levels: Literal[3, 5]
    keywords: list[str]
    model: msgspec.Raw  # a whole model file, or null
    # The defaults are what version 1 means.
    cleans: bool = False
    uses_built_in: bool = False
    derives: tuple[Literal["keyword", "topics", "verb"], ...] = ("keyword", "verb")
    topics: tuple[StoredTopic, ...] = ()


class StoredPrices(Struct):
    costs: list[tuple[int, int, _Money | None]]
    utilities: list[tuple[int, _Money]]
    steps: list[tuple[str, _Money, list[tuple[int, int]]]]
    benefit: _Money | None
    max_cost: _Money | None
    worth: int | None = None


class StoredForecast(Struct):
    intercept: _Weight
    products: list[tuple[Annotated[list[tuple[int, int, float, float, _Share]], Meta(min_length=1)], _Weight]]
    tables: list[tuple[int, np.ndarray]]
    typical: list[tuple[int, str]]  # as text, since JSON has no infinity
    never: np.ndarray
    gaps: list[int]


class StoredBody(Struct):
    settings: dict[str, bool | int | float | str | None]
    decision: StoredColumn
    source: int | list[int]  # version 1 has one class a side
    target: int | list[int]
    attributes: Annotated[list[StoredColumn], Meta(min_length=1)]
    stable_count: int
    missing: list[str]
    case_sensitive: bool
    tweets: StoredTweets | None
    prices: StoredPrices | None
    before: np.ndarray
    after: np.ndarray
    measures: dict[str, np.ndarray]
    forecast: StoredForecast | None = None
    folds_forms: bool = False


def to_bytes(rules: MinedRules) -> bytes:
    layout, batch, recipe, pricing = rules.layout, rules.batch, rules.tweets, rules.pricing
    width = int(batch.lengths.max(initial=1))  # padding depends on how the work was divided
    tweets, prices = _stored_recipe(recipe) if recipe else None, None
    measures = {column.name: column.to_numpy() for column in batch.measures.drop("steps", strict=False)}
    if pricing:
        steps = [(name, cost, list(changes)) for name, cost, changes in pricing.meta_actions]
        prices = StoredPrices(
            list(pricing.costs),
            list(pricing.utilities),
            steps,
            pricing.benefit,
            pricing.max_cost,
            pricing.worth,
        )
        if pricing.meta_actions:
            measures["steps"] = _step_numbers(batch.measures["steps"], pricing)
    return ENVELOPE.seal(
        StoredBody(
            rules.settings,
            _stored_column(layout.decision),
            list(rules.aim.sources),
            list(rules.aim.targets),
            list(map(_stored_column, layout.attributes)),
            layout.stable_count,
            list(layout.spelling.missing),
            layout.spelling.case_sensitive,
            tweets,
            prices,
            _narrowed(batch.before[:, :width]),
            _narrowed(batch.after[:, :width]),
            {name: _narrowed(measures[name]) for name in sorted(measures)},
            _stored_forecast(rules.forecast) if rules.forecast else None,
            folds_forms=layout.spelling.folds_forms,
        )
    )


def _stored_column(column: Column) -> StoredColumn:
    keys = column.keys.to_list()
    keys = keys if column.keys.dtype == pl.String else [repr(key + 0.0) for key in keys]
    mark: Any = column.decimal_mark
    order: Any = column.date_order
    return StoredColumn(column.name, column.kind, column.values.to_list(), keys, mark, order)


def _stored_recipe(recipe: TweetRecipe) -> StoredTweets:
    derives: Any = tuple(sorted(recipe.derives))
    return StoredTweets(
        recipe.text_column,
        recipe.label_column,
        5 if recipe.levels == 5 else 3,
        list(recipe.keywords),
        msgspec.Raw(recipe.model.to_bytes().strip() if recipe.model else b"null"),
        recipe.cleans,
        recipe.uses_built_in,
        derives,
        tuple(StoredTopic(t.name, list(t.words), list(t.keys), t.bar) for t in recipe.topics),
    )


def _stored_forecast(forecast: Forecast) -> StoredForecast:
    model = forecast.model
    return StoredForecast(
        model.intercept,
        [
            ([(*f[:4], f.average or 0.0) for f in product], weight)
            for product, weight in model.products.items()
        ],
        list(model.tables.items()),
        [(term, repr(number)) for term, number in enumerate(forecast.typical.tolist()) if number],
        _narrowed(forecast.possible.never),
        list(forecast.gaps),
    )


def _narrowed(array: np.ndarray) -> np.ndarray:
    if array.dtype.kind not in "iu":
        return array
    return array.astype(np.min_scalar_type(-1 - int(array.max(initial=0))))


def _step_numbers(steps: pl.Series, pricing: Pricing) -> np.ndarray:
    names = pl.Enum([step.name for step in pricing.meta_actions])
    places = range(int(steps.list.len().fill_null(0).to_numpy().max(initial=1)))
    numbers = (steps.list.get(place, null_on_oob=True).cast(names).to_physical() for place in places)
    return np.column_stack([column.cast(pl.Int32).fill_null(-1).to_numpy() for column in numbers])
