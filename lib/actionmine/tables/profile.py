"""The step that learns each column's values, spellings and cuts from the whole input."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from actionmine.base.cells import Spelling, commonest_spellings
from actionmine.base.distinct import DistinctCells
from actionmine.base.numbers import MARKS, to_numbers
from actionmine.flow import TALLY, Record, Step, part_key
from actionmine.tables.columns import Column
from actionmine.tables.dates import to_days
from actionmine.tables.decimal_marks import Profile
from actionmine.tables.holdout import HELD, MINED, weighted
from actionmine.tables.notes import count_missing
from actionmine.tables.readings import NEARLY_ALL, CellTally, Reading
from actionmine.tables.roles import ColumnRequest

COLUMNS = "column"
ROWS_READ = "rows"
UNDECIDED = "skipped: rows with no decision value"

_FEW_VALUES = 20  # a tiny table's columns are all nearly distinct


def decided_rows(frame: pl.DataFrame, decision: str, spelling: Spelling) -> pl.DataFrame:
    """The rows that have a decision value, with MINED and HELD."""
    distinct = DistinctCells([frame[decision]])
    is_decided = spelling.clean(distinct.cells).is_not_null()
    return weighted(frame if is_decided.all() else frame.filter(is_decided.gather(distinct.places[0])))


@dataclass
class ProfileColumns(Step):
    """Maps to (group of columns, tallies by column), and reduces to (column, Profile)."""

    name = "profile columns"
    light = True

    requests: Sequence[ColumnRequest]  # the decision first
    spelling: Spelling
    bins: int
    groups: int
    date_order: str | None = None

    def map(self, records: Iterator[Record]) -> Iterator[Record]:
        for _, frame in records:
            rows = decided_rows(frame, self.requests[0].name, self.spelling)
            read, kept = (int((part[MINED] + part[HELD]).sum()) for part in (weighted(frame), rows))
            yield TALLY, Counter({ROWS_READ: read, UNDECIDED: read - kept})
            distinct = DistinctCells([rows[request.name] for request in self.requests])
            counts = distinct.counts(rows[MINED].to_numpy() if MINED in frame.columns else None)
            cells = self.spelling.clean(distinct.cells)
            yield TALLY, self._missing(distinct, cells, frame, rows)
            present = np.flatnonzero(cells.is_not_null().to_numpy() & (counts > 0))
            cells, counts = cells.gather(present), counts[present]
            numbers = {mark: to_numbers(cells, mark).to_numpy() for mark in MARKS} | to_days(cells)
            groups: defaultdict[int, dict[int, CellTally]] = defaultdict(dict)
            for column, span in enumerate(distinct.spans):
                own = slice(*np.searchsorted(present, [span.start, span.stop]).tolist())
                own_numbers = {notation: read[own].copy() for notation, read in numbers.items()}
                groups[column % self.groups][column] = CellTally(cells[own], counts[own].copy(), own_numbers)
            yield from ((part_key(COLUMNS, group), tallies) for group, tallies in groups.items())

    def reduce(self, key: str, values: Iterator[dict[int, CellTally]]) -> Iterator[Record]:
        blocks, texts = list(values), {}
        for column in blocks[0]:
            request, parts = self.requests[column], [block[column] for block in blocks]
            if profile := self._as_numbers(request, parts) or self._left_out(request, parts):
                yield part_key(COLUMNS, column), profile
            else:
                texts[column] = parts
        for column, values_of_column in self._text_values(texts).items():
            read = Column(
                self.requests[column].name, "text", values_of_column["spelling"], values_of_column["key"]
            )
            yield part_key(COLUMNS, column), Profile(dict.fromkeys(MARKS, read))

    def _missing(
        self, distinct: DistinctCells, cleaned: pl.Series, frame: pl.DataFrame, decided: pl.DataFrame
    ) -> Counter[str]:
        names = [request.name for request in self.requests]
        tally = count_missing(names, distinct, cleaned, decided)
        if decided.height < frame.height:
            decisions = DistinctCells([frame[names[0]]])
            tally += count_missing(names, decisions, self.spelling.clean(decisions.cells), weighted(frame))
        return tally

    def _as_numbers(self, request: ColumnRequest, parts: list[CellTally]) -> Profile | None:
        filled = [part for part in parts if len(part.counts)]
        return Reading(request, filled, self.bins, self.date_order).as_numbers() if filled else Profile()

    def _left_out(self, request: ColumnRequest, parts: list[CellTally]) -> Profile | None:
        needed = max(_FEW_VALUES + 1, NEARLY_ALL * sum(int(part.counts.sum()) for part in parts))
        if request.is_named or sum(len(part.counts) for part in parts) < needed:
            return None
        # Hashes, since ten million ids would not fit in memory as text.
        hashes = np.concatenate([self.spelling.value_keys(part.cells).hash().to_numpy() for part in parts])
        if 1 + np.count_nonzero(np.diff(np.sort(hashes))) < needed:
            return None
        return Profile(note=f"Left out {request.name!r}: nearly all its values differ. Name it to mine it.")

    def _text_values(self, columns: dict[int, list[CellTally]]) -> dict[int, pl.DataFrame]:
        """Each column's `key` and commonest `spelling`, by rising key."""
        if not columns:
            return {}
        parts = [(column, part) for column, own in columns.items() for part in own]
        cells = pl.concat([part.cells for _, part in parts], rechunk=True)
        spellings = {
            "column": np.repeat([column for column, _ in parts], [len(part.counts) for _, part in parts]),
            "key": self.spelling.value_keys(cells),
            "spelling": cells,
            "count": np.concatenate([part.counts for _, part in parts]),
        }
        values = commonest_spellings(pl.DataFrame(spellings), "column").sort("key")
        return {column: own for (column,), own in values.partition_by("column", as_dict=True).items()}
