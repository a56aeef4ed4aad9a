"""The summary's sentences on what was decided about cells and columns."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

import polars as pl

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


def alike_classes_note(classes: pl.Series) -> list[str]:
    """Such as `>50K` and `>50K.`, from two files of one table. They stay apart, as `A` and `A-` must."""
    bare = classes.str.to_lowercase().str.replace_all(r"""\b-\b|[\s_.,;:!?'"’“”]""", "")
    is_alike = bare.is_duplicated() & bare.str.contains(r"\p{L}")
    groups = defaultdict(list)
    for key, name in zip(bare.filter(is_alike), classes.filter(is_alike), strict=True):
        groups[key].append(repr(name))
    if not groups:
        return []
    listed = _listed([" and ".join(names) for names in groups.values()])
    return [f"These classes differ only by punctuation or spacing, and were kept apart: {listed}."]


def _listed(items: Sequence[str]) -> str:
    more = len(items) - _MOST_LISTED
    return ", ".join(items[:_MOST_LISTED]) + (f" and {more:,} more" if more > 0 else "")
