"""Works for a few windows, says so, and then idles until the test has finished with its UI."""

import time
from pathlib import Path

from pyspark.sql import SparkSession
from pyspark.sql.functions import udf

spark = SparkSession.builder.getOrCreate()
while spark.sparkContext._jsc.sc().getExecutorIds().size() < 2:
    time.sleep(0.1)


def slow_lookup(value):
    time.sleep(1.5)
    return value


spark.sparkContext.setJobDescription("</script><b>\"bold\" 'query'")
spark.range(4, numPartitions=4).select(udf(slow_lookup, "long")("id")).collect()
spark.range(2_000_000, numPartitions=2).selectExpr("max(sha2(string(id), 256))").collect()
# Long enough for the last window to be sealed, so that figures no longer move.
time.sleep(6)
Path("idle").touch()
deadline = time.monotonic() + 600
while not Path("release").exists() and time.monotonic() < deadline:
    time.sleep(0.2)
