"""Finds the delimiter and the header in the first rows of a table."""

import itertools
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import polars as pl

from actionmine.base.errors import UserError
from actionmine.io.formulas import unguard
from actionmine.io.options import ReadOptions
from actionmine.io.parts import check_names, column_name
from actionmine.io.records import Dialect, Row

HIVE_DELIMITER = "\x01"
_DELIMITERS = HIVE_DELIMITER + "\t;,|"  # a tie goes to the first: commas inside cells are the commonest
_SAMPLE_ROWS = 200
_MOST_TITLE_ROWS = 30
_EVEN = 0.9  # the share of a table's rows that have the same width, at least
AMOUNT = re.compile(r"\W*+\d[\d\W]*+([eE][+-]?\d+)?")
_EMPTY_ROWS = re.compile(r"[\s,;|]*\n")
_SEP_LINE = re.compile(r'"?sep=([^\w"\n])"?\n', re.IGNORECASE)


@dataclass(frozen=True)
class Header:
    dialect: Dialect
    names: list[str]  # by place; empty where a column has no name
    widths: tuple[int, ...]  # the numbers of cells that a row may have, the usual one first
    first_line: int  # of the data
    has_rows: bool
    has_units: bool  # in a row below the header, which `first_line` is past
    names_are_values: bool  # then a row of them is no repeated header
    note: str | None  # on lines above it that were passed over


def filled(cells: Iterable[str]) -> int:
    return len(list(filter(str.strip, cells)))


def find_header(head: str, is_whole: bool, name: str, options: ReadOptions) -> Header | None:
    """None if there is nothing but empty rows."""
    hint = _SEP_LINE.match(head)
    start = hint or _EMPTY_ROWS.match(head)
    skipped = start.end() if start else 0
    marks = options.delimiter or (hint[1] if hint and hint[1].isascii() else _DELIMITERS)
    # Hive writes neither a header nor quotes.
    unquoted = marks if options.no_quotes else HIVE_DELIMITER if options.columns else ""
    dialects = [Dialect(mark, mark not in unquoted) for mark in marks if mark in head or len(marks) == 1]
    samples = {dialect: _sample(dialect, head[skipped:], is_whole) for dialect in dialects}
    dialect = max(samples, key=lambda dialect: _fit(samples[dialect], len(options.columns)), default=None)
    if dialect is None or (len(marks) > 1 and not any(_fit(samples[dialect], 0))):
        dialect = Dialect("\t" if ".tsv" in name.lower() else ",", not options.no_quotes)
    rows = samples.get(dialect) or _sample(dialect, head[skipped:], is_whole)
    if all(row.cells is not None and not filled(row.cells) for row in rows):
        return None

    def line_at(offset: int) -> int:
        return head.count("\n", 0, skipped + offset) + 1

    note = None
    if options.columns:
        header, body, first_line, where = list(options.columns), rows, line_at(0), "--columns"
    else:
        place = _above_data(rows, _header_place(rows))
        cells, begin, end = rows[place]
        where = f"{name}, line {line_at(begin)}"
        if any(filled(row.cells or ()) for row in rows[:place]):
            note = f"Took line {line_at(begin)} as the header, and passed over the lines above it."
        if cells is None:
            raise UserError(f"{where}: a quote in the header is not closed. Close it, or give --no-quotes.")
        header, body, first_line = unguard(pl.Series(cells)).to_list(), rows[place + 1 :], line_at(end)
    has_units = not options.columns and _starts_with_units(body, options)
    if has_units:
        first_line, body = line_at(body[0].end), body[1:]
    data = [row.cells for row in body if row.cells and filled(row.cells)]
    names = _names(header, data)
    advice = "" if options.columns else " If the file has no header, name its columns with --columns."
    check_names(names, where, options, advice)
    known = set(names) - {""}
    return Header(
        dialect,
        names,
        _widths(len(names), len(header), data),
        first_line,
        has_rows=bool(data) or not is_whole or len(rows) == _SAMPLE_ROWS or any(not r.cells for r in body),
        has_units=has_units,
        note=note,
        names_are_values=len(known) < 2
        or any(name.isdigit() for name in known)
        or any(0 < len(known.intersection(cells)) < len(known) for cells in data),
    )


def _sample(dialect: Dialect, head: str, is_whole: bool) -> list[Row]:
    rows = list(itertools.islice(dialect.rows(head, is_whole), _SAMPLE_ROWS))
    return rows or list(itertools.islice(dialect.rows(head, True), 1))


def _usual_width(rows: Iterable[list[str] | None]) -> int:
    counts = Counter(len(cells) for cells in rows if cells and filled(cells))
    return max(counts, key=lambda width: (counts[width], width), default=1)


