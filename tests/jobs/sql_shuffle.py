"""SQL with a shuffle. It sets its own jars, never stops its session, and exits with code 3."""

import json
import sys
import time

from pyspark.sql import SparkSession

spark = SparkSession.builder.config("spark.jars", "").getOrCreate()
spark.sparkContext.setLogLevel("ERROR")
while spark.sparkContext._jsc.sc().getExecutorIds().size() < 2:
    time.sleep(0.1)

spark.sparkContext.setJobDescription("hash and group hunter2")
hashes = spark.range(2_000_000, numPartitions=4).selectExpr("sha2(string(id), 256) AS hash")
groups = hashes.groupBy(hashes.hash.substr(1, 3)).count().collect()

spark.sparkContext.setJobDescription("tiny tasks")
spark.range(300, numPartitions=300).write.format("noop").mode("append").save()

spark.sparkContext.setJobDescription("sleep")
sleep = "reflect('java.lang.Thread', 'sleep', id * 0 + 2000)"
spark.range(2, numPartitions=2).selectExpr(sleep).collect()

print(json.dumps({"groups": len(groups)}))
sys.exit(3)
