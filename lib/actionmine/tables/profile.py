"""The step that learns each column's values, spellings and cuts from the whole input."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from actionmine.base.cells import Spelling, commonest_spellings
from actionmine.base.distinct import DistinctCells
from actionmine.base.errors import UserError
from actionmine.base.numbers import MARKS, show_number, to_numbers
from actionmine.flow import TALLY, Record, Step, part_key
from actionmine.tables.binning import MOST_UNBINNED_VALUES, equal_frequency_cuts
from actionmine.tables.columns import Column
from actionmine.tables.decimal_marks import Profile
from actionmine.tables.holdout import HELD, MINED, weighted
from actionmine.tables.roles import ColumnRequest

COLUMNS = "column"
ROWS_READ = "rows"
UNDECIDED = "skipped: rows with no decision value"

_NEARLY_ALL = 0.9
_FEW_WORDS = 5
_FEW_VALUES = 20  # a tiny table's columns are all nearly distinct
_PACKED_FROM = 2000


def decided_rows(frame: pl.DataFrame, decision: str, spelling: Spelling) -> pl.DataFrame:
    """The rows that have a decision value, with MINED and HELD."""
    distinct = DistinctCells([frame[decision]])
    is_decided = spelling.clean(distinct.cells).is_not_null()
    return weighted(frame if is_decided.all() else frame.filter(is_decided.gather(distinct.places[0])))


class _Tally:
    """One block's cleaned cells of one column, with their rows. A cell may come more than once."""

    def __init__(self, cells: pl.Series, counts: np.ndarray, numbers: dict[str, np.ndarray]) -> None:
        self.counts = counts
        self.is_number = {mark: ~np.isnan(numbers[mark]) for mark in MARKS}
        self.numbers = {mark: numbers[mark] for mark in MARKS if self.is_number[mark].all()}
        # A reducer holds all of a column's blocks at once, and a list pickles faster than a Series.
        self._cells: list[str] | bytes
        if len(cells) < _PACKED_FROM:
            self._cells = cells.to_list()
        else:
            oldest = pl.CompatLevel.oldest()
            self._cells = cells.to_frame().write_ipc(None, compression="lz4", compat_level=oldest).getvalue()

    @property
    def cells(self) -> pl.Series:
        if isinstance(self._cells, bytes):
            return pl.read_ipc(self._cells).to_series()
        return pl.Series(self._cells, dtype=pl.String)


