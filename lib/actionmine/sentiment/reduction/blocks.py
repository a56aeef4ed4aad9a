"""Divides a large class into blocks by content, so that similar texts tend to meet."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from actionmine.flow import stable_hash
from actionmine.sentiment.ngrams.bags import Bags

_BUCKETS = 1 << 12


def signatures(bags: Bags) -> pl.DataFrame:
    """Texts get one `bucket` as often as their terms' Jaccard index. Equal sets get one `fingerprint`."""
    hashes = stable_hash(bags.vocabulary)[bags.indices]
    least, total = np.zeros((2, len(bags)), np.uint64)
    filled = np.diff(bags.indptr) > 0
    least[filled] = np.minimum.reduceat(hashes, bags.indptr[:-1][filled])
    total[filled] = np.add.reduceat(hashes, bags.indptr[:-1][filled])
    return pl.DataFrame(
        {"bucket": (least % _BUCKETS).astype(np.uint16), "fingerprint": (total >> 32).astype(np.uint32)}
    )


@dataclass(frozen=True)
class Blocks:
    """A class's buckets are laid end to end, and cut into equal blocks. Those are numbered class by class."""

    buckets: pl.DataFrame
    count: int

    @classmethod
    def planned(cls, sizes: pl.DataFrame, block_rows: int) -> "Blocks":
        """From rows of `key` (the class), `bucket` and `size`, which are added up."""
        size = pl.col("size")
        buckets = sizes.group_by("key", "bucket").agg(size.cast(pl.Int64).sum()).sort("key", "bucket")
        classes = (
            buckets.group_by("key", maintain_order=True)
            .agg(rows=size.sum(), blocks=(size.sum() + block_rows - 1) // block_rows)
            .with_columns(first=pl.col("blocks").cum_sum() - pl.col("blocks"))
        )
        buckets = buckets.with_columns(start=size.cum_sum().over("key") - size).join(classes, on="key")
        return cls(buckets, int(classes["blocks"].sum()))

    def numbers(self, rows: pl.DataFrame) -> np.ndarray:
        """The block of each row of `key, bucket, fingerprint`. A cut bucket is divided by fingerprint."""
        place = pl.col("start") + pl.col("fingerprint") % pl.col("size")
        placed = rows.join(self.buckets, on=["key", "bucket"], how="left", maintain_order="left")
        return (
            placed.select(pl.col("first") + place * pl.col("blocks") // pl.col("rows")).to_series().to_numpy()
        )
