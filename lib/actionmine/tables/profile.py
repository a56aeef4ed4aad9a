"""The step that learns each column's values, spellings and cuts from the whole input."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import polars as pl

from actionmine.errors import UserError
from actionmine.flow import TALLY, Record, Step, part_key
from actionmine.tables.binning import MOST_UNBINNED_VALUES, equal_frequency_cuts
from actionmine.tables.cells import Spelling, commonest_spellings
from actionmine.tables.columns import Column, text_keys
from actionmine.tables.holdout import HELD, MINED, weighted
from actionmine.tables.numbers import MARKS, plain_numbers, show_number, to_numbers
from actionmine.tables.roles import Request

COLUMNS = "column"
ROWS_READ = "rows"
UNDECIDED = "skipped: rows with no decision value"

_NEARLY_ALL = 0.9
_FEW_WORDS = 5
_FEW_VALUES = 20  # a tiny table's columns are all nearly distinct


def decided_rows(frame: pl.DataFrame, decision: str, spelling: Spelling) -> pl.DataFrame:
    """The rows that have a decision value, with MINED and HELD."""
    cells = frame[decision]
    distinct = cells.unique()
    absent = distinct.filter(spelling.clean(distinct).is_null())
    return weighted(frame.filter(~cells.is_in(absent.implode(), nulls_equal=True)) if len(absent) else frame)


@dataclass
class Profile:
    """A column as read with each decimal mark that fits it; as nothing, if it is left out."""

    readings: dict[str, Column] = field(default_factory=dict)
    ambiguous_cell: str | None = None  # reads as two different numbers
    note: str | None = None


@dataclass
class ProfileColumns(Step):
    """Maps to (column, counts of its spellings), and reduces to (column, Profile)."""

    name = "profile columns"
    light = True

    requests: Sequence[Request]  # the decision first
    spelling: Spelling
    bins: int

    def map(self, records: Iterator[Record]) -> Iterator[Record]:
        for _, frame in records:
            rows = decided_rows(frame, self.requests[0].name, self.spelling)
            read, kept = (int((part[MINED] + part[HELD]).sum()) for part in (weighted(frame), rows))
            yield TALLY, Counter({ROWS_READ: read, UNDECIDED: read - kept})
            is_weighted = MINED in frame.columns
            mined = rows.filter(pl.col(MINED) > 0) if is_weighted else rows
            for number, request in enumerate(self.requests):
                cells = pl.DataFrame({"spelling": mined[request.name], "count": mined[MINED]})
                counts = cells.group_by("spelling").agg(pl.col("count").sum())
                cleaned = counts.with_columns(self.spelling.clean(counts["spelling"])).drop_nulls()
                yield part_key(COLUMNS, number), _Spellings(cleaned)

    def reduce(self, key: str, values: Iterator["_Spellings"]) -> Iterator[Record]:
        request = self.requests[int(key.partition("/")[2])]
        parts = list(values)
        may_bin = request.cuts or not (request.is_categorical or request.is_id)
        profile = self._as_numbers(request, parts) if may_bin else None
        yield key, profile or self._as_text(request, parts)

    def _as_numbers(self, request: Request, parts: list["_Spellings"]) -> Profile | None:
        marks = [mark for mark in MARKS if not any(part.strays[mark].cells for part in parts)]
        if not marks:
            _refuse_stray_words(request, parts)
        if not marks or not any(part.size for part in parts):
            return None
        ambiguous = min((part.separated_cell for part in parts if part.separated_cell), default=None)
        if len(marks) == 1 or ambiguous:
            return Profile({mark: self._read(request, parts, mark) for mark in marks}, ambiguous)
        return Profile(dict.fromkeys(marks, self._read(request, parts, ".")))

    def _read(self, request: Request, parts: list["_Spellings"], mark: str) -> Column:
        if request.cuts:
            return Column.of_cuts(request.name, request.cuts, mark)
        numbers = np.concatenate([to_numbers(part.counts["spelling"], mark).to_numpy() for part in parts])
        order = np.argsort(numbers)
        numbers = numbers[order]
        counts = np.concatenate([part.counts["count"].to_numpy() for part in parts])[order]
        firsts = np.flatnonzero(np.concatenate([[True], numbers[1:] != numbers[:-1]]))
        if len(firsts) > MOST_UNBINNED_VALUES:
            cuts = equal_frequency_cuts(numbers[firsts], np.add.reduceat(counts, firsts), self.bins)
            return Column.of_cuts(request.name, cuts, mark)
        distinct = numbers[firsts]
        return Column(
            request.name, "numbers", pl.Series(map(show_number, distinct)), pl.Series(distinct), mark
        )

    def _as_text(self, request: Request, parts: list["_Spellings"]) -> Profile:
        if not request.is_named and sum(part.size for part in parts) > _FEW_VALUES:
            # Hashes, since ten million ids would not fit in memory as text.
            hashes = [text_keys(part.counts["spelling"], self.spelling).hash().to_numpy() for part in parts]
            distinct = 1 + np.count_nonzero(np.diff(np.sort(np.concatenate(hashes))))
            if distinct > _FEW_VALUES and distinct >= _NEARLY_ALL * sum(part.cells for part in parts):
                return Profile(
                    note=f"Left out {request.name!r}: nearly all its values differ. Name it to mine it."
                )
        spellings = pl.concat(part.counts for part in parts)
        keyed = spellings.with_columns(key=text_keys(spellings["spelling"], self.spelling))
        values = commonest_spellings(keyed).sort("key")
        return Profile(dict.fromkeys(MARKS, Column(request.name, "text", values["spelling"], values["key"])))


class _Strays(NamedTuple):
    """A block's cells that are no numbers, with one decimal mark."""

    cells: int
    words: list[str]  # the first few, by code point
    numbers: list[str]  # enough of the other cells to tell whether they would be binned

    @classmethod
    def among(cls, counts: pl.DataFrame, is_stray: pl.Series) -> "_Strays":
        cells = counts["spelling"]
        words = cells.filter(is_stray).unique().bottom_k(_FEW_WORDS + 1)
        numbers = cells.filter(~is_stray).head(100).unique()
        return cls(int(counts["count"].filter(is_stray).sum()), words.to_list(), numbers.to_list())


