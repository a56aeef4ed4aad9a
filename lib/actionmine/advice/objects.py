"""Reads new objects as the mined data was read, and keeps count of what the rules never saw."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from actionmine.advice.mined_rules import MinedRules
from actionmine.advice.own_actions import attributes_in
from actionmine.base.cells import Spelling
from actionmine.base.errors import UserError
from actionmine.base.numbers import MARKS, to_numbers
from actionmine.effects.chances import UNKNOWN
from actionmine.effects.forecasts import Forecast
from actionmine.effects.objects import Objects
from actionmine.io.intake import Intake
from actionmine.io.tallies import with_prefix
from actionmine.tables.columns import Column
from actionmine.tables.decimal_marks import Profile, settle_decimal_marks
from actionmine.tables.layout import Layout
from actionmine.tweets.columns import TweetColumns
from actionmine.tweets.options import TweetOptions
from actionmine.tweets.recipe import SENTIMENT, TEXT, TweetRecipe

# A column's name, the decimal marks that one of its cells reads with, and that cell.
Clue = tuple[str, tuple[str, ...], str]

_SEEN, _UNSEEN, _EXAMPLE = "objects: seen ", "objects: unseen ", "objects: example "
_EXAMPLES, _EXAMPLE_LENGTH = 3, 40


@dataclass(frozen=True, eq=False)
class ObjectReader:
    layout: Layout
    columns: tuple[Column, ...]  # the decision, then the `attributes`
    attributes: tuple[int, ...]  # those that the advice depends on
    named: frozenset[int]  # those of them that rules name
    lacking: frozenset[int]  # those that the input does not give
    worth: int | None
    origins: dict[str, str]  # the input's name for each column that it has
    recipe: TweetRecipe | None
    forecast: Forecast | None
    spelling: Spelling

    @property
    def has_decision(self) -> bool:
        name = self.layout.decision.name
        return name in self.origins or bool(self.recipe and name in self.recipe.derived)

    def table(self, frame: pl.DataFrame) -> pl.DataFrame:
        """The cells of `columns`, empty where the input lacks one."""
        table = pl.DataFrame({name: frame[origin] for name, origin in self.origins.items()})
        if self.recipe:
            table = self.recipe.complete(self.recipe.annotate(self.recipe.tidy(table)))
        nothing = pl.repeat(None, frame.height, dtype=pl.String, eager=True)
        return pl.DataFrame({c.name: table.get_column(c.name, default=nothing) for c in self.columns})

    def encode(self, table: pl.DataFrame, tally: Counter[str]) -> tuple[np.ndarray, Objects]:
        """The decision's codes, and the objects. `worth` has its numbers, even if it is not binned."""
        decision, *rest = self.columns
        columns = dict(zip(self.attributes, rest, strict=True))
        classes = decision.encode(table[decision.name], self.spelling)
        self._unseen(table[decision.name], classes > 0, tally)
        read = Objects.read(table, columns, self.spelling)
        codes, numbers = dict(read.codes), dict(read.numbers)
        if self.worth is not None:
            worths = columns[self.worth].numbers(table[columns[self.worth].name], self.spelling)
            numbers[self.worth] = np.where(np.isfinite(worths), worths, np.nan)
        gaps = {*self.forecast.gaps} - self.lacking if self.forecast else ()
        for attribute, column in columns.items():
            is_read = ~np.isnan(numbers[attribute]) if attribute in numbers else codes[attribute] > 0
            unseen = self._unseen(table[column.name], is_read, tally)
            if len(unknown := unseen if attribute in gaps else np.flatnonzero(codes[attribute] == 0)):
                codes[attribute] = codes[attribute].astype(np.min_scalar_type(-1 - len(column)))
                codes[attribute][unknown] = UNKNOWN
        objects = Objects(read.count, codes, numbers)
        return classes, objects.filled(self.layout, self.forecast.typical) if self.forecast else objects

    def _unseen(self, cells: pl.Series, is_read: np.ndarray, tally: Counter[str]) -> np.ndarray:
        """The rows whose cell, as the input gave it, is neither missing nor a value of the mined data."""
        rows = np.flatnonzero(~is_read)
        if cells.name not in self.origins:
            return rows[:0]
        tally[_SEEN + cells.name] += len(cells) - len(rows)
        if not len(rows):
            return rows
        cleaned = self.spelling.clean(cells.gather(rows).cast(pl.String))
        unseen = cleaned.drop_nulls()
        tally[_UNSEEN + cells.name] += len(unseen)
        examples = unseen.str.head(_EXAMPLE_LENGTH).unique().bottom_k(_EXAMPLES)
        tally.update(f"{_EXAMPLE}{cells.name}\n{cell}" for cell in examples)
        return rows[cleaned.is_not_null().to_numpy()]

    def check(self, tally: Mapping[str, int]) -> None:
        """Refuses a needed column that is coded unlike the mined one. One new value does not show that."""
        needed = [] if self.recipe else [self.layout.attributes[a] for a in sorted(self.named)]
        for column, least in [(self.layout.decision, 1), *((column, 2) for column in needed)]:
            if tally.get(_UNSEEN + column.name, 0) >= least and not tally.get(_SEEN + column.name):
                known = _listed(column.values.head(_EXAMPLES + 1))
                known = ("dates" if column.date_order else "numbers") if column.is_binned else known
                cure = ", or leave the column out" * (column is self.layout.decision)
                raise UserError(
                    f"Column {self.origins[column.name]!r} has {_examples(column, tally)}, but the rules "
                    f"were mined from {known}. Write its values as they were there{cure}."
                )

    def notes(self, tally: Mapping[str, int]) -> list[str]:
        """What the advice could not take into account."""
        notes, unknown, unseen = [], [], []
        for attribute, column in zip((None, *self.attributes), self.columns, strict=True):
            count = tally.get(_UNSEEN + column.name, 0)
            if count:
                unseen.append(f"{count:,} in {column.name} (such as {_examples(column, tally)})")
            if attribute in self.lacking and attribute in self.named:
                notes.append(f"The tweets have no {column.name!r}, so rules that name it do not apply.")
            elif attribute in self.lacking:
                unknown.append(column.name)
            elif (
                attribute in self.named
                and tally.get(_SEEN + column.name, column.name not in self.origins) + count == 0
            ):
                notes.append(f"Every {column.name!r} is missing, so rules that name its values do not apply.")
        if unknown:
            notes.append(
                f"The input lacks {', '.join(unknown)}, so each object is taken to be average there. "
                "With those columns, its numbers would be its own, and impossible changes ruled out."
            )
        return notes + [f"Values that the mined data never had: {'; '.join(unseen)}."] * bool(unseen)

    def decimal_clues(self, table: pl.DataFrame) -> list[Clue]:
        clues: list[Clue] = []
        for column in self.columns:
            cells = table[column.name]
            if column.kind in ("numbers", "intervals"):
                cells = cells.unique().cast(pl.String)
                cells = self.spelling.clean(cells.filter(cells.str.contains("[.,]")))
                point, comma = (to_numbers(cells, mark).is_not_null() for mark in MARKS)
                for marks, fits in (
                    ((".",), point & ~comma),
                    ((",",), comma & ~point),
                    (MARKS, point & comma),
                ):
                    clues += [(column.name, marks, cell) for cell in cells.filter(fits).bottom_k(1)]
        return clues

    def with_decimal_marks(self, clues: Iterable[Clue], intake: Intake, given: str | None) -> "ObjectReader":
        """This reader, unless the objects write their numbers unlike the mined data."""
        seen: dict[str, dict[tuple[str, ...], str]] = defaultdict(dict)
        for name, marks, cell in sorted(clues, reverse=True):
            seen[name][marks] = cell
        profiles = []
        for column in (column for column in self.columns if column.name in seen):
            fitting = [mark for mark in MARKS if (mark,) in seen[column.name]] or MARKS
            readings = {mark: replace(column, decimal_mark=mark) for mark in fitting}
            profiles.append(Profile(readings, min(seen[column.name].values())))
        settled = settle_decimal_marks(profiles, given, intake.decimal_mark, intake.delimiter == ";")
        by_name = {column.name: column for column in settled}
        columns = tuple(by_name.get(column.name, column) for column in self.columns)
        is_same = all(
            old.decimal_mark == new.decimal_mark for old, new in zip(self.columns, columns, strict=True)
        )
        return self if is_same else replace(self, columns=columns)


