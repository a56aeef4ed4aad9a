"""Spark MLlib's FPGrowth on a CSV file of categories: python -m bench.peers.fp_growth FILE SUPPORT.

It counts the frequent sets, and derives no rule from them. Only the reading and the mining are timed.
"""

import json
import sys
import time

from pyspark.ml.fpm import FPGrowth
from pyspark.sql import SparkSession, functions


def main(path: str, support: str) -> None:
    builder = SparkSession.builder.master("local[*]").config("spark.driver.memory", "8g")
    builder = builder.config("spark.ui.enabled", "false").config("spark.driver.bindAddress", "127.0.0.1")
    with builder.config("spark.driver.host", "127.0.0.1").getOrCreate() as spark:
        start = time.perf_counter()
        table = spark.read.csv(path, header=True)
        terms = [functions.concat(functions.lit(f"{name}="), table[name]) for name in table.columns]
        baskets = table.select(functions.array(*terms).alias("items"))
        sets = FPGrowth(minSupport=float(support)).fit(baskets).freqItemsets.count()
        print(json.dumps({"seconds": time.perf_counter() - start, "sets": sets}))


if __name__ == "__main__":
    main(*sys.argv[1:])
