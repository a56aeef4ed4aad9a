"""Keeps text in CSV output from running as a spreadsheet's formula, reversibly.

Such a cell gets an apostrophe before it, which spreadsheets need, and a tab after it, which tells
it from other people's text that merely starts with an apostrophe.
"""

import polars as pl

_FORMULA = r"(?s)^(?:[\t\r]|\s*[=+\-@＝＋－＠].)"
_NUMBER = r"^\s*[+-](?:\d[\d.,]*|\.\d+)(?:[eE][+-]?\d+)?%?\s*$"
_GUARDED = r"(?s)^'+(?:[\t\r\n]|\s*[=+\-@＝＋－＠]).*\t$"

MARK = b'\t"'  # ends every guarded cell in a file


def guard(cells: pl.Series) -> pl.Series:
    risky = (cells.str.contains(_FORMULA) & ~cells.str.contains(_NUMBER)) | cells.str.contains(_GUARDED)
    return ("'" + cells + "\t").zip_with(risky, cells).alias(cells.name) if risky.any() else cells


def unguard(cells: pl.Series) -> pl.Series:
    guarded = cells.str.contains(_GUARDED)
    return cells.str.slice(1).str.strip_suffix("\t").zip_with(guarded, cells) if guarded.any() else cells
