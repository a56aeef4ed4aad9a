"""The file that --save writes. The structs here are its format: a change to them needs a new version."""

import os
from typing import Annotated, Any, Literal

import msgspec
import numpy as np
import polars as pl
from msgspec import Meta, Struct

from actionmine.advice.cost_options import MOST_MONEY
from actionmine.advice.mined_rules import MinedRules
from actionmine.advice.pricing import ChangeCost, MetaAction, Pricing, Utility
from actionmine.base.cells import Spelling
from actionmine.base.errors import UserError
from actionmine.io.envelope import Envelope
from actionmine.rules.batches import COUNTS, RuleBatch
from actionmine.tables.columns import Column, Kind
from actionmine.tables.layout import NO_TERM, Layout
from actionmine.tweets.recipe import TweetRecipe

_REMEDY = "Write one with `actionmine arogs ... --save FILE`."
ENVELOPE = Envelope("rules", 1, _REMEDY)

# Each measure with its kinds of number, as NumPy names them, and its range.
_COUNT, _SHARE, _GAIN, _FLAG = ("i", 0.0, 2.0**31), ("f", 0.0, 1.0), ("f", -1.0, 1.0), ("b", 0.0, 1.0)
_MONEY = ("f", -1e30, 1e30)
_REQUIRED = {
    **dict.fromkeys(COUNTS, _COUNT),
    **dict.fromkeys(("from_matches", "to_matches"), ("i", 1.0, 2.0**31)),
    **dict.fromkeys(("uplift", "gain", "gain_low", "gain_high"), _GAIN),
    **{"support": ("if", 1.0, 2.0**31), "confidence": _SHARE},
}
_HELD_OUT = {**{f"held_{name}": _COUNT for name in COUNTS}, "held_gain": _GAIN, "held_p": _SHARE}
_PROFITS = {"profit": _MONEY, "profit_per_object": _MONEY}
_OPTIONAL = {"circular": _FLAG, "approximate": _FLAG, "partitions": _COUNT}

_Money = Annotated[float, Meta(ge=-MOST_MONEY, le=MOST_MONEY)]


class _Column(Struct, omit_defaults=True):
    name: str
    kind: Kind
    values: Annotated[list[str], Meta(min_length=1)]
    keys: list[str]  # numbers too, since JSON has no infinity
    decimal_mark: Literal[".", ","]
    date_order: Literal["dmy", "mdy", "ymd"] | None = None


class _Tweets(Struct):
    text_column: str
    label_column: str | None
    levels: Literal[3, 5]
    keywords: list[str]
    model: msgspec.Raw  # a whole model file, or null


class _Prices(Struct):
    costs: list[tuple[int, int, _Money | None]]
    utilities: list[tuple[int, _Money]]
    steps: list[tuple[str, _Money, list[tuple[int, int]]]]
    benefit: _Money | None
    max_cost: _Money | None


class _Body(Struct):
    settings: dict[str, bool | int | float | str | None]
    decision: _Column
    source: int
    target: int
    attributes: Annotated[list[_Column], Meta(min_length=1)]
    stable_count: int
    missing: list[str]
    case_sensitive: bool
    tweets: _Tweets | None
    prices: _Prices | None
    before: np.ndarray
    after: np.ndarray
    measures: dict[str, np.ndarray]


