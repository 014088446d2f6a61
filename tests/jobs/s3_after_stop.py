"""Writes to S3 in two sessions. The second needs credentials that must be fetched again."""

import json
import time

from pyspark.sql import SparkSession

for number in range(2):
    spark = SparkSession.builder.getOrCreate()
    spark.sparkContext.parallelize(["a", "b"], 1).saveAsTextFile(f"s3a://data/{number}")
    print(json.dumps({number: spark.sparkContext.textFile(f"s3a://data/{number}").count()}))
    spark.stop()
    time.sleep(3)
