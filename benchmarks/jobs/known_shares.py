"""Many short jobs whose two halves time themselves, in Python and in the JVM."""

from __future__ import annotations

import json
import random
import sys
import time

from pyspark import TaskContext
from pyspark.sql import SparkSession

JOBS, SECONDS = int(sys.argv[1]), 1.5


def first(steps: int) -> None:
    for _ in range(steps):
        pass


def second(steps: int) -> None:
    for _ in range(steps):
        pass


def in_python(seed: int) -> tuple[int, float, float]:
    dice, times = random.Random(seed), [0.0, 0.0]
    while sum(times) < SECONDS:
        for index, half in enumerate((first, second)):
            steps = dice.randrange(50_000 * (index + 1))
            start = time.perf_counter()
            half(steps)
            times[index] += time.perf_counter() - start
    return TaskContext.get().taskAttemptId(), *times


spark = SparkSession.builder.getOrCreate()
context = spark.sparkContext
context.setLogLevel("WARN")
print(json.dumps({"Python": context.range(JOBS, numSlices=JOBS).map(in_python).collect()}))
call = f"java_method('shares.Halves', 'run', id, {SECONDS}D)"
rows = spark.range(JOBS, numPartitions=JOBS).selectExpr(call).collect()
print(json.dumps({"JVM": [json.loads(row[0]) for row in rows]}))
spark.stop()
