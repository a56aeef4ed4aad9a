"""A pyspark DataFrame is mined in its own session, to the rules that the same table gives in a file."""

import sys

import polars as pl
import pytest

import actionmine
from actionmine.io import limits

pytestmark = pytest.mark.cluster

CUSTOMERS = "inputs/customers.csv"
CHURN = {"decision": "churn", "source": "yes", "target": "no", "flexible": "all"}


@pytest.fixture(scope="module")
def spark():

    from pyspark import SparkContext
    from pyspark.sql import SparkSession

    from mr_jobs.runners.spark_engine import end_jvm

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        settings = {"spark.ui.enabled": "false", "spark.sql.execution.arrow.maxRecordsPerBatch": "100"}
        session = SparkSession.builder.master("local[2]").config(map=settings).getOrCreate()
    yield session
    session.stop()
    end_jvm(SparkContext._gateway)


def cached_rdds(spark):
    return spark.sparkContext._jsc.getPersistentRDDs().size()


def test_a_table_is_mined_where_it_lies(spark, monkeypatch):
    frame = spark.read.csv(CUSTOMERS, header=True, inferSchema=True).repartition(3)
    for collecting in ("collect", "toPandas", "toLocalIterator"):
        monkeypatch.setattr(type(frame), collecting, None)
    expected = actionmine.mine(CUSTOMERS, **CHURN).to_polars()
    assert expected.height
    assert actionmine.mine(frame, **CHURN).to_polars().equals(expected)
    assert cached_rdds(spark) == 0
    assert frame.count() == 1500  # the session lives on


def test_fields_dots_and_conditions(spark):
    rows = [
        (number % 2, {"plan": "ab"[number % 3 > 0]}, number % 3 > 0)
        for number in range(limits.BLOCK_ROWS + 600)
    ]
    frame = spark.createDataFrame(rows, "`a.b` int, user struct<plan: string>, stays boolean").coalesce(1)
    local = pl.DataFrame(rows, ["a.b", "user", "stays"], orient="row")
    options = {"decision": "stays", "flexible": "user.plan", "where": {"a.b": 1}, "paper": True}
    expected = actionmine.lers(local, **options).to_polars()
    assert expected.height
    assert actionmine.lers(frame, **options).to_polars().equals(expected)
    with pytest.raises(actionmine.UserError, match="empty"):
        actionmine.lers(frame.limit(0), decision="stays")
    with pytest.raises(actionmine.UserError, match="stream"):
        actionmine.lers(spark.readStream.format("rate").load(), decision="value")
