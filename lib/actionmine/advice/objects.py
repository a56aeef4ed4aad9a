"""Turns new objects into rows of terms, as the mined data was turned."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from actionmine.advice.adviser import used_attributes
from actionmine.advice.mined_rules import MinedRules
from actionmine.base.cells import Spelling
from actionmine.base.numbers import MARKS, to_numbers
from actionmine.io.intake import Intake
from actionmine.tables.columns import Column, encode_columns
from actionmine.tables.decimal_marks import Profile, settle_decimal_marks
from actionmine.tables.layout import Layout
from actionmine.tweets.columns import TweetColumns
from actionmine.tweets.options import TweetOptions
from actionmine.tweets.recipe import KEYWORD, SENTIMENT, TEXT, VERB, TweetRecipe, clean_texts

# A column's name, the decimal marks that one of its cells reads with, and that cell.
Clue = tuple[str, tuple[str, ...], str]


@dataclass(frozen=True, eq=False)
class ObjectReader:
    columns: tuple[Column, ...]  # the decision, then the attributes that rules name
    offsets: np.ndarray  # of those attributes
    origins: dict[str, str]  # the input's name for each column that it has
    recipe: TweetRecipe | None
    spelling: Spelling

    def table(self, frame: pl.DataFrame) -> pl.DataFrame:
        """The cells of `columns`, empty where the input lacks one."""
        table = pl.DataFrame({name: frame[origin] for name, origin in self.origins.items()})
        if self.recipe:
            table = table.with_columns(clean_texts(table[TEXT].fill_null("")))
            table = self.recipe.add_keyword(self.recipe.annotate(table))
        nothing = pl.repeat(None, frame.height, dtype=pl.String, eager=True)
        return pl.DataFrame({c.name: table.get_column(c.name, default=nothing) for c in self.columns})

    def encode(self, table: pl.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        """The decision's codes, and `[object, attribute]` terms."""
        classes, *codes = encode_columns(self.columns, table.get_columns(), self.spelling)
        terms = np.zeros((table.height, max(len(codes), 1)), np.int32)
        for place, (offset, column) in enumerate(zip(self.offsets, codes, strict=True)):
            terms[:, place] = offset + column
        return classes, terms

    def decimal_clues(self, table: pl.DataFrame) -> list[Clue]:
        clues: list[Clue] = []
        for column in self.columns:
            cells = table[column.name]
            if column.kind in ("numbers", "intervals"):
                cells = self.spelling.clean(cells.filter(cells.str.contains("[.,]")).unique())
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
) -> tuple[ObjectReader, list[str]]:
    """With notes for the summary. A table must have each column that a rule names, but not the decision."""
    layout, recipe = rules.layout, rules.tweets
    attributes = used_attributes(rules.batch, layout)
    columns = (layout.decision, *(layout.attributes[attribute] for attribute in attributes))
    notes = []
    if recipe:
        origins = _tweet_origins(recipe, layout, intake, text_column)
        derived = (VERB, KEYWORD, *(() if recipe.label_column else (SENTIMENT,)))
        origins = {name: origins[name] for name in (TEXT, *(c.name for c in columns)) if name in origins}
        lacking = [column.name for column in columns[1:] if column.name not in (*origins, *derived)]
        notes = [f"The tweets have no {name!r}, so rules that name it do not apply." for name in lacking]
    else:
        origins = {column.name: intake.column(column.name, "--rules") for column in columns[1:]}
        if decision := intake.find(layout.decision.name):
            origins[layout.decision.name] = decision
    return ObjectReader(columns, layout.offsets[attributes], origins, recipe, spelling), notes


def _tweet_origins(recipe: TweetRecipe, layout: Layout, intake: Intake, text: str | None) -> dict[str, str]:
    label = intake.find(recipe.label_column) if recipe.label_column else None
    text = text or intake.find(recipe.text_column) or intake.find(TEXT) or recipe.text_column
    known = TweetColumns(intake, TweetOptions(text_column=text, label_column=label)).origins
    names = {column.name for column in (layout.decision, *layout.attributes)} - {SENTIMENT, VERB, KEYWORD}
    return {name: found for name in names if (found := intake.find(name))} | known