def to_bytes(rules: MinedRules) -> bytes:
    layout, batch, recipe, pricing = rules.layout, rules.batch, rules.tweets, rules.pricing
    width = int(batch.lengths.max(initial=1))  # padding depends on how the work was divided
    tweets = prices = None
    if recipe:
        model = msgspec.Raw(recipe.model.to_bytes().strip() if recipe.model else b"null")
        levels: Literal[3, 5] = 5 if recipe.levels == 5 else 3
        tweets = _Tweets(recipe.text_column, recipe.label_column, levels, list(recipe.keywords), model)
    measures = {column.name: column.to_numpy() for column in batch.measures.drop("steps", strict=False)}
    if pricing:
        steps = [(name, cost, list(changes)) for name, cost, changes in pricing.meta_actions]
        prices = _Prices(
            list(pricing.costs), list(pricing.utilities), steps, pricing.benefit, pricing.max_cost
        )
        if pricing.meta_actions:
            measures["steps"] = _step_numbers(batch.measures["steps"], pricing)
    return ENVELOPE.seal(
        _Body(
            rules.settings,
            _stored_column(layout.decision),
            rules.source_code,
            rules.target_code,
            list(map(_stored_column, layout.attributes)),
            layout.stable_count,
            list(layout.spelling.missing),
            layout.spelling.case_sensitive,
            tweets,
            prices,
            _narrowed(batch.before[:, :width]),
            _narrowed(batch.after[:, :width]),
            {name: _narrowed(measures[name]) for name in sorted(measures)},
        )
    )


def read_rules(path: str | os.PathLike[str]) -> MinedRules:
    data = ENVELOPE.read(path)
    if data.startswith((b'{"stable"', b"rule,stable,")):
        raise UserError(f"{path}: this is the output of arogs, which lacks the cuts and keywords. {_REMEDY}")
    return ENVELOPE.open(data, os.fspath(path), _Body, _mined_rules)


def _stored_column(column: Column) -> _Column:
    keys = column.keys.to_list()
    keys = keys if column.keys.dtype == pl.String else [repr(key + 0.0) for key in keys]
    mark: Any = column.decimal_mark
    order: Any = column.date_order
    return _Column(column.name, column.kind, column.values.to_list(), keys, mark, order)


def _narrowed(array: np.ndarray) -> np.ndarray:
    if array.dtype.kind not in "iu":
        return array
    return array.astype(np.min_scalar_type(-1 - int(array.max(initial=0))))


def _step_numbers(steps: pl.Series, pricing: Pricing) -> np.ndarray:
    names = pl.Enum([step.name for step in pricing.meta_actions])
    places = range(int(steps.list.len().fill_null(0).to_numpy().max(initial=1)))
    numbers = (steps.list.get(place, null_on_oob=True).cast(names).to_physical() for place in places)
    return np.column_stack([column.cast(pl.Int32).fill_null(-1).to_numpy() for column in numbers])


def _require(holds: object, what: str) -> None:
    if not holds:
        raise ValueError(f"its {what} make no sense")


def _mined_rules(body: _Body) -> MinedRules:
    columns = tuple(map(_column, body.attributes))
    spelling = Spelling(tuple(body.missing), body.case_sensitive)
    layout = Layout(_column(body.decision), columns, body.stable_count, spelling)
    names = {column.name for column in (layout.decision, *columns)}
    _require(len(names) == len(columns) + 1 and 0 <= body.stable_count < len(columns), "columns")
    classes = {body.source, body.target}
    _require(len(classes) == 2 and min(classes) > 0 and max(classes) <= len(layout.decision), "classes")
    pricing = _pricing(body.prices, layout) if body.prices else None
    before, after = _terms(body.before, body.after, layout)
    batch = RuleBatch(before, after, _measures(body.measures, len(after), pricing))
    recipe = _recipe(body.tweets) if body.tweets else None
    return MinedRules(batch, layout, body.source, body.target, recipe, body.settings, pricing=pricing)


def _column(stored: _Column) -> Column:
    is_text = stored.kind in ("text", "words")
    keys = pl.Series(stored.keys, dtype=pl.String)
    keys = keys if is_text else pl.Series(list(map(float, stored.keys)), dtype=pl.Float64).fill_nan(None)
    fits = len(stored.values) == len(keys) + (stored.kind == "intervals")
    _require(fits and not keys.has_nulls() and (keys[:-1] < keys[1:]).all(), f"values of {stored.name!r}")
    return Column(
        stored.name,
        stored.kind,
        pl.Series(stored.values),
        keys,
        stored.decimal_mark,
        date_order=stored.date_order,
    )


