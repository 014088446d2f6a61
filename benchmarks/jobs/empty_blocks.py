"""Times entering and leaving a block, beside the smallest job that Spark can run."""

from __future__ import annotations

import json
import statistics
import time
from typing import Callable

from pyspark.sql import SparkSession

import sparkflame

spark = SparkSession.builder.getOrCreate()
while spark.sparkContext._jsc.sc().getExecutorIds().size() < 2:
    time.sleep(0.1)


def block() -> None:
    with sparkflame.profile(spark):
        pass


def small_job() -> None:
    spark.range(2, numPartitions=2).count()


def block_around_job() -> None:
    with sparkflame.profile(spark):
        small_job()


def seconds(action: Callable[[], None]) -> float:
    before = time.perf_counter()
    action()
    return time.perf_counter() - before


small_job()
print(json.dumps({"first block": seconds(block)}))
for action in (small_job, block, block_around_job):
    print(json.dumps({action.__name__: statistics.median(seconds(action) for _ in range(15))}))
