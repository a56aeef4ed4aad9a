"""The page that shows what `caaria` merged."""

from collections.abc import Iterable

import polars as pl

from actionmine.io.origin import Origin
from actionmine.report.page import Page

_LARGEST = 15


def report(merged: Iterable[pl.DataFrame], outcome: list[str], summary: list[str], origin: Origin) -> bytes:
    sizes, largest = [], []
    for frame in merged:
        sized = frame.with_columns(size=pl.col("rows").list.len().cast(pl.Int64))
        sizes.append(sized.group_by("label", "size").len())
        largest.append(_largest(sized))
    before, after = (pl.col("size") * pl.col("len")).sum(), pl.col("len").sum()
    by_class = (
        pl.concat(sizes).group_by(Class="label").agg(Before=before, After=after, Fewer=1 - after / before)
    )

    page = Page("Merged rows", "CAARIA joins texts of one class that share many terms.", origin, "caaria")
    page.facts({"Rows before": by_class["Before"].sum(), "Rows after": by_class["After"].sum()})
    page.paragraph(" ".join(outcome))
    page.table(by_class.sort("Class"), formats={"Fewer": ".1%"})
    if (top := _largest(pl.concat(largest))).height:
        page.heading("The largest merged rows")
        terms = pl.col("terms").list.head(40).list.join(", ").str.slice(0, 600)
        page.table(top.select(Class="label", Texts="size", Terms=terms), "Up to 40 terms of each.")
    page.method(summary)
    return page.to_bytes()


def _largest(rows: pl.DataFrame) -> pl.DataFrame:
    return rows.filter(pl.col("size") > 1).sort("size", descending=True, maintain_order=True).head(_LARGEST)
