"""The options that say how input is read."""

import codecs
import datetime
import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from actionmine.base.cells import MISSING, Spelling
from actionmine.base.options import Options, names, option, switch, text

_DELIMITERS = {"comma": ",", "semicolon": ";", "tab": "\t", "\\t": "\t", "pipe": "|", "space": " "}
_DELIMITERS |= dict.fromkeys(("\\x01", "\\001", "\\u0001", "^a"), "\x01")


def _column_names(value: Any) -> tuple[str, ...]:
    """Unlike other lists of names, these count by place, so repeated and empty ones stay."""
    items = value.split(",") if isinstance(value, str) else value if isinstance(value, Iterable) else [value]
    return tuple(map(text, items))


def _encoding(value: Any) -> str:
    try:
        "\n".encode(text(value)).decode(text(value))
        return codecs.lookup(text(value)).name
    except (LookupError, ValueError):
        raise ValueError("a text encoding, such as utf-8, utf-16 or cp1252") from None


def _delimiter(value: Any) -> str:
    mark = _DELIMITERS.get(text(value).lower(), str(value))
    if len(mark) != 1 or not mark.isascii() or mark.isalnum() or mark in '"\r\n\0':
        raise ValueError("comma, semicolon, tab, pipe, space or one punctuation mark")
    return mark


def _as_cell(value: Any) -> str:
    """As a frame's cell of that value is spelled."""
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    return text(value).removesuffix(" 00:00:00") if isinstance(value, datetime.datetime) else text(value)


def _conditions(value: Any) -> tuple[tuple[str, str], ...]:
    """`COLUMN=VALUE`, several of those, or a mapping from a column to its value or values."""
    pairs: list[Any] = []
    if isinstance(value, Mapping):
        for column, wanted in value.items():
            is_several = isinstance(wanted, Iterable) and not isinstance(wanted, str)
            pairs += [(column, one) for one in wanted] or [()] if is_several else [(column, wanted)]
    else:
        items = [value] if isinstance(value, str) else value
        pairs = [re.split("==?", item, maxsplit=1) if isinstance(item, str) else item for item in items]
    if any(len(pair) != 2 or not text(pair[0]) or text(pair[0])[-1] in "!<>" for pair in pairs):
        raise ValueError("COLUMN=VALUE, such as plan=basic")
    return tuple(dict.fromkeys((text(column), _as_cell(one)) for column, one in pairs))


_conditions.takes_list = True  # type: ignore[attr-defined]  # a value may hold commas


@dataclass(frozen=True, kw_only=True)
class ReadOptions(Options):
    """Input."""

    where: tuple[tuple[str, str], ...] = option(
        (), _conditions, "COLUMN=VALUE", "keep only the rows that match; may be repeated", repeat=True
    )
    columns: tuple[str, ...] = option((), _column_names, "A,B", "the column names, for files with no header")
    delimiter: str | None = option(
        None, _delimiter, "MARK", "what parts cells (default: , ; tab | or Hive's)"
    )
    lines: bool = switch("read each line as one text, in a column called text")
    no_quotes: bool = switch("take quotation marks as ordinary text, as some TSV files need")
    encoding: str | None = option(None, _encoding, "NAME", "default: detected")
    sheet: str | None = option(None, text, "NAME", "the sheet to read, in a workbook that has several")
    skip_bad: bool = switch("skip and count ragged rows and broken lines, rather than stop")
    missing: tuple[str, ...] = option(
        MISSING,
        names,
        "A,B",
        f"what marks a missing cell, beside an empty one (default: {','.join(MISSING)})",
    )
    case_sensitive: bool = switch("tell names and values apart by letter case")

    @property
    def spelling(self) -> Spelling:
        return Spelling(self.missing, self.case_sensitive)
