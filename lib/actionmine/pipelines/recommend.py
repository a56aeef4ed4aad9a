"""`recommend`: saved rules and new objects in, each object's best actions out."""

import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from actionmine.advice.adviser import MERITS, Adviser
from actionmine.advice.mined_rules import MinedRules
from actionmine.advice.objects import ObjectReader, object_reader
from actionmine.advice.records import RESERVED, AdvisedBlock
from actionmine.advice.storage import read_rules
from actionmine.base.cells import MISSING
from actionmine.base.errors import UserError
from actionmine.base.options import (
    Options,
    group,
    one_of,
    option,
    path,
    report_option,
    text,
    whole,
)
from actionmine.flow import TALLY, Dataset, Engine, Record, Step
from actionmine.io.intake import Intake
from actionmine.io.options import ReadOptions
from actionmine.io.results import Result, reading_summary
from actionmine.pipelines.calls import records_of
from actionmine.rules import aims
from actionmine.rules.aims import Aim
from actionmine.tweets.columns import ID

READ, WANTED, ADVISED, UNADVISED = "objects", "already in the wanted class", "advised", "with no action"

_ADVICE, _CLUES = "advice", "clues"
_BATCH = 100_000


@dataclass(frozen=True, kw_only=True)
class RecommendOptions(Options):
    """Recommendations."""

    rules: str | None = option(None, path, "FILE", "what `arogs --save` wrote (required)")
    top: int = option(3, whole(1, 1000), "N", "actions for each object (default: 3)")
    sort: str | None = option(
        None, one_of(*MERITS), "MEASURE", f"what is best: {', '.join(MERITS)} (default: as the rules were)"
    )
    id_column: str | None = option(None, text, "COLUMN", "pass this column through")
    text_column: str | None = option(None, text, "COLUMN", "the tweets' text (default: as in the mined data)")
    decimal: str | None = option(None, one_of(".", ","), ".|,", "the decimal mark, where it is ambiguous")
    report: str | None = report_option()
    read: ReadOptions = group(ReadOptions)


def recommend(objects: Any, rules: MinedRules | str | os.PathLike[str], **options: Any) -> pl.DataFrame:
    """A row for each of the best actions of each object, with the options of `actionmine recommend`.

    `objects` is a frame, a path or a list of paths, and `rules` a rule set or the path of a saved one.
    """
    saved = None if isinstance(rules, MinedRules) else rules
    parsed = RecommendOptions.from_keywords(options | {"rules": saved})
    loaded = rules if isinstance(rules, MinedRules) else read_rules(str(parsed.rules))
    return records_of(lambda engine, intake, given: advise(engine, intake, loaded, given), objects, parsed)


@dataclass
class Recommend(Step):
    """rows → advice/KEY: an AdvisedBlock; and clues to the decimal mark."""

    name = "recommend"
    threaded = True

    reader: ObjectReader
    adviser: Adviser
    aim: Aim
    id_column: str | None

    def warm_up(self) -> None:
        if len(self.reader.offsets):
            self.adviser.advise(self.reader.offsets[None].astype(np.int32), tiny=False)

    def map(self, records: Iterator[Record]) -> Iterator[Record]:
        for key, block in records:
            for number, frame in enumerate(block.iter_slices(_BATCH)):
                table = self.reader.table(frame)
                classes, terms = self.reader.encode(table)
                rows = np.flatnonzero(self.aim.kinds[classes] != aims.WANTED)
                advice = self.adviser.advise(terms[rows])
                ids = frame[self.id_column].gather(rows) if self.id_column else None
                yield f"{_ADVICE}/{key}/{number:06d}", AdvisedBlock(frame.height, rows, ids, advice)
                yield from ((_CLUES, clue) for clue in self.reader.decimal_clues(table))
                advised = int(np.count_nonzero(np.diff(advice.starts)[advice.kinds]))
                counts = {WANTED: frame.height - len(rows), ADVISED: advised, UNADVISED: len(rows) - advised}
                yield TALLY, Counter({READ: frame.height, **counts})


def advise(engine: Engine, intake: Intake, rules: MinedRules, options: RecommendOptions) -> Result:
    layout = rules.layout
    spelling = (
        layout.spelling
        if options.read.missing == MISSING
        else replace(layout.spelling, missing=options.read.missing)
    )
    reader, notes = object_reader(rules, intake, options.text_column, spelling)
    adviser = Adviser(rules.batch, layout, rules.pricing, _sort(rules, options), options.top)
    id_column = intake.find(ID) if rules.tweets else None
    if options.id_column:
        id_column = intake.column(options.id_column, "--id-column")
    columns = [*reader.origins.values(), *([id_column] if id_column else [])] or intake.columns[:1]
    objects = engine.read(intake, list(dict.fromkeys(columns)))
    step = Recommend(reader, adviser, rules.aim, id_column)
    output = engine.run(step, objects)
    # The decimal mark is known only once all cells are seen. It is seldom another than the mined data's.
    settled = reader.with_decimal_marks(output.values(_CLUES), intake, options.decimal)
    if settled is not reader:
        output = engine.run(replace(step, reader=settled), objects)
    tally = output.tally()
    outcome = (
        f"{tally[ADVISED]:,} have an action, {tally[UNADVISED]:,} have none, "
        f"and {tally[WANTED]:,} are {rules.decision['to']!r} already."
    )
    changed = np.unique(layout.attribute_of[rules.batch.after[rules.batch.before != rules.batch.after]])

    def flat() -> Iterator[pl.DataFrame]:
        return (block.flat(first, layout, changed) for first, block in _numbered(output))

    def readable() -> Iterator[pl.DataFrame]:
        hidden = ("gain_low", "gain_high", "support", *(f"new {layout.attributes[a].name}" for a in changed))
        for frame in flat():
            shown = [column for column in frame if column.name not in hidden]
            yield pl.DataFrame(sorted(shown, key=lambda column: column.name in ("advice", "steps")))

    result = Result(
        flat,
        [*reading_summary(tally[READ], tally), *notes, outcome],
        readable=readable,
        json_lines=lambda: (block.json_lines(first, layout) for first, block in _numbered(output)),
    )
    if options.report:
        from actionmine.report.summaries import recommendation_report

        counts = {name.capitalize(): tally[name] for name in (READ, ADVISED, UNADVISED, WANTED)}
        result.files[options.report] = partial(recommendation_report, rules, counts, flat)
    return result


def _sort(rules: MinedRules, options: RecommendOptions) -> str:
    sort = options.sort or str(rules.settings.get("sort"))
    if MERITS.get(sort) not in rules.batch.measures.columns:
        needs = "--benefit" if sort == "profit" else "--costs or --meta-actions"
        raise UserError(f"--sort: these rules have no {sort}. Choose another, or mine them with {needs}.")
    return sort


def _numbered(output: Dataset) -> Iterator[tuple[int, AdvisedBlock]]:
    """Blocks in input order, each with the number of its first row."""
    first = 1
    for block in output.values(_ADVICE):
        if block.ids is not None and (block.ids.name in RESERVED or block.ids.name.startswith("new ")):
            block = replace(block, ids=block.ids.alias(ID))
        yield first, block
        first += block.rows_read
