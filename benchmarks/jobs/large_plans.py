"""One query of 2,000 columns, or 10,000 small queries. Prints the memory that the driver keeps."""

from __future__ import annotations

import gc
import json
import resource
import sys
import time

from pyspark.sql import SparkSession
from pyspark.sql import functions as F

spark = SparkSession.builder.getOrCreate()
spark.sparkContext.setLogLevel("WARN")


def memory_mib() -> list[int]:
    """The JVM's live heap, and Python's peak."""
    gc.collect()
    runtime = spark.sparkContext._jvm.Runtime.getRuntime()  # type: ignore[union-attr]
    for _ in range(3):
        runtime.gc()
        time.sleep(1)
    python = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return [(runtime.totalMemory() - runtime.freeMemory()) >> 20, python >> 10]


memory = []
start = time.time()
if sys.argv[1] == "wide":
    columns = [F.hash(F.col("id") + number).alias(f"c{number}") for number in range(1999)]
    slow = F.regexp_extract(F.repeat(F.col("id").cast("string"), 12), "(.*)x", 1).alias("target")
    wide = spark.range(400_000, numPartitions=2).select(*columns, slow)
    memory.append(memory_mib())
    wide.write.format("noop").mode("append").save()
    memory.append(memory_mib())
else:
    for number in range(1, 10_001):
        spark.range(100, numPartitions=1).select((F.col("id") * number).alias("x")).collect()
        if number % 5000 == 0:
            memory.append(memory_mib())
print(json.dumps({"memory": memory, "seconds": time.time() - start}))
spark.stop()