@dataclass
class ProfileColumns(Step):
    """Maps to (group of columns, tallies by column), and reduces to (column, Profile)."""

    name = "profile columns"
    light = True

    requests: Sequence[ColumnRequest]  # the decision first
    spelling: Spelling
    bins: int
    groups: int

    def map(self, records: Iterator[Record]) -> Iterator[Record]:
        for _, frame in records:
            rows = decided_rows(frame, self.requests[0].name, self.spelling)
            read, kept = (int((part[MINED] + part[HELD]).sum()) for part in (weighted(frame), rows))
            yield TALLY, Counter({ROWS_READ: read, UNDECIDED: read - kept})
            distinct = DistinctCells([rows[request.name] for request in self.requests])
            counts = distinct.counts(rows[MINED].to_numpy() if MINED in frame.columns else None)
            cells = self.spelling.clean(distinct.cells)
            present = np.flatnonzero(cells.is_not_null().to_numpy() & (counts > 0))
            cells, counts = cells.gather(present), counts[present]
            numbers = {mark: to_numbers(cells, mark).to_numpy() for mark in MARKS}
            groups: defaultdict[int, dict[int, _Tally]] = defaultdict(dict)
            for column, span in enumerate(distinct.spans):
                own = slice(*np.searchsorted(present, [span.start, span.stop]).tolist())
                own_numbers = {mark: numbers[mark][own].copy() for mark in MARKS}
                groups[column % self.groups][column] = _Tally(cells[own], counts[own].copy(), own_numbers)
            yield from ((part_key(COLUMNS, group), tallies) for group, tallies in groups.items())

    def reduce(self, key: str, values: Iterator[dict[int, _Tally]]) -> Iterator[Record]:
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

    def _as_numbers(self, request: ColumnRequest, parts: list[_Tally]) -> Profile | None:
        if not any(len(part.counts) for part in parts):
            return Profile()
        if not request.cuts and (request.is_categorical or request.is_id):
            return None
        marks = [mark for mark in MARKS if all(mark in part.numbers for part in parts)]
        if not marks:
            _refuse_stray_words(request, parts)
            return None
        if len(marks) == 1:
            return Profile({marks[0]: self._read(request, parts, marks[0])})
        differing = [(part, part.numbers["."] != part.numbers[","]) for part in parts]
        if cells := [min(part.cells.filter(differs)) for part, differs in differing if differs.any()]:
            return Profile({mark: self._read(request, parts, mark) for mark in marks}, min(cells))
        return Profile(dict.fromkeys(marks, self._read(request, parts, ".")))

    def _read(self, request: ColumnRequest, parts: list[_Tally], mark: str) -> Column:
        if request.cuts:
            return Column.of_cuts(request.name, request.cuts, mark)
        numbers = np.concatenate([part.numbers[mark] for part in parts])
        order = np.argsort(numbers)
        numbers, counts = numbers[order], np.concatenate([part.counts for part in parts])[order]
        firsts = np.flatnonzero(np.concatenate([[True], numbers[1:] != numbers[:-1]]))
        distinct = numbers[firsts]
        if len(distinct) > MOST_UNBINNED_VALUES:
            cuts = equal_frequency_cuts(distinct, np.add.reduceat(counts, firsts), self.bins)
            return Column.of_cuts(request.name, cuts, mark)
        return Column(
            request.name, "numbers", pl.Series(map(show_number, distinct)), pl.Series(distinct), mark
        )

    def _left_out(self, request: ColumnRequest, parts: list[_Tally]) -> Profile | None:
        needed = max(_FEW_VALUES + 1, _NEARLY_ALL * sum(int(part.counts.sum()) for part in parts))
        if request.is_named or sum(len(part.counts) for part in parts) < needed:
            return None
        # Hashes, since ten million ids would not fit in memory as text.
        hashes = np.concatenate([self.spelling.value_keys(part.cells).hash().to_numpy() for part in parts])
        if 1 + np.count_nonzero(np.diff(np.sort(hashes))) < needed:
            return None
        return Profile(note=f"Left out {request.name!r}: nearly all its values differ. Name it to mine it.")

    def _text_values(self, columns: dict[int, list[_Tally]]) -> dict[int, pl.DataFrame]:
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


def _refuse_stray_words(request: ColumnRequest, parts: list[_Tally]) -> None:
    """A few words among numbers would silently keep the column from being binned."""
    counts = np.concatenate([part.counts for part in parts])
    fits = [np.concatenate([part.is_number[mark] for part in parts]) for mark in MARKS]
    is_number = max(fits, key=lambda fit: counts[fit].sum())
    if not request.cuts and is_number.sum() <= MOST_UNBINNED_VALUES:
        return
    cells = pl.concat([part.cells for part in parts])
    words = cells.filter(~is_number)
    would_be_binned = cells.filter(is_number).n_unique() > MOST_UNBINNED_VALUES
    are_rare = counts[is_number].sum() >= _NEARLY_ALL * counts.sum()
    if would_be_binned and np.logical_or(*fits).all():
        examples = (cells.filter(~fit).min() for fit in fits)
        fault = "holds numbers with both decimal marks, as {!r} and {!r}. Use one".format(*examples)
    elif request.cuts or (would_be_binned and (are_rare or words.n_unique() <= _FEW_WORDS)):
        fault = f"holds {words.min()!r}, which is no number. Mend it, add it to --missing"
    else:
        return
    raise UserError(f"Column {request.name!r} {fault}, or name the column in --categorical or --ignore.")