class _Spellings:
    """One block's distinct cells of one column, with what the reducer needs to know of them."""

    def __init__(self, counts: pl.DataFrame) -> None:
        cells = counts["spelling"]
        self.size, self.cells = counts.height, int(counts["count"].sum())
        is_stray = dict.fromkeys(MARKS, cells.is_not_null())
        if cells.str.contains(r"^[^\p{L}]*[0-9]|^[+-]?(?i:inf)").any():
            is_stray = {mark: plain_numbers(cells, mark).is_null() for mark in MARKS}
        self.strays = {mark: _Strays.among(counts, is_stray[mark]) for mark in MARKS}
        self.has_words = (is_stray["."] & is_stray[","]).any()
        fits_both = not any(strays.cells for strays in self.strays.values())
        separated = cells.filter(cells.str.contains("[.,]")) if fits_both else cells.clear()
        self.separated_cell = str(separated.min()) if len(separated) else None
        self._counts: pl.DataFrame | bytes = counts
        if counts.height > 10_000:  # a reducer holds all of a column's blocks at once
            self._counts = counts.write_ipc(
                None, compression="lz4", compat_level=pl.CompatLevel.oldest()
            ).getvalue()

    @property
    def counts(self) -> pl.DataFrame:
        return pl.read_ipc(self._counts) if isinstance(self._counts, bytes) else self._counts


def _refuse_stray_words(request: Request, parts: list[_Spellings]) -> None:
    """A few words among numbers would silently keep the column from being binned."""
    by_mark = [[part.strays[mark] for part in parts] for mark in MARKS]
    strays = min(by_mark, key=lambda blocks: sum(block.cells for block in blocks))
    words = {word for block in strays for word in block.words}
    are_rare = sum(block.cells for block in strays) <= (1 - _NEARLY_ALL) * sum(part.cells for part in parts)
    would_be_binned = len({number for block in strays for number in block.numbers}) > MOST_UNBINNED_VALUES
    if would_be_binned and not any(part.has_words for part in parts):
        examples = (min(word for block in blocks for word in block.words) for blocks in by_mark)
        fault = "holds numbers with both decimal marks, as {!r} and {!r}. Use one".format(*examples)
    elif request.cuts or (would_be_binned and (are_rare or len(words) <= _FEW_WORDS)):
        fault = f"holds {min(words)!r}, which is no number. Mend it, add it to --missing"
    else:
        return
    raise UserError(f"Column {request.name!r} {fault}, or name the column in --categorical or --ignore.")


def settle_decimal_marks(
    profiles: Sequence[Profile], given: str | None, written: str | None, has_semicolons: bool
) -> list[Column]:
    """Choose between the readings of 1,234: by --decimal, the file's format, or the other columns."""
    shown = {mark for profile in profiles if len(profile.readings) == 1 for mark in profile.readings}
    mark = given or written or (shown.pop() if len(shown) == 1 else None)
    columns = []
    for profile in filter(lambda profile: profile.readings, profiles):
        first, *others = profile.readings.values()
        cell = profile.ambiguous_cell
        if others and cell and not mark and (has_semicolons or "," in cell):
            raise UserError(
                f"Column {first.name!r}: {cell!r} could hold a decimal mark or a thousands separator. "
                "Say which mark the decimals have, with --decimal . or --decimal ,"
            )
        columns.append(profile.readings.get(mark or ".", first))
    return columns
