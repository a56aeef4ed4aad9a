"""Changes that few texts need: Polars finds those, and Python changes them."""

from collections.abc import Callable

import polars as pl


def rewrite(texts: pl.Series, pattern: str, change: Callable[[str], str]) -> pl.Series:
    """With `change` applied to each text in which `pattern` is found."""
    rows = texts.str.contains(pattern).arg_true()
    if rows.is_empty():
        return texts
    return texts.clone().scatter(rows, [change(text) for text in texts.gather(rows).to_list()])
