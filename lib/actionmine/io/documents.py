"""Reads a folder per class, in which each text file is one row."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import polars as pl

from actionmine.flow import Block
from actionmine.io import limits
from actionmine.io.files import is_url
from actionmine.io.listing import Listed
from actionmine.io.options import ReadOptions
from actionmine.io.parts import Part, PartRequest, Piece, frames_of
from actionmine.io.streams import read_whole
from actionmine.io.tallies import SKIPPED, Tallied, noted


class Documents(Part):
    columns = ("text", "label")
    extras = ("file",)

    def __init__(self, listing: list[Listed], others: int, encoding: str | None) -> None:
        self.name = listing[0].file.name.rpartition("/")[0]
        self.is_remote = any(is_url(listed.file.name) for listed in listing)
        self._listing, self._others, self._encoding = listing, others, encoding

    def pieces(self, request: PartRequest) -> Iterator[Piece]:
        first = size = 0
        for end, listed in enumerate(self._listing, 1):
            size += listed.file.size
            if size >= limits.BLOCK_BYTES or end == len(self._listing):
                batch = _Batch(self._listing[first:end], first, self._encoding, request)
                yield from [batch] if self.is_remote else batch.pieces()
                first, size = end, 0
        yield Tallied(+Counter({SKIPPED + "files outside the class folders": self._others}))


@dataclass(frozen=True)
class _Batch(Block):
    listing: list[Listed]
    offset: int
    encoding: str | None
    request: PartRequest

    @property
    def bytes_elsewhere(self) -> int:
        return 1 + sum(listed.file.size for listed in self.listing)

    def frames(self, key: str, tally: Counter[str]) -> Iterator[tuple[str, pl.DataFrame]]:
        return frames_of(self.pieces(), key, tally)

    def pieces(self) -> list[Piece]:
        rows, notes = [], Counter[str]()
        for listed in self.listing:
            text, note = read_whole(listed.file, self.encoding)
            rows.append((text.removesuffix("\n"), *map(_printable, listed.steps[-2:])))
            notes.update(noted("encoding", note))
        table = pl.DataFrame(rows, [*Documents.columns, *Documents.extras], orient="row")
        return [self.request.frame(table.to_dict(), self.offset, len(rows)), Tallied(notes)]


def open_documents(listing: Sequence[Listed], options: ReadOptions) -> Part | None:
    """None unless only folders were named, whose innermost files are all .txt, in two folders or more."""
    if options.columns or options.delimiter or options.lines or not all(listed.depth for listed in listing):
        return None
    deep = {listed.steps[: -listed.depth] for listed in listing if listed.depth > 1}
    inner = [listed for listed in listing if listed.depth > 1 or listed.steps[:-1] not in deep]
    if len({listed.steps[:-1] for listed in inner}) < 2:
        return None
    if any("=" in listed.steps[-2] or not listed.steps[-1].lower().endswith(".txt") for listed in inner):
        return None
    return Documents(inner, len(listing) - len(inner), options.encoding)


def _printable(name: str) -> str:
    return name.encode(errors="replace").decode()
