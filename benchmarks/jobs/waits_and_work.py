"""Tasks that only run or only wait, in the JVM and in Python. Takes the number of task threads."""

from __future__ import annotations

import sys
import time

from pyspark.sql import SparkSession

THREADS = int(sys.argv[1])
SECONDS = 8


def run(_: int) -> None:
    end = time.monotonic() + SECONDS
    while time.monotonic() < end:
        pass


def wait(_: int) -> None:
    for _ in range(SECONDS * 20):
        time.sleep(0.05)


spark = SparkSession.builder.getOrCreate()
context = spark.sparkContext
context.parallelize(range(THREADS), THREADS).count()
for name, rows, column in (
    ("JVM, running", 8_000_000, "sha2(repeat(string(id), 40), 512)"),
    ("JVM, waiting", THREADS * SECONDS * 20, "java_method('java.lang.Thread', 'sleep', 50L)"),
):
    context.setJobDescription(name)
    values = spark.range(rows, numPartitions=THREADS).selectExpr(column)
    values.write.format("noop").mode("append").save()
for name, function in (("Python, running", run), ("Python, waiting", wait)):
    context.setJobDescription(name)
    context.parallelize(range(THREADS), THREADS).foreach(function)
spark.stop()
