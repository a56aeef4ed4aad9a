"""Reads the tables of --costs, --utilities and --meta-actions, and resolves their names against a layout."""

from collections.abc import Hashable, Iterator, Sequence
from fractions import Fraction
from typing import Any

import polars as pl

from actionmine.advice.cost_options import MOST_MONEY, CostOptions
from actionmine.advice.pricing import ChangeCost, MetaAction, Pricing, Utility
from actionmine.base.cells import Spelling
from actionmine.base.errors import UserError, unknown
from actionmine.base.numbers import MARKS, to_numbers
from actionmine.flow import ROWS, Engine, Step
from actionmine.io.intake import open_intake
from actionmine.io.options import ReadOptions
from actionmine.tables.columns import NOT_RAISED, RAISED, TOPICS, Column
from actionmine.tables.decimal_marks import Profile, settle_decimal_marks
from actionmine.tables.layout import Layout

ANY, NEVER = "*", "never"
MOST_ROWS = 100_000

_AS_TYPED = Spelling(missing=())
_HEADERS = {
    "costs": ("attribute", "from", "to", "cost"),
    "utilities": ("attribute", "value", "utility"),
    "meta_actions": ("step", "attribute", "from", "to", "cost"),
}

Row = tuple[Any, ...]  # where it stands, its names, and last its amount: a number, NEVER, or None if empty


class _Gather(Step):
    name = "read costs"


class PriceFiles:
    """Read before the data is, so that a broken file is refused at once."""

    def __init__(self, options: CostOptions, decimal: str | None) -> None:
        self._options = options
        self._rows = {name: _read(name, getattr(options, name), decimal) for name in _HEADERS}

    def pricing(
        self, layout: Layout, input_columns: Sequence[str], worth: int | None = None
    ) -> Pricing | None:
        """`worth` is the attribute that --benefit names, if it names one."""
        options, names = self._options, _Names(layout, input_columns)
        if not options.has_costs and options.benefit is None:
            return None
        benefit, max_cost = (
            float(x) if isinstance(x, Fraction) else None for x in (options.benefit, options.max_cost)
        )
        rows = {name: list(_by_topic(name, given, layout)) for name, given in self._rows.items()}
        return Pricing(
            layout,
            _costs(rows["costs"], names, layout),
            _utilities(rows["utilities"], names),
            _steps(rows["meta_actions"], names),
            benefit,
            max_cost,
            worth,
        )


def _read(option: str, table: Any, decimal: str | None) -> list[Row]:
    if table is None:
        return []
    header, flag = _HEADERS[option], "--" + option.replace("_", "-")
    where = f"{flag} {table}" if isinstance(table, str) else flag
    with Engine(tasks=1) as engine:
        intake = open_intake(table, ReadOptions(missing=()), engine)
        if lacking := [name for name in header if not intake.find(name)]:
            raise UserError(
                f"{where}: there is no column {lacking[0]!r}. The header must name {', '.join(header)}, "
                f"and it names {', '.join(intake.columns[:30])}."
            )
        columns = [intake.column(name, where) for name in header]
        frame = pl.concat(engine.run(_Gather(), engine.read(intake, columns)).values(ROWS))
    if frame.height > MOST_ROWS:
        raise UserError(
            f"{where}: {frame.height:,} rows pass the limit of {MOST_ROWS:,}. Use {ANY} for many."
        )
    *names, cells = (_AS_TYPED.clean(frame[column]) for column in columns)
    places = [f"{where}, row {number + 1} below the header" for number in range(frame.height)]
    if "to" in header:  # a topic leads to no value
        is_topic = names[header.index("attribute")].str.to_lowercase() == TOPICS
        names[-1] = names[-1].set(is_topic.fill_null(False) & names[-1].is_null(), ANY)
    for column in names:
        if column.has_nulls():
            place = places[column.is_null().arg_true()[0]]
            raise UserError(f"{place}: {column.name!r} is empty. Fill it in; {ANY} stands for any value.")
    profile = _readings(cells, places, may_forbid=option == "costs")
    try:
        [read] = settle_decimal_marks([profile], intake.decimal_mark, decimal, intake.delimiter == ";")
    except UserError as error:
        raise UserError(f"{where}: {error}") from None
    amounts = [
        NEVER if cell and amount is None else amount for cell, amount in zip(cells, read.keys, strict=True)
    ]
    return list(zip(places, *names, amounts, strict=True))


def _readings(cells: pl.Series, places: list[str], may_forbid: bool) -> Profile:
    """The amounts with each decimal mark that fits them all."""
    is_amount = (cells.is_not_null() & ~((cells.str.to_lowercase() == NEVER) & may_forbid)).fill_null(False)
    numbers = {mark: to_numbers(cells, mark) for mark in MARKS}
    odd = {
        mark: (is_amount & ((read.abs() > MOST_MONEY) | cells.str.ends_with("%") | read.is_null())).arg_true()
        for mark, read in numbers.items()
    }
    if all(map(len, odd.values())):
        row = min(odd.values(), key=len)[0]
        other = f", or {NEVER}" if may_forbid else ""
        raise UserError(f"{places[row]}: {cells[row]!r} is no amount. Write one such as 12.50{other}.")
    fits = {mark: Column(cells.name, "numbers", cells, numbers[mark]) for mark in MARKS if not len(odd[mark])}
    return Profile(fits, next(iter(cells.filter(numbers["."] != numbers[","])), None))


