"""Picks the reader for each input, by what it holds."""

import contextlib
import itertools
import os
import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import polars as pl

from actionmine.base.errors import UserError
from actionmine.flow import Engine
from actionmine.flow.places import File
from actionmine.io import files, limits
from actionmine.io.archives import SUFFIXES, unpacked
from actionmine.io.delimited import open_delimited
from actionmine.io.frames import Frame, Parquet
from actionmine.io.options import ReadOptions
from actionmine.io.parts import Part
from actionmine.io.purpose import Purpose
from actionmine.io.streams import open_text

_WORKBOOK = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_OTHER_ARCHIVES = (b"7z\xbc\xaf", b"Rar!\x1a")
_JSON_START = re.compile(rb'\s*(\{\s*["}]|\[\s*(\{|\]\s*$))')
_JSON_NAME = re.compile(r"\.(jsonl?|ndjson)" + SUFFIXES, re.IGNORECASE)
_BESIDE_ASCII = b"\0\xef\xbb\xbf\xff\xfe"  # byte-order marks, and the upper half of UTF-16


def is_frame(inputs: Any) -> bool:
    pandas = sys.modules.get("pandas")  # whoever has a pandas frame has paid for the import
    return isinstance(inputs, pl.DataFrame | pl.LazyFrame) or bool(
        pandas and isinstance(inputs, pandas.DataFrame)
    )


def as_frame(inputs: Any, options: ReadOptions) -> Part | None:
    if not is_frame(inputs):
        return None
    return Frame(inputs.collect() if isinstance(inputs, pl.LazyFrame) else inputs, options)


def input_names(inputs: Any) -> list[str]:
    is_several = isinstance(inputs, Iterable) and not isinstance(inputs, str | bytes | dict)
    items = list(inputs) if is_several else [inputs]
    for item in items:
        if not isinstance(item, str | os.PathLike):
            kind = type(item).__name__
            raise UserError(f"The input must be a path, paths, or a pandas or Polars frame, not {kind}.")
    names = [os.fsdecode(item) for item in items]
    if not names or not all(names) or any("\0" in name for name in names):
        raise UserError("The input's path is empty or not valid. Name a file or a folder.")
    return names


def find_inputs(names: list[str], options: ReadOptions, engine: Engine) -> list[File | Part]:
    found: list[File | Path] = []
    for name in names:
        matches: list[File | Path]
        if name == "-":
            matches = [files.standard_input(engine.spool.folder)]
        elif files.is_url(name):
            matches = [*engine.remote_files(name)]
        else:
            matches = [*files.matching_paths(name)]
        if not matches:
            raise UserError(f"{name}: there is no such file or folder. Check the path.")
        found += matches
    folders = [item for item in found if isinstance(item, Path) and item.is_dir()]
    if len(folders) == len(found):
        from actionmine.io.documents import open_documents

        if documents := open_documents(folders, options):
            return [documents]
    inputs: list[File | Part] = []
    for item in found:
        if not isinstance(item, Path):
            inputs.append(item)
        elif paths := list(files.files_under(item)) if item.is_dir() else [item]:
            inputs += [files.local_file(path, engine.spool.folder) for path in paths]
        else:
            raise UserError(f"{item}: the folder holds no files.")
    return inputs


def open_file(file: File, options: ReadOptions, purpose: Purpose) -> Part | None:
    """None if the file is empty."""
    with contextlib.closing(unpacked(file, limits.HEAD_BYTES)) as chunks:
        head = next(chunks, b"")
        return _open_by_head(file, head, itertools.chain([head], chunks), options, purpose)


def _open_by_head(
    file: File, head: bytes, chunks: Iterator[bytes], options: ReadOptions, purpose: Purpose
) -> Part | None:
    if re.match(rb"PAR1[\x00-\x1f]", head) and b"\0" in head:
        return Parquet(file, options)
    if head.startswith(_WORKBOOK):
        from actionmine.io.workbooks import open_workbook

        return open_workbook(file, options)
    if head[257:263] in (b"ustar\0", b"ustar ") and b"\0" in head[:257]:
        raise UserError(f"{file.name}: is a tar archive. Unpack it, and name the folder.")
    if head.startswith(_OTHER_ARCHIVES):
        raise UserError(f"{file.name}: is a 7z or RAR archive. Unpack it first.")
    text, chunks = open_text(file, chunks, options.encoding)
    start = head[:4096].translate(None, _BESIDE_ASCII)
    if not options.delimiter and (_JSON_START.match(start) or _JSON_NAME.search(file.name)):
        from actionmine.io.json_lines import Json

        part = Json(text, head, chunks, options, purpose)
        return part if part.has_rows else None
    return open_delimited(text, chunks, options)
