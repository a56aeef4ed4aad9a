"""Opens a file of rules, of any released version, and checks every part of it."""

import os

import numpy as np
import polars as pl

from actionmine.advice.mined_rules import MinedRules
from actionmine.advice.pricing import ChangeCost, MetaAction, Pricing, Utility
from actionmine.advice.storage import (
    ENVELOPE,
    MOST_WEIGHT,
    REMEDY,
    StoredBody,
    StoredColumn,
    StoredForecast,
    StoredPrices,
    StoredTweets,
)
from actionmine.base.cells import Spelling
from actionmine.base.errors import UserError
from actionmine.effects.chances import BAND, RAMP, ChanceModel, Factor
from actionmine.effects.forecasts import Forecast
from actionmine.effects.possible import Possible
from actionmine.rules.aims import Aim
from actionmine.rules.batches import COUNTS, RuleBatch
from actionmine.tables.columns import TOPICS, Column
from actionmine.tables.layout import NO_TERM, Layout
from actionmine.tweets.recipe import TweetRecipe
from actionmine.tweets.topics.topic import Topic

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
_EFFECTS = {
    **dict.fromkeys(("effect", "effect_low", "effect_high"), _GAIN),
    **{"reach": _COUNT, "converted": ("f", -(2.0**31), 2.0**31), "shift": ("f", -100.0, 100.0)},
}
_PROFITS = {"profit": _MONEY, "profit_per_object": _MONEY}
_OPTIONAL = {"circular": _FLAG, "approximate": _FLAG, "partitions": _COUNT, "rank": _COUNT}


def read_rules(path: str | os.PathLike[str]) -> MinedRules:
    data = ENVELOPE.read(path)
    if data.startswith((b'{"stable"', b"rule,stable,")):
        raise UserError(f"{path}: this is the output of arogs, which lacks the cuts and keywords. {REMEDY}")
    return ENVELOPE.open(data, os.fspath(path), StoredBody, _mined_rules)


def _require(holds: object, what: str) -> None:
    if not holds:
        raise ValueError(f"its {what} make no sense")


def _mined_rules(body: StoredBody) -> MinedRules:
    recipe = _recipe(body.tweets) if body.tweets else None
    topics = {topic.column.name: topic.column for topic in (recipe.topics if recipe else ())}
    _require(all(c.name in topics for c in (body.decision, *body.attributes) if c.kind == "topic"), "topics")
    columns = tuple(topics[c.name] if c.kind == "topic" else _column(c) for c in body.attributes)
    spelling = Spelling(tuple(body.missing), body.case_sensitive, body.folds_forms)
    layout = Layout(_column(body.decision), columns, body.stable_count, spelling)
    names = {column.name for column in (layout.decision, *columns)}
    _require(len(names) == len(columns) + 1 and 0 <= body.stable_count < len(columns), "columns")
    sources, targets = (
        (side,) if isinstance(side, int) else tuple(side) for side in (body.source, body.target)
    )
    classes = {*sources, *targets} & {*range(1, len(layout.decision) + 1)}
    _require(sources and targets and len(classes) == len(sources) + len(targets), "classes")
    forecast = _forecast(body.forecast, layout) if body.forecast else None
    pricing = _pricing(body.prices, layout) if body.prices else None
    before, after = _terms(body.before, body.after, layout)
    batch = RuleBatch(before, after, _measures(body.measures, len(after), pricing, bool(forecast)))
    aim = Aim(layout.decision, sources, targets)
    return MinedRules(batch, layout, aim, recipe, body.settings, pricing=pricing, forecast=forecast)


def _forecast(stored: StoredForecast, layout: Layout) -> Forecast:
    columns = dict(enumerate(layout.attributes))
    products = {tuple(map(Factor._make, factors)): weight for factors, weight in stored.products}
    for factor in (factor for product in products for factor in product):
        _require(factor.attribute in columns and factor.low <= factor.high, "model's factors")
        column = columns[factor.attribute]
        _require(
            column.is_binned if factor.code in (RAMP, BAND) else 0 <= factor.code <= len(column),
            "model's factors",
        )
    for attribute, table in stored.tables:
        _require(attribute in columns and table.shape == (len(columns[attribute]) + 2,), "model's tables")
        _require(table.dtype.kind == "f" and (np.abs(table) <= MOST_WEIGHT).all(), "model's tables")
    typical = np.zeros(layout.term_count)
    for term, number in stored.typical:
        _require(0 <= term < len(typical) and not np.isnan(float(number)), "typical numbers")
        typical[term] = float(number)
    never = stored.never
    _require(never.shape[1:] == (2,) and _is_grid(never, len(never), layout.term_count), "impossible pairs")
    _require((never >= 0).all(), "impossible pairs")
    model = ChanceModel(stored.intercept, products, dict(stored.tables))
    _require({*stored.gaps} <= model.attributes, "columns with gaps")
    return Forecast(model, typical, Possible(layout, never.astype(np.int32)), tuple(stored.gaps))


def _column(stored: StoredColumn) -> Column:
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


def _recipe(stored: StoredTweets) -> TweetRecipe:
    _require(len(set(stored.keywords)) == len(stored.keywords), "keywords")
    model = None
    if bytes(stored.model) != b"null":
        from actionmine.sentiment.learn.model_file import Model

        model = Model.from_bytes(bytes(stored.model), "its model")
    topics = tuple(Topic(t.name, tuple(t.words), tuple(t.keys), t.bar) for t in stored.topics)
    _require(len({topic.name for topic in topics}) == len(topics), "topics")
    _require(stored.cleans or not (stored.uses_built_in or TOPICS in stored.derives), "topics")
    _require(TOPICS in stored.derives or not topics, "topics")
    return TweetRecipe(
        stored.text_column,
        stored.label_column,
        model,
        stored.levels,
        tuple(stored.keywords),
        stored.cleans,
        stored.uses_built_in,
        frozenset(stored.derives),
        topics,
    )


def _pricing(stored: StoredPrices, layout: Layout) -> Pricing:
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
    numeric = [number for number, column in enumerate(layout.attributes) if column.keys.dtype.is_float()]
    _require(stored.worth is None or (stored.worth in numeric and stored.benefit is None), "benefits")
    return Pricing(layout, costs, utilities, steps, stored.benefit, stored.max_cost, stored.worth)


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


def _measures(
    stored: dict[str, np.ndarray], rules: int, pricing: Pricing | None, has_effects: bool
) -> pl.DataFrame:
    expected = _REQUIRED | {name: kind for name, kind in _OPTIONAL.items() if name in stored}
    expected |= _HELD_OUT if "held_p" in stored else {}
    if has_effects:
        expected |= _EFFECTS | ({"held_effect": _GAIN} if "held_p" in stored else {})
    if pricing:
        expected |= {"cost": _MONEY} | (_PROFITS if pricing.has_benefit else {})
        expected |= {} if pricing.worth is None else {"benefit": _MONEY}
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
