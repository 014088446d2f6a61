"""Runs the function that each line of a pipe names, and prints its result or how long it took."""

from __future__ import annotations

import json
import os
import sys
import time

import pandas as pd
from pyspark.sql import SparkSession, functions
from worker_switch import WorkerSwitch

COMMANDS, TABLE = sys.argv[1:]
workers = WorkerSwitch(os.path.abspath("signals"))


def answer(seconds: float) -> None:
    print(json.dumps({"seconds": seconds}), flush=True)


def write_table() -> None:
    rows = spark.range(16_000_000, numPartitions=16)
    columns = rows.selectExpr("id % 997 k", "hash(id) v", "string(id % 90001) s")
    columns.write.parquet(TABLE, mode="ignore")


def scan(copies: str = "3") -> None:
    table = spark.read.schema("k long, v int, s string").parquet(*[TABLE] * int(copies))
    table.groupBy("k").agg(functions.sum("v"), functions.max(functions.length("s"))).collect()


def join(keys: str = "1500000") -> None:
    left = spark.range(4 * int(keys), numPartitions=4).selectExpr(f"id % {keys} k", "id v")
    right = spark.range(int(keys), numPartitions=4).selectExpr("id k", "id w")
    left.join(right.hint("merge"), "k").selectExpr("sum(v + w)").collect()


def tiny(value: int) -> int:
    return value + 1


def many_calls(value: int) -> int:
    for _ in range(400):
        value = tiny(value)
    return value


def smoothed(values: pd.Series) -> pd.Series:
    return values.rolling(200, min_periods=1).median().rank()


def udf(rows: str = "200000") -> None:
    function = functions.udf(workers.carried_by(many_calls), "long")
    spark.range(int(rows), numPartitions=2).agg(functions.max(function("id"))).collect()


def pandas_udf(rows: str = "8000000") -> None:
    function = functions.pandas_udf(workers.carried_by(smoothed), "double")
    values = spark.range(int(rows), numPartitions=2).selectExpr("double(hash(id)) v")
    values.agg(functions.max(function("v"))).collect()


def tiny_tasks(count: str = "10000") -> None:
    spark.range(int(count), numPartitions=int(count))._jdf.javaRDD().count()


def python_tasks() -> None:
    spark.sparkContext.parallelize(range(2), 2).count()


def turn(state: str) -> None:
    workers.is_on = state == "on"
    spark._jvm.overhead.Switch.turn(spark._jsc.sc(), workers.is_on)
    call = f"java_method('overhead.Switch', 'turnExecutor', {workers.is_on})"
    spark.range(1, numPartitions=1).selectExpr(call).collect()


def udf_profiler(kind: str = "") -> None:
    key = "spark.sql.pyspark.udf.profiler"
    if kind:
        spark.conf.set(key, kind)
    else:
        spark.conf.unset(key)


def executors_seconds(counter: str) -> float:
    rows = spark.range(1, numPartitions=1)
    return int(rows.selectExpr(f"java_method('overhead.Switch', '{counter}')").first()[0]) / 1e9


def hook_seconds() -> float:
    return executors_seconds("hookNanos")


def init_seconds() -> float:
    return spark._jvm.overhead.Switch.initNanos() / 1e9 + executors_seconds("initNanos")


started = time.monotonic()
spark = SparkSession.builder.getOrCreate()
spark.sparkContext.setLogLevel("WARN")
python_tasks()
answer(time.monotonic() - started)
with open(COMMANDS) as commands:
    for line in commands:
        name, *arguments = line.split()
        started = time.monotonic()
        result = globals()[name](*arguments)
        answer(time.monotonic() - started if result is None else result)
# A job ends right after its last task, which the profiler has not yet heard of.
python_tasks()
started = time.monotonic()
spark.stop()
answer(time.monotonic() - started)