def _fit(rows: list[Row], wanted_width: int) -> tuple[bool, float]:
    """How well a delimiter splits the sample."""
    widths = [len(row.cells or ()) for row in rows if row.cells is None or filled(row.cells)]
    width = _usual_width(row.cells for row in rows)
    if width == 1:  # the rows may be ragged, so a header that splits still counts for a little
        return wanted_width == 1, 0.001 * (bool(widths) and widths[0] > 1)
    return width == wanted_width, widths.count(width) / len(widths)


def _header_place(rows: list[Row]) -> int:
    """The first row that is no title, note or row of group names. Those fill few of the columns."""
    width = _usual_width(row.cells for row in rows)
    table = [row.cells for row in rows if row.cells and len(row.cells) == width]
    used = sum(any(map(str.strip, column)) for column in zip(*table, strict=True))
    counts = [used if row.cells is None else filled(row.cells) for row in rows[:_MOST_TITLE_ROWS]]
    first = next((place for place, row in enumerate(rows) if row.cells is None or filled(row.cells)), 0)
    full = next((place for place, count in enumerate(counts) if count >= used), 0)
    for place, count in enumerate(counts):
        cells = rows[place].cells
        if cells is None or (count and count >= used - (not cells[0].strip())):  # an index has no name
            return place
        is_note = cells[0].startswith("#") or (count <= 2 and 0 in counts[place:full])
        if 2 * count > used and not is_note:
            return place
    return first


def _above_data(rows: list[Row], place: int) -> int:
    """A header may lack most of its names, as `,,plan,y` does, and then the first full row is data."""
    while place and (cells := rows[place].cells) and (above := rows[place - 1].cells):
        is_title = filled(above) < (2 if above[0].strip() else 1)
        if is_title or len(above) != len(cells) or not _looks_like_data(cells, rows):
            break
        place -= 1
    return place


def _looks_like_data(cells: list[str], rows: list[Row]) -> bool:
    """Whether its cells are mostly numbers, or words that their columns hold again. Years may be names."""
    others = [row.cells for row in rows if row.cells and len(row.cells) == len(cells)]
    own = {place: cell for place, cell in enumerate(cells) if cell.strip()}
    words = {place: cell for place, cell in own.items() if not AMOUNT.fullmatch(cell)}
    # A repeated header holds them all again, but unlike data it shares no cell with any other row.
    again = sum(any(row[place] == cell and row != cells for row in others) for place, cell in words.items())
    return not words or (again > 0 and 2 * (len(words) - again) <= len(own))


def is_prose(head: str, is_whole: bool, column: str, options: ReadOptions) -> bool:
    """Whether lines are texts: they neither split evenly, nor have a header that names `column`."""
    if options.columns or options.delimiter or not head.strip():
        return False
    for mark in _DELIMITERS:
        rows = [
            row
            for row in _sample(Dialect(mark, not options.no_quotes), head, is_whole)
            if filled(row.cells or "?")
        ]
        starts = [
            row.cells
            for at, row in enumerate(rows[:_MOST_TITLE_ROWS])
            if row.cells and (not at or len(row.cells) > 1)
        ]
        if any(column in map(options.spelling.key_of, cells) for cells in starts):
            return False
        if len(rows) > 1 and _fit(rows, 0)[1] >= _EVEN:
            return False
    return True


def _starts_with_units(body: list[Row], options: ReadOptions) -> bool:
    """Whether the first row has only words, each above a column of numbers, and is empty elsewhere."""
    if len(body) < 3 or not body[0].cells:
        return False
    key_of, first = options.spelling.key_of, body[0].cells
    absent = {"", *map(key_of, options.missing)}
    rows = [row.cells for row in body[1:] if row.cells and len(row.cells) == len(first)]
    units = {place: cell.strip() for place, cell in enumerate(first) if cell.strip()}
    for place, unit in units.items():
        if key_of(unit) in absent or AMOUNT.fullmatch(unit):
            return False
        below = [cells[place].strip() for cells in rows if key_of(cells[place]) not in absent]
        if not below or not all(map(AMOUNT.fullmatch, below)):
            return False
    return len(first) > 1 and bool(units)


def _names(header: list[str], data: list[list[str]]) -> list[str]:
    """A nameless column that holds values is called by its place, unless it is first, as an index is."""
    used = {
        place for cells in data if len(cells) == len(header) for place, c in enumerate(cells) if c.strip()
    }
    names = [column_name(name) for name in header]
    if len(used - {0}) and 2 * sum(bool(c[-1].strip()) for c in data) <= len(data):
        used.discard(len(header) - 1)  # a few values past the last name are ragged rows
    names = [name or (f"column {at + 1}" if at and at in used else "") for at, name in enumerate(names)]
    while names and not names[-1]:
        names.pop()
    return names


def _widths(named: int, header: int, data: list[list[str]]) -> tuple[int, ...]:
    """A trailing empty column may be on the header, on the rows, or on both."""
    usual = _usual_width(data)
    padded = usual > named and 2 * sum(filled(cells[named:]) > 0 for cells in data) <= len(data)
    return tuple(dict.fromkeys([usual if padded or usual == named else header, header, named]))
