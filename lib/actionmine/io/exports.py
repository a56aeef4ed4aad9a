"""A table that some tool made from posts, read as the posts themselves would be."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import polars as pl

from actionmine.flow import POSITION
from actionmine.io.options import ReadOptions
from actionmine.io.parts import Part, PartRequest, Piece, reworked
from actionmine.io.purpose import PostExport


class Exported(Part):
    def __init__(self, part: Part, export: PostExport, options: ReadOptions) -> None:
        self.take_after(part)
        self.extras = [name for name in export.columns if name not in part.columns]
        self._part, self._export = part, export
        self._keys = {name: options.spelling.key_of(name) for name in export.reads if name in part.columns}

    def pieces(self, request: PartRequest) -> Iterator[Piece]:
        keys = (*request.keys.values(), *self._keys.values())
        own = replace(request, keys={key: key for key in keys if key not in self.extras}, compact=False)
        return (reworked(piece, partial(self._restored, request)) for piece in self._part.pieces(own))

    def _restored(self, request: PartRequest, frame: pl.DataFrame, _: object) -> pl.DataFrame:
        absent = pl.repeat(None, frame.height, dtype=pl.String, eager=True)
        read = {
            name: frame[self._keys[name]] if name in self._keys else absent for name in self._export.reads
        }
        cells = frame.to_dict() | self._export.restore(pl.DataFrame(read)).to_dict()
        return request.arranged(
            {name: cells[key] for name, key in request.keys.items()} | {POSITION: cells[POSITION]}
        )
