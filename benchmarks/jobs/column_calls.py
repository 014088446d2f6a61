"""The CPU time of a loop of cheap calls into the JVM, in turn with and without following lines."""

from __future__ import annotations

import json
import math
import time

from pyspark.sql import SparkSession
from pyspark.sql import functions as F

from sparkflame.spark.script import follow_lines

spark = SparkSession.builder.getOrCreate()


def loop() -> float:
    start = time.thread_time()
    for number in range(100):
        column = F.col("id") + number
        column.alias(f"c{number}")
    return time.thread_time() - start


def followed() -> float:
    stop = follow_lines()
    try:
        return loop()
    finally:
        stop()


pairs = [(followed(), loop()) if turn % 2 else (loop(), followed())[::-1] for turn in range(50)][
    10:
]
added = sum(one - other for one, other in pairs) / len(pairs) / 200
print(json.dumps({"ratios": [math.log(one / other) for one, other in pairs], "added": added}))
spark.stop()
