"""Picks the reader for each input, by what it holds."""

import contextlib
import itertools
import os
import re
import sys
from collections.abc import Iterable, Iterator
from typing import Any

import polars as pl

from actionmine.base.errors import UserError
from actionmine.flow.places import File
from actionmine.io import limits
from actionmine.io.archives import SUFFIXES, unpacked
from actionmine.io.columnar import Orc, Parquet
from actionmine.io.delimited import open_delimited
from actionmine.io.exports import Exported
from actionmine.io.frames import Frame, open_stata
from actionmine.io.options import ReadOptions
from actionmine.io.parts import Part
from actionmine.io.plain_text import PlainText
from actionmine.io.purpose import Purpose
from actionmine.io.streams import open_text

_WORKBOOK = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_EXPORT = "Export it as Parquet or CSV"
_REFUSED = {
    rb"(?=[^\0]{0,256}\0).{257}ustar[\0 ]": "a tar archive. Unpack it, and name the folder",
    rb"7z\xbc\xaf|Rar!\x1a|\x89LZO\0": "a 7z, RAR or LZO archive. Unpack it first",
    rb"\$FL[23]@": "an SPSS file. Save it as CSV, or use pandas.read_spss",
    rb"\0{12}\xc2\xea\x81|HEADER RECORD\*{7}LIB": "a SAS file. Save it as CSV, or use pandas.read_sas",
    rb"RD[AX][23]\n[AX]\n|X\n\0\0\0[\2\3]": f"a file of R's. {_EXPORT}",
    rb"Obj\x01.{0,999}avro\.": f"an Avro file. {_EXPORT}",
    rb"SEQ[\4-\6]|RCF\x01(?=.?.?\0)": f"a SequenceFile or an RCFile. {_EXPORT}",
    rb"ARROW1\0": f"an Arrow (Feather) file. {_EXPORT}, or in Python load it as a frame",
    rb"SQLite format 3\0": "an SQLite database. Export its table as CSV",
}
# Twitter's archives are scripts that assign an array.
_JSON_START = re.compile(rb'\s*(\{\s*["}]|((window|Grailbird)\.[\w.]+\s*=\s*)?\[\s*(\{|\]\s*$))')
_ARFF_START = re.compile(rb"(?:\s++|%[^\r\n]*+)*+@relation\s", re.IGNORECASE)
_TABLE_NAME = re.compile(r"\.[ct]sv" + SUFFIXES, re.IGNORECASE)
_JSON_NAME = re.compile(r"\.(jsonl?|ndjson)" + SUFFIXES, re.IGNORECASE)
_BESIDE_ASCII = b"\0\xef\xbb\xbf\xff\xfe"  # byte-order marks, and the upper half of UTF-16


def is_frame(inputs: Any) -> bool:
    pandas = sys.modules.get("pandas")  # whoever has a pandas frame has paid for the import
    return isinstance(inputs, pl.DataFrame | pl.LazyFrame | Part) or bool(
        pandas and isinstance(inputs, pandas.DataFrame)
    )


def as_frame(inputs: Any, options: ReadOptions) -> Part | None:
    if not is_frame(inputs):
        return None
    if isinstance(inputs, Part):  # a frame that is read where it lies
        return inputs
    return Frame(inputs.collect() if isinstance(inputs, pl.LazyFrame) else inputs, options)


def input_names(inputs: Any) -> list[str]:
    is_several = isinstance(inputs, Iterable) and not isinstance(inputs, str | bytes | dict)
    items = list(inputs) if is_several else [inputs]
    for item in items:
        if not isinstance(item, str | os.PathLike):
            kind = type(item).__name__
            raise UserError(
                f"The input must be a path, paths, or a pandas, Polars or Spark frame, not {kind}."
            )
    names = [os.fsdecode(item) for item in items]
    if not names or not all(names) or any("\0" in name for name in names):
        raise UserError("The input's path is empty or not valid. Name a file or a folder.")
    return names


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
    if head.startswith(b"ORC") and b"\0" in head:
        return Orc(file, options)
    if head.startswith(b"<stata_dta>") or (b"\0" in head and file.name.lower().endswith(".dta")):
        return open_stata(file, options)
    if head.startswith(_WORKBOOK):
        from actionmine.io.workbooks import open_workbook

        return open_workbook(file, options)
    for magic, refusal in _REFUSED.items():
        if re.match(magic, head, re.DOTALL):
            raise UserError(f"{file.name}: is {refusal}.")
    text, chunks = open_text(file, chunks, options.encoding)
    start = head[:4096].translate(None, _BESIDE_ASCII)
    if options.lines:
        return PlainText(text) if head else None
    if not options.delimiter and (_JSON_START.match(start) or _JSON_NAME.search(file.name)):
        from actionmine.io.json_lines import Json

        part = Json(text, head, chunks, options, purpose)
        return part if part.has_rows else None
    if _ARFF_START.match(head.translate(None, _BESIDE_ASCII)):
        from actionmine.io.arff import Arff

        return Arff(text, chunks, options)
    table = open_delimited(text, chunks, options, purpose.takes_lines and not _TABLE_NAME.search(file.name))
    export = table and purpose.post_export and purpose.post_export(table.columns)
    return Exported(table, export, options) if table and export else table