def object_reader(
    rules: MinedRules, intake: Intake, text_column: str | None, spelling: Spelling
) -> ObjectReader:
    """A table must have each column that a rule names, but neither the decision nor the model's others."""
    layout, recipe, forecast = rules.layout, rules.tweets, rules.forecast
    named, worth = frozenset(attributes_in(rules.batch.after, layout).tolist()), None
    used = set(named)
    if forecast:
        never, worth = forecast.possible.never, rules.pricing.worth if rules.pricing else None
        barring = never[np.isin(never[:, 0], rules.batch.after[rules.batch.before != rules.batch.after]), 1]
        used |= {*forecast.model.attributes, *attributes_in(barring, layout).tolist()}
        used |= set() if worth is None else {worth}
    attributes = tuple(sorted(used))
    columns = (layout.decision, *(layout.attributes[attribute] for attribute in attributes))
    if recipe:
        origins = _tweet_origins(recipe, layout, intake, text_column)
        origins = {name: origins[name] for name in (TEXT, *(c.name for c in columns)) if name in origins}
    else:
        for attribute in sorted(named):
            intake.column(layout.attributes[attribute].name, "--rules")
        origins = {column.name: found for column in columns if (found := intake.find(column.name))}
    given = {*origins, *(recipe.derived if recipe else ())}
    lacking = frozenset(a for a in attributes if layout.attributes[a].name not in given)
    return ObjectReader(
        layout, columns, attributes, named, lacking, worth, origins, recipe, forecast, spelling
    )


def _tweet_origins(recipe: TweetRecipe, layout: Layout, intake: Intake, text: str | None) -> dict[str, str]:
    label = intake.find(recipe.label_column) if recipe.label_column else None
    text = text or intake.find(recipe.text_column) or intake.find(TEXT) or recipe.text_column
    known = TweetColumns(intake, TweetOptions(text_column=text, label_column=label)).origins
    names = {column.name for column in (layout.decision, *layout.attributes)} - {SENTIMENT, *recipe.derived}
    return {name: found for name in names if (found := intake.find(name))} | known


def _examples(column: Column, tally: Mapping[str, int]) -> str:
    return ", ".join(map(repr, list(with_prefix(tally, f"{_EXAMPLE}{column.name}\n"))[:_EXAMPLES]))


def _listed(values: pl.Series) -> str:
    return ", ".join([*map(repr, values.head(_EXAMPLES)), *["..."] * (len(values) > _EXAMPLES)])
