"""Reads a folder per class, in which each text file is one row."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import polars as pl

from actionmine.io import limits
from actionmine.io.files import LocalFile, files_under
from actionmine.io.options import ReadOptions
from actionmine.io.parts import Part, PartRequest, Piece
from actionmine.io.streams import read_whole
from actionmine.io.tallies import SKIPPED, Tallied, noted


class Documents(Part):
    columns = ("text", "label")
    extras = ("file",)

    def __init__(self, name: str, paths: list[Path], others: int, encoding: str | None) -> None:
        self.name = name
        self._paths, self._others, self._encoding = paths, others, encoding

    def pieces(self, request: PartRequest) -> Iterator[Piece]:
        rows, size = [], 0
        for count, path in enumerate(self._paths, 1):
            text, note = read_whole(LocalFile(str(path), path), self._encoding)
            text = text.removesuffix("\n")
            if note:
                yield Tallied(noted("encoding", note))
            rows.append((text, _printable(path.absolute().parent.name), _printable(path.name)))
            size += len(text)
            if size >= limits.BLOCK_BYTES or count == len(self._paths):
                table = pl.DataFrame(rows, [*self.columns, *self.extras], orient="row")
                yield request.frame(table.to_dict(), count - len(rows), len(rows))
                rows, size = [], 0
        if self._others:
            yield Tallied(Counter({SKIPPED + "files outside the class folders": self._others}))


def open_documents(folders: Sequence[Path], options: ReadOptions) -> Part | None:
    """None unless the innermost files are all .txt, in two folders or more."""
    paths: list[Path] = []
    others = 0
    for folder in folders:
        files = list(files_under(folder))
        inner = [path for path in files if path.parent != folder] or files
        paths += inner
        others += len(files) - len(inner)
    if options.columns or options.delimiter or len({path.parent for path in paths}) < 2:
        return None
    if any(path.suffix.lower() != ".txt" for path in paths):
        return None
    return Documents(str(folders[0]), paths, others, options.encoding)


def _printable(name: str) -> str:
    return name.encode(errors="replace").decode()
