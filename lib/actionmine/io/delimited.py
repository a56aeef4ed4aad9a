"""Reads CSV and its kin."""

import re
from collections import Counter
from collections.abc import Iterator

import polars as pl

from actionmine.base.errors import UserError
from actionmine.io import formulas, limits
from actionmine.io.headers import AMOUNT, Header, filled, find_header
from actionmine.io.options import ReadOptions
from actionmine.io.parts import Part, PartRequest, Piece, bad_line, column_name
from actionmine.io.streams import TextFile, whole_lines
from actionmine.io.tallies import SKIPPED, Tallied, noted

_TOTAL = re.compile(r"(grand )?totals?:?|sum:?", re.IGNORECASE)


def open_delimited(file: TextFile, chunks: Iterator[bytes], options: ReadOptions) -> Part | None:
    """`chunks` are the file's, from its start. None if it is empty."""
    head = b""
    is_whole = True
    for _, lines in whole_lines(file.decoded(chunks), file.name):
        if head.lstrip().count(b"\n") > 50 or len(head) > limits.LINE_BYTES:
            is_whole = False
            break
        head += lines
    if b"\0" in head.partition(b"\n")[0]:
        raise UserError(f"{file.name}: is not text. Save it as CSV, JSON lines, Parquet or xlsx.")
    header = find_header(head.decode(), is_whole, file.name, options)
    if header is None and not is_whole:
        raise UserError(f"{file.name}: starts with hundreds of empty rows. Remove them.")
    return Delimited(file, header, options) if header else None


