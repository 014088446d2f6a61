"""One task's first attempt lags, so that Spark starts a copy of it on the other executor."""

import json
import time

from pyspark import SparkContext, TaskContext

context = SparkContext()


def task(number):
    is_slow = number == 1 and TaskContext.get().attemptNumber() == 0
    time.sleep(60 if is_slow else 0.5)
    return number


context.setJobDescription("speculated")
print(json.dumps({"sum": context.parallelize(range(1, 7), 6).map(task).sum()}))
# The copy that lost takes a moment to be killed.
time.sleep(6)
