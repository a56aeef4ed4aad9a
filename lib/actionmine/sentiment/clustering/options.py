"""The options of `cluster`."""

from dataclasses import dataclass

from actionmine.base.options import (
    Options,
    group,
    names,
    one_of,
    option,
    path,
    report_option,
    text,
    whole,
)
from actionmine.io.options import ReadOptions
from actionmine.sentiment.clustering.features import FEATURES
from actionmine.sentiment.clustering.methods import METHODS
from actionmine.sentiment.ngrams.preprocessing import remove_option, text_column_option

MOST_POINTS = 10_000  # linking them takes about 16 bytes for each cell of their distance matrix


@dataclass(frozen=True, kw_only=True)
class ClusterOptions(Options):
    """Clustering."""

    method: str = option(
        "cooperative",
        one_of(*METHODS),
        "|".join(METHODS),
        "a linkage, k-means, or the majority vote of the three linkages (default)",
    )
    features: str = option(
        "score",
        one_of(*FEATURES),
        "|".join(FEATURES),
        "one of the paper's three term weightings, or a sentiment score (default)",
    )
    lexicon: str | None = option(
        None,
        path,
        "PATH",
        "opinion words: a file of word,score lines, or a folder of word lists named positive* and negative*",
    )
    remove: tuple[str, ...] = remove_option("urls", "mentions", "numbers", "punctuation", "stop-words")
    exact_limit: int = option(
        5000, whole(2, MOST_POINTS), "N", "link up to N distinct texts one by one (default: 5000)"
    )
    micro_clusters: int = option(
        1000, whole(2, MOST_POINTS), "N", "summarize a larger input into N points (default: 1000)"
    )
    seed: int = option(0, whole(), "N", "picks micro-clusters and k-means' starts (default: 0)")
    label_column: str | None = option(
        None, text, "NAME", "labels to score the clusters against (default: label, if there is one)"
    )
    positive: tuple[str, ...] = option(
        ("positive", "very positive", "pos"),
        names,
        "A,B",
        "the labels that mean positive (default: positive,very positive,pos)",
    )
    negative: tuple[str, ...] = option(
        ("negative", "very negative", "neg"),
        names,
        "A,B",
        "the same for negative; other labels are not scored",
    )
    cluster_column: str = option("cluster", text, "NAME", "the column to add (default: cluster)")
    report: str | None = report_option()
    text_column: str = text_column_option()
    read: ReadOptions = group(ReadOptions)