class Delimited(Part):
    def __init__(self, file: TextFile, header: Header, options: ReadOptions) -> None:
        self.name = file.name
        self.columns = [name for name in header.names if name]
        self.has_rows, self.delimiter = header.has_rows, header.dialect.delimiter
        self._file, self._header, self._options = file, header, options
        self._header_names = set() if header.names_are_values else set(self.columns)

    def pieces(self, request: PartRequest) -> Iterator[Piece]:
        keys = map(self._options.spelling.key_of, self._header.names)
        wanted = set(request.keys.values())
        places = {key: place for place, key in enumerate(keys) if key in wanted}
        skipped = Counter({"rows of units": 1} if self._header.has_units else {})
        offset = 0
        for table in self._without_totals(self._tables(skipped), skipped):
            cells = {key: table.to_series(place) for key, place in places.items()}
            yield request.frame(cells, offset, table.height)
            offset += table.height
        yield Tallied(
            Counter({SKIPPED + k: n for k, n in skipped.items()})
            + noted(self._file.encoding, self._file.note)
        )

    def _tables(self, skipped: Counter[str]) -> Iterator[pl.DataFrame]:
        """Frames of every column, by place."""
        rest = b""  # a record whose quote is still open
        line = self._header.first_line
        for first, lines in self._file.lines():
            if first < self._header.first_line:
                lines = b"".join(lines.split(b"\n", line - first)[line - first :])
            lines = rest + lines
            table, rest = self._regular(lines) or self._irregular(
                lines, line, len(rest) > limits.LINE_BYTES, skipped
            )
            line += lines.count(b"\n", 0, len(lines) - len(rest))
            yield self._unguarded(table, lines)
        if rest:
            yield self._unguarded(self._irregular(rest, line, True, skipped)[0], rest)

    def _unguarded(self, table: pl.DataFrame, lines: bytes) -> pl.DataFrame:
        if self._header.dialect.delimiter == "," and b"\t" in lines and formulas.MARK in lines:
            return pl.DataFrame([formulas.unguard(cells) for cells in table])
        return table

    def _regular(self, lines: bytes) -> tuple[pl.DataFrame, bytes] | None:
        """Parse at full speed, unless some row needs a closer look."""
        dialect, width = self._header.dialect, self._header.widths[0]
        if not (end := dialect.regular_prefix(lines, width)):
            return None
        # Behind a header, the parser neither drops a leading empty line nor takes the text for an archive.
        header = dialect.delimiter.join(map(str, range(width))).encode() + b"\n"
        table = pl.read_csv(
            header + lines[:end],
            separator=dialect.delimiter,
            quote_char='"' if dialect.quotes else None,
            infer_schema=False,
        )
        named = len(self._header.names)
        if any(_trimmed(cells).ne("").any() for cells in table.get_columns()[named:]):
            return None
        odd = table  # narrowed to the rows that may be empty, or a header
        for place in range(named):
            odd = odd.filter(_trimmed(odd.to_series(place)).is_in(["", *self._header_names]))
            if odd.is_empty():
                return table[:, :named], lines[end:]
        return None

    def _irregular(
        self, lines: bytes, line: int, is_last: bool, skipped: Counter[str]
    ) -> tuple[pl.DataFrame, bytes]:
        text = lines.decode()
        names, widths = self._header.names, self._header.widths
        named = len(names)
        kept = []
        end = 0
        for cells, start, end in self._header.dialect.rows(text, is_last):  # noqa: B007
            if cells is not None and not "".join(cells).strip():
                continue
            if cells is None or len(cells) not in widths or (len(cells) > named and filled(cells[named:])):
                if not self._options.skip_bad:
                    raise self._bad_row(cells, line + text.count("\n", 0, start))
                skipped["ragged rows" if cells else "lines with an unclosed quote"] += 1
            elif self._header_names and self._is_header(cells):
                if [column_name(cell) for cell in cells[:named]] != names:
                    raise UserError(
                        f"{self.name}, line {line + text.count(chr(10), 0, start)}: a second header, with "
                        "the columns in another order. Give the files separately rather than joined."
                    )
                skipped["repeated headers"] += 1
            else:
                kept.append(cells[:named])
        columns = zip(*kept, strict=True) if kept else [()] * named
        table = pl.DataFrame([pl.Series(str(at), cells, pl.String) for at, cells in enumerate(columns)])
        return table, text[end:].encode()

    def _is_header(self, cells: list[str]) -> bool:
        first = cells[0].strip()
        return (not first or first in self._header_names) and set(map(str.strip, cells)) - {
            ""
        } == self._header_names

    def _bad_row(self, cells: list[str] | None, line: int) -> UserError:
        if cells is None:
            cure = "Close it, give --no-quotes if quotes are ordinary text here"
            return bad_line(self.name, line, "a quote opens a cell and does not close it", cure)
        named = len(self._header.names)
        header = "--columns names" if self._options.columns else "the header has"
        fault = f"a ragged row of {len(cells)} cell{'s' * (len(cells) > 1)}, where {header} {named}"
        delimiter = self._header.dialect.delimiter
        cure = f"Put quotes around any cell that holds {delimiter!r}" if len(cells) > named else "Mend it"
        return bad_line(self.name, line, fault, cure)

    @staticmethod
    def _without_totals(tables: Iterator[pl.DataFrame], skipped: Counter[str]) -> Iterator[pl.DataFrame]:
        """Drop a last row that has only sums, under a label such as Total that no row near it has."""
        before = last = None
        for table in tables:
            if table.height:
                if last is not None:
                    yield last
                before, last = last, table
        if last is None:
            return
        cells = [(cell or "").strip() for cell in last.row(-1)]
        label, *sums = [cell for cell in cells if cell] or [""]
        if sums and _TOTAL.fullmatch(label) and all(map(AMOUNT.fullmatch, sums)):
            near = last if before is None else pl.concat([before, last])
            if near.height > 1 and (_trimmed(near.to_series(cells.index(label))) == label).sum() == 1:
                skipped["rows of totals"] += 1
                last = last.head(-1)
        if last.height:
            yield last


def _trimmed(cells: pl.Series) -> pl.Series:
    return cells.str.strip_chars().fill_null("")
