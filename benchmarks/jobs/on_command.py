"""Runs the workload that each line of a pipe names, and prints how long it took."""

from __future__ import annotations

import json
import os
import sys
import time

import pandas as pd
from pyspark.sql import SparkSession, functions


def answer(started: float) -> None:
    print(json.dumps({"seconds": time.monotonic() - started}), flush=True)


def scan() -> None:
    if not os.path.exists(sys.argv[2]):
        rows = spark.range(16_000_000, numPartitions=16)
        rows.selectExpr("id % 997 k", "hash(id) v", "string(id % 90001) s").write.parquet(
            sys.argv[2]
        )
    table = spark.read.parquet(*[sys.argv[2]] * 3)
    table.groupBy("k").agg(functions.sum("v"), functions.max(functions.length("s"))).collect()


def join() -> None:
    left = spark.range(6_000_000, numPartitions=4).selectExpr("id % 1500000 k", "id v")
    right = spark.range(1_500_000, numPartitions=4).selectExpr("id k", "id w")
    left.join(right.hint("merge"), "k").selectExpr("sum(v + w)").collect()


def tiny(value: int) -> int:
    return value + 1


def many_calls(value: int) -> int:
    for _ in range(400):
        value = tiny(value)
    return value


def smoothed(values: pd.Series) -> pd.Series:
    return values.rolling(200, min_periods=1).median().rank()


def udf() -> None:
    function = functions.udf(many_calls, "long")
    spark.range(200_000, numPartitions=2).agg(functions.max(function("id"))).collect()


def pandas_udf() -> None:
    function = functions.pandas_udf(smoothed, "double")
    values = spark.range(8_000_000, numPartitions=2).selectExpr("double(hash(id)) v")
    values.agg(functions.max(function("v"))).collect()


def tiny_tasks(count: int = 10_000) -> None:
    spark.range(count, numPartitions=count)._jdf.javaRDD().count()


def warm_up() -> None:
    for workload in (scan, join, udf, pandas_udf, scan, join):
        workload()
    tiny_tasks(3000)


started = time.monotonic()
spark = SparkSession.builder.getOrCreate()
spark.sparkContext.setLogLevel("WARN")
spark.range(2, numPartitions=2)._jdf.javaRDD().count()
answer(started)
with open(sys.argv[1]) as commands:
    for name in commands:
        started = time.monotonic()
        globals()[name.strip()]()
        answer(started)
started = time.monotonic()
spark.stop()
answer(started)
