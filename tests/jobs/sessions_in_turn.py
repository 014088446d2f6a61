"""Three contexts in one JVM, and the profiler's threads that are left after them."""

import json
import time

from pyspark import SparkContext


def work(number):
    until = time.monotonic() + 1.5
    while time.monotonic() < until:
        sum(range(1000))
    return number


sums = []
for _ in range(3):
    with SparkContext() as context:
        sums.append(context.parallelize([1, 2], 2).map(work).sum())
time.sleep(1)
threads = SparkContext._jvm.Thread.getAllStackTraces().keySet().toArray()
names = [thread.getName() for thread in threads]
print(json.dumps({"sums": sums, "threads": [name for name in names if "sparkflame" in name]}))
