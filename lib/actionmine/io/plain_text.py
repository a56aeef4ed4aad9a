"""Reads plain text with one document per line."""

from collections import Counter
from collections.abc import Iterator

import polars as pl

from actionmine.io.parts import Part, PartRequest, Piece
from actionmine.io.streams import TextFile
from actionmine.io.tallies import EMPTY_ROWS, Tallied, noted

TEXT = "text"


class PlainText(Part):
    columns = (TEXT,)
    is_posts = True

    def __init__(self, file: TextFile) -> None:
        self.name, self._file = file.name, file

    def pieces(self, request: PartRequest) -> Iterator[Piece]:
        tally = self._file.notes + noted("lines", "Took each line as one text.")
        for first, lines in self._file.lines():
            texts = pl.Series(lines.decode().split("\n")[:-1], dtype=pl.String)
            kept = texts if request.keeps_empty_rows else texts.filter(texts.str.strip_chars() != "")
            tally += Counter({EMPTY_ROWS: len(texts) - len(kept)})
            yield request.frame({TEXT: kept}, first, len(kept))
        yield Tallied(tally)
