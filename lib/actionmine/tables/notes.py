"""The summary's sentences on what was decided about cells and columns."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import polars as pl

from actionmine.io.limits import MOST_CLASSES
from actionmine.io.tallies import with_prefix
from actionmine.tables.columns import Column

_MISSING = "missing: "
_MOST_LISTED = 8


def count_missing(names: Sequence[str], absent: pl.DataFrame) -> Counter[str]:
    """Missing cells by column and spelling, from each one's `column`, `cell` and `all` its rows."""
    found = absent.group_by("column", pl.col("cell").str.strip_chars().fill_null("")).agg(pl.sum("all"))
    return Counter({f"{_MISSING}{names[column]}\n{cell}": count for column, cell, count in found.rows()})


def missing_note(tally: Mapping[str, int], with_empty: bool) -> list[str]:
    """Markers come first, since one of them may be a real value."""
    counts = [(key.rpartition("\n"), count) for key, count in with_prefix(tally, _MISSING).items()]
    entries = [(name, mark, count) for (name, _, mark), count in counts]
    entries = sorted((e for e in entries if e[1] or with_empty), key=lambda e: (not e[1], -e[2]))
    if not entries:
        return []
    quoted = {mark: f"'{mark}'" if mark else "empty" for _, mark, _ in entries}
    listed = _listed([f"{count:,} {quoted[mark]} in {name}" for name, mark, count in entries])
    cure = " To keep a marker as a value, list only the others in --missing." if entries[0][1] else ""
    return [f"Cells taken as missing: {listed}.{cure}"]


def binned_note(columns: Iterable[Column]) -> list[str]:
    names = [column.name for column in columns if column.is_binned]
    return [f"Cut into intervals: {_listed(names)}. --categorical keeps a column's values."] if names else []


def alike_note(values: Mapping[str, pl.Series]) -> list[str]:
    """Such as `>50K` and `>50K.`, from two files of one table. They stay apart, as `A` and `A-` must."""
    few = {name: own for name, own in values.items() if 1 < len(own) <= MOST_CLASSES}
    if not few:
        return []
    table = pl.DataFrame(
        {"column": np.repeat(list(few), list(map(len, few.values()))), "value": pl.concat(few.values())}
    )
    bare = pl.col("value").str.to_lowercase().str.replace_all(r"""\b-\b|[\s_.,;:!?'"’“”]""", "")
    # Between digits, punctuation tells 1.5 kg from 15 kg.
    digits = pl.col("value").str.extract_all(r"[0-9]+").list.join(" ")
    groups = (
        table.filter(pl.col("value").str.contains(r"\p{L}"))
        .group_by("column", bare.alias("bare"), digits.alias("digits"), maintain_order=True)
        .agg("value")
        .filter(pl.col("value").list.len() > 1)
    )
    entries = [
        f"{' and '.join(map(repr, own[:3]))} in {name}" for name, own in groups["column", "value"].rows()
    ]
    return [f"Kept apart, though only punctuation or spacing differs: {_listed(entries)}."] if entries else []


def _listed(items: Sequence[str]) -> str:
    more = len(items) - _MOST_LISTED
    return ", ".join(items[:_MOST_LISTED]) + (f" and {more:,} more" if more > 0 else "")
