"""Reads Weka's ARFF, dense or sparse.

SciPy's reader knows neither strings nor sparse rows, and liac-arff no dates; both respell numbers.
"""

import re
from collections import Counter
from collections.abc import Iterator

import polars as pl

from actionmine.base.errors import UserError
from actionmine.io.options import ReadOptions
from actionmine.io.parts import Part, PartRequest, Piece, bad_line, check_names, column_name
from actionmine.io.streams import TextFile, whole_lines
from actionmine.io.tallies import SKIPPED, Tallied

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_TOKEN = re.compile(rf"""{_QUOTED}|%.*|[{{}},]|[^\s,{{}}%'"][^\s,{{}}%]*|['"]""")
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.*)", re.IGNORECASE)
_SPARSE_CELL = re.compile(rf"""\s*([0-9]{{1,9}})\s+({_QUOTED}|[^,'"{{}}]*?)\s*(?:,|(?=\}}))""")
_WEIGHT = re.compile(r",?\s*\{\s*([0-9.eE+-]+)\s*\}\s*$")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}


class Arff(Part):
    decimal_mark = "."

    def __init__(self, file: TextFile, chunks: Iterator[bytes], options: ReadOptions) -> None:
        self.name, self._file, self._options = file.name, file, options
        if options.columns:
            raise UserError(f"--columns is for files with no header, but {self.name} names its own columns.")
        names, categorical = [], []
        self._zeros: list[str | None] = []  # what a sparse row means by leaving a cell out
        lines = (line for block in whole_lines(file.decoded(chunks), self.name) for line in _numbered(*block))
        for number, line in lines:
            if line.lower().startswith("@data"):
                self._data_line = number
                break
            if line.lower().startswith("@relation"):
                continue
            if not (found := _ATTRIBUTE.match(line)) or found[2].lower().startswith("relational"):
                raise UserError(f"{self.name}, line {number}: expected an @attribute that is not relational.")
            names.append(column_name(_unquoted(found[1])))
            if found[2].startswith("{"):
                categorical.append(names[-1])
                self._zeros.append(next(iter(_cells(found[2][1:].rpartition("}")[0]) or ()), None))
            else:
                self._zeros.append(None if found[2].lower().startswith(("string", "date")) else "0")
        else:
            raise UserError(f"{self.name}: has no @data line, so it may be truncated. Save it again.")
        check_names(names, self.name, options)
        self.columns, self.categorical = names, categorical
        self.has_rows = next(lines, None) is not None

    def pieces(self, request: PartRequest) -> Iterator[Piece]:
        keys = map(self._options.spelling.key_of, self.columns)
        places = {key: place for place, key in enumerate(keys) if key in request.keys.values()}
        tally = self._file.notes
        for first, lines in self._file.lines():
            rows = []
            for number, line in _numbered(first, lines):
                if number <= self._data_line:
                    continue
                if (row := self._row(line, number)) is not None and len(row) == len(self.columns):
                    rows.append([row[place] for place in places.values()])
                elif self._options.skip_bad:
                    tally += Counter([SKIPPED + "ragged rows"])
                else:
                    raise bad_line(self.name, number, f"not a row of {len(self.columns)} attributes")
            columns = zip(places, zip(*rows, strict=True), strict=False)
            yield request.frame(
                {key: pl.Series(own, dtype=pl.String) for key, own in columns}, first, len(rows)
            )
        yield Tallied(tally)

    def _row(self, line: str, number: int) -> list[str | None] | None:
        if weight := _WEIGHT.search(line, 1) if line.endswith("}") else None:
            if not re.fullmatch(r"1(\.0*)?", weight[1]):
                raise UserError(f"{self.name}, line {number}: the row has a weight. Remove the weights.")
            line = line[: weight.start()]
        if not line.startswith("{"):
            return _cells(line)
        row, at = list(self._zeros), 1
        while (cell := _SPARSE_CELL.match(line, at)) and int(cell[1]) < len(row):
            row[int(cell[1])], at = _unquoted(cell[2]), cell.end()
        return row if line[at:].partition("%")[0].strip() == "}" else None


def _numbered(first: int, lines: bytes) -> Iterator[tuple[int, str]]:
    """Without empty lines and comments."""
    stripped = enumerate(map(str.strip, lines.decode().split("\n")), first)
    return ((number, line) for number, line in stripped if line and not line.startswith("%"))


def _cells(line: str) -> list[str | None] | None:
    """None where a quote is not closed."""
    tokens = [token for token in _TOKEN.findall(line) if token != "," and not token.startswith("%")]
    return None if {"'", '"'} & set(tokens) else list(map(_unquoted, tokens))


def _unquoted(token: str) -> str | None:
    if token.startswith(("'", '"')):
        return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), token[1:-1])
    return None if token == "?" else token
