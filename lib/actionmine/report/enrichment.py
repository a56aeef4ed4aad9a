"""The report of `enrich`."""

from collections import Counter, defaultdict
from functools import partial

import polars as pl

from actionmine.io.origin import Origin
from actionmine.io.results import Result
from actionmine.report.page import Bar, Page
from actionmine.report.words import counted, in_words
from actionmine.tweets.recipe import SENTIMENT

_VALUES = 12
_UNCOUNTED = ("id", "text", "user_id", "probability")
_FIRST = (SENTIMENT, "topics")


def with_table_report(result: Result, report: str | None, origin: Origin) -> Result:
    if report:
        result.files[report] = partial(_report, result, origin)
    return result


def _report(result: Result, origin: Origin) -> bytes:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    lacking: Counter[str] = Counter()
    rows = 0
    for frame in result.records():
        rows += frame.height
        for column in (column for column in frame if column.name not in _UNCOUNTED):
            is_list = column.dtype == pl.List
            lacking[column.name] += int(
                (column.list.len().fill_null(0) == 0 if is_list else column.is_null()).sum()
            )
            values = (column.explode() if is_list else column).cast(pl.String).drop_nulls()
            counts[column.name].update(dict(values.alias("value").value_counts().rows()))
    page = Page(
        "What the texts hold",
        f"The commonest values of each column, in {counted(rows, 'text')}.",
        origin,
        "enrich",
    )
    for name in sorted(counts, key=lambda name: name not in _FIRST):
        commonest = sorted(counts[name].items(), key=lambda pair: (-pair[1], pair[0]))[:_VALUES]
        labels = in_words(pl.Series([value[:80] for value, _ in commonest], dtype=pl.String))
        bars = [
            Bar(label, n, f"{n:,} ({n / rows:.1%})") for label, (_, n) in zip(labels, commonest, strict=True)
        ]
        none = f" Texts with none: {lacking[name]:,}." * bool(lacking[name])
        page.bars(bars, f"{counted(len(counts[name]), 'value')} in all.{none}", title=name)
    page.method(result.summary)
    return page.to_bytes()