def _by_topic(option: str, rows: list[Row], layout: Layout) -> Iterator[Row]:
    """With each row that names `topics` and a topic, by its name or a word, put in terms of its column."""
    topics, key_of = (
        [column for column in layout.attributes if column.kind == "topic"],
        layout.spelling.key_of,
    )
    known = {key_of(word): column for column in topics for word in column.words}
    known |= {key_of(column.topic): column for column in topics}
    place = 1 + _HEADERS[option].index("attribute")
    for row in rows:
        attribute, topic, *target, amount = row[place:]
        if not topics or attribute.lower() != TOPICS:
            yield row
            continue
        if target and target[0].lower() not in (ANY, "none", "null", NOT_RAISED):
            raise UserError(f"{row[0]}: a topic is only ever removed. Leave `to` empty.")
        if topic != ANY and key_of(topic) not in known:
            raise unknown("topic", topic, [column.topic for column in topics], row[0])
        values = (ANY if topic == ANY else RAISED, *[NOT_RAISED] * len(target))
        for column in topics if topic == ANY else [known[key_of(topic)]]:
            yield (*row[:place], column.name, *values, amount)


class _Names:
    def __init__(self, layout: Layout, input_columns: Sequence[str]) -> None:
        self._layout, self._key_of = layout, layout.spelling.key_of
        self._mined = {self._key_of(column.name): number for number, column in enumerate(layout.attributes)}
        self._known = {self._key_of(name): name for name in input_columns}
        self._known |= {self._key_of(column.name): column.name for column in layout.attributes}
        self._codes: dict[tuple[int, str], int] = {}

    def terms(self, where: str, attribute: str, *values: str) -> tuple[int, ...]:
        """None for a column that is not mined, so that one file can serve many runs."""
        layout, key = self._layout, self._key_of(attribute)
        if key == self._key_of(layout.decision.name):
            raise UserError(
                f"{where}: {attribute!r} is the decision. Give its change's worth with --benefit."
            )
        if key not in self._known:
            raise unknown("attribute", attribute, self._known.values(), where)
        if (number := self._mined.get(key)) is None:
            return ()
        for value in values:
            if value != ANY and (number, value) not in self._codes:
                self._codes[number, value] = layout.attributes[number].code_of(value, layout.spelling, where)
        return tuple(int(layout.offsets[number]) + self._codes.get((number, value), 0) for value in values)


def _put_once(table: dict[Any, Any], key: Hashable, value: Any, where: str, what: str) -> None:
    if table.setdefault(key, value) != value:
        raise UserError(f"{where}: an earlier row gives another {what}. Keep one of them.")


def _with_amounts(rows: list[Row]) -> Iterator[Row]:
    for row in rows:
        if row[-1] is None:
            raise UserError(f"{row[0]}: the amount is empty. Fill it in, if only with 0.")
        yield row


def _costs(rows: list[Row], names: _Names, layout: Layout) -> tuple[ChangeCost, ...]:
    costs: dict[tuple[int, ...], float | None] = {}
    for where, attribute, source, target, cost in _with_amounts(rows):
        if attribute == ANY and (source, target) != (ANY, ANY):
            raise UserError(f"{where}: with {ANY} for the attribute, `from` and `to` must be {ANY} too.")
        terms = () if attribute == ANY else names.terms(where, attribute, source, target)
        if terms or attribute == ANY:
            _put_once(costs, terms, None if cost == NEVER else cost, where, "cost for this change")
    if () in costs:
        otherwise = costs.pop(())
        costs = {
            (star, star): otherwise for star in layout.offsets[layout.stable_count : -1].tolist()
        } | costs
    return tuple(ChangeCost(terms[0], terms[1], cost) for terms, cost in sorted(costs.items()))


def _utilities(rows: list[Row], names: _Names) -> tuple[Utility, ...]:
    worths: dict[int, float] = {}
    for where, attribute, value, worth in _with_amounts(rows):
        if value == ANY:
            raise UserError(f"{where}: name one value. Those that are not listed are worth 0.")
        for term in names.terms(where, attribute, value):
            _put_once(worths, term, worth, where, "utility for this value")
    return tuple(map(Utility._make, sorted(worths.items())))


def _steps(rows: list[Row], names: _Names) -> tuple[MetaAction, ...]:
    first_rows: dict[str, tuple[str, str]] = {}
    costs: dict[str, float] = {}
    changes: dict[str, dict[int, int]] = {}
    for where, typed, attribute, source, target, cost in rows:
        name, _ = first_rows.setdefault(_AS_TYPED.key_of(typed), (typed, where))
        if cost is not None:
            if cost < 0:
                raise UserError(f"{where}: a step cannot cost less than 0. Put what it earns in --costs.")
            _put_once(costs, name, cost, where, f"cost for {name!r}")
        if target == ANY:
            raise UserError(f"{where}: name the value that {name!r} leads to. Only `from` may be {ANY}.")
        if terms := names.terms(where, attribute, source, target):
            _put_once(changes.setdefault(name, {}), terms[0], terms[1], where, f"outcome of {name!r}")
    for name, where in first_rows.values():
        if name not in costs:
            raise UserError(f"{where}: {name!r} has no cost. Give it on at least one of its rows.")
    if rows and not changes:
        raise UserError("--meta-actions: no step changes a mined column. Name them with --flexible.")
    return tuple(
        MetaAction(name, costs[name], tuple(sorted(changes[name].items()))) for name in sorted(changes)
    )
