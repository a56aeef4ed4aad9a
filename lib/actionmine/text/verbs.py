"""A tweet's main verb."""

from functools import cache

import polars as pl

from actionmine.text.resources import package_file


@cache
def _lemmas() -> dict[str, str]:
    path = package_file("lemminflect", "resources", "lemma_lu.csv.gz")
    rows = pl.read_csv(path, has_header=False, infer_schema=False).iter_rows()
    lemmas = {word: lemma.split("/")[0] for word, kind, lemma in rows if kind == "verb"}
    return {word: lemma for word, lemma in lemmas.items() if lemma not in ("be", "have", "do", "will", "can")}


def main_verbs(tokens: pl.Series) -> pl.Series:
    lemmas = _lemmas()
    verbs = [
        next((lemmas[token.lower()] for token in row or () if token.lower() in lemmas), None)
        for row in tokens.to_list()
    ]
    return pl.Series("verb", verbs, dtype=pl.String)
