"""Makes one mistake, loses an executor, and then does what files in its folder ask for."""

import os
import signal
import threading
import time
from pathlib import Path

from pyspark import TaskContext
from pyspark.sql import SparkSession
from pyspark.sql.functions import udf

spark = SparkSession.builder.getOrCreate()
while spark.sparkContext._jsc.sc().getExecutorIds().size() < 2:
    time.sleep(0.1)


def enrich(value):
    threading.Event().wait(0.5 + 0 * value)  # The mistake.
    return value


def kill_executor(rows):
    if TaskContext.get().attemptNumber() == 0:
        executor = Path(f"/proc/{os.getppid()}/stat").read_text().rpartition(")")[2].split()[1]
        os.kill(int(executor), signal.SIGKILL)
    return rows


def await_file(name):
    Path(f"wants-{name}").touch()
    deadline = time.monotonic() + 600
    while not Path(name).exists() and time.monotonic() < deadline:
        time.sleep(0.2)


spark.sparkContext.setJobDescription("enrich orders")
spark.range(32, numPartitions=2).select(udf(enrich, "long")("id")).collect()
spark.sparkContext.setJobDescription("lose an executor")
spark.sparkContext.parallelize([1], 1).mapPartitions(kill_executor).collect()
await_file("more")
spark.sparkContext.setJobDescription("one more")
spark.range(1, numPartitions=1).selectExpr(
    "java_method('java.lang.Thread', 'sleep', 3000L)"
).collect()
await_file("release")
spark.stop()
