"""A small job with a shuffle and a UDF. With a file's name, it fails unless that file exists."""

import json
import os
import sys

from pyspark.sql import SparkSession, functions

spark = SparkSession.builder.getOrCreate()


def squares(number):
    return sum(each * each for each in range(number % 2000))


spark.sql("SET fs.s3a.secret.key=hunter2").collect()
spark.sparkContext.setJobDescription("load with password=hunter2 for card 4111-1111")
numbers = spark.range(100_000, numPartitions=4).where("string(id) != 'card 4111-1111'")
values = numbers.select((functions.udf(squares, "long")("id") % 7).alias("rest"))
print(json.dumps({"groups": values.groupBy("rest").count().count()}))
if sys.argv[1:] and not os.path.exists(sys.argv[1]):
    open(sys.argv[1], "w").close()
    sys.exit(1)
