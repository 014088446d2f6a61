"""A call-heavy UDF that measures, from inside, what the sampler takes from its worker."""

from __future__ import annotations

import gc
import json
import time

from pyspark.sql import SparkSession
from pyspark.sql.functions import udf

SECONDS = 20


def tiny(value: int) -> int:
    return value + 1


def call_heavy(_: int) -> str:
    """Times every small batch of calls, and notes in which ones the sampler did something.

    What those took beyond their neighbours is the cost to this thread, the kernel's part included.
    """
    sampler = next(each for each in gc.get_objects() if type(each).__name__ == "_Worker")
    gc.disable()
    process, thread = time.process_time(), time.thread_time()
    excess, quiet, before = 0.0, 0.0, time.thread_time()
    marks = (sampler.signal_cost, sampler.watcher.cost)
    while before - thread < SECONDS:
        for step in range(1000):
            tiny(step)
        now, new_marks = time.thread_time(), (sampler.signal_cost, sampler.watcher.cost)
        if new_marks == marks:
            quiet = now - before
        else:
            excess += now - before - quiet
        before, marks = now, new_marks
    whole = time.process_time() - process
    watcher = whole - (time.thread_time() - thread)
    return json.dumps({"the job's thread": excess / whole, "the watching thread": watcher / whole})


spark = SparkSession.builder.getOrCreate()
heavy = udf(call_heavy, "string", useArrow=False)
print(spark.range(1, numPartitions=1).select(heavy("id")).collect()[0][0])