def _recipe(stored: _Tweets) -> TweetRecipe:
    _require(len(set(stored.keywords)) == len(stored.keywords), "keywords")
    model = None
    if bytes(stored.model) != b"null":
        from actionmine.sentiment.learn.model_file import Model

        model = Model.from_bytes(bytes(stored.model), "its model")
    return TweetRecipe(stored.text_column, stored.label_column, model, stored.levels, tuple(stored.keywords))


def _pricing(stored: _Prices, layout: Layout) -> Pricing:
    costs = tuple(map(ChangeCost._make, stored.costs))
    steps = tuple(MetaAction(name, cost, tuple(changes)) for name, cost, changes in stored.steps)
    lines, names = [line[:2] for line in costs], [step.name for step in steps]
    pairs = [
        *lines,
        *(pair for step in steps for pair in step.changes),
        *((t, t) for t, _ in stored.utilities),
    ]
    _require(all(0 <= term < layout.term_count for pair in pairs for term in pair), "costs")
    _require(all(layout.attribute_of[old] == layout.attribute_of[new] for old, new in pairs), "costs")
    _require(lines == sorted(set(lines)), "costs")
    _require(names == sorted(set(names)) and all(step.cost >= 0 and step.changes for step in steps), "steps")
    utilities = tuple(map(Utility._make, stored.utilities))
    return Pricing(layout, costs, utilities, steps, stored.benefit, stored.max_cost)


def _is_grid(numbers: np.ndarray, rows: int, limit: int) -> bool:
    """Rows of whole numbers below `limit`, padded with -1."""
    is_shaped = numbers.dtype.kind == "i" and numbers.ndim == 2 and 0 < numbers.shape[1] < 2**16
    return is_shaped and len(numbers) == rows and bool(((numbers >= -1) & (numbers < limit)).all())


def _terms(before: np.ndarray, after: np.ndarray, layout: Layout) -> tuple[np.ndarray, np.ndarray]:
    _require(before.shape == after.shape and after.ndim == 2, "terms")
    _require(all(_is_grid(terms, len(after), layout.term_count) for terms in (before, after)), "terms")
    before, after = before.astype(np.int32), after.astype(np.int32)
    attributes, changes = layout.attribute_of[after], before != after
    rising = attributes.view(np.uint32)  # padding comes last
    _require(
        (attributes == layout.attribute_of[before]).all()
        and ((rising[:, 1:] > rising[:, :-1]) | (after[:, 1:] == NO_TERM)).all()
        and (after != layout.offsets[attributes]).all()
        and changes.any(axis=1).all()
        and (after[changes] >= layout.first_flexible_term).all(),
        "terms",
    )
    return before, after


def _measures(stored: dict[str, np.ndarray], rules: int, pricing: Pricing | None) -> pl.DataFrame:
    expected = _REQUIRED | {name: kind for name, kind in _OPTIONAL.items() if name in stored}
    expected |= _HELD_OUT if "held_p" in stored else {}
    if pricing:
        expected |= {"cost": _MONEY} | ({} if pricing.benefit is None else _PROFITS)
    _require(
        stored.keys() == {*expected, *(["steps"] if pricing and pricing.meta_actions else [])}, "measures"
    )
    columns = {}
    for name, (kinds, least, most) in expected.items():
        values = stored[name]
        _require(values.shape == (rules,) and values.dtype.kind in kinds, f"{name} values")
        values = values.astype({"i": np.int64, "f": np.float64, "b": np.bool_}[values.dtype.kind])
        may_lack = np.isnan(values) if expected[name] is _MONEY else False
        _require((may_lack | ((values >= least) & (values <= most))).all(), f"{name} values")
        columns[name] = pl.Series(values, nan_to_null=True)
    if pricing and pricing.meta_actions:
        _require(_is_grid(stored["steps"], rules, len(pricing.meta_actions)), "steps")
        columns["steps"] = pricing.step_names(stored["steps"].astype(np.int64), ~np.isnan(stored["cost"]))
    return pl.DataFrame(columns)
