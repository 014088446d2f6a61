"""Secrets in every kind of text, a barrier task, a long silence, and a streaming query."""

import json
import time

from pyspark.sql import SparkSession

spark = SparkSession.builder.appName("nightly --token LEAK0").getOrCreate()
context = spark.sparkContext

spark.range(100).selectExpr("string(id) password", "string(id) token").write.parquet("accounts")
spark.read.parquet("accounts").createTempView("accounts")
spark.sql("SELECT * FROM accounts WHERE password = 'LEAK1'").collect()
spark.sql("SELECT * FROM accounts WHERE token IN ('LEAK2', 'a) AND (LEAK3')").collect()
context.addJobTag("password=LEAK4")
context.setJobDescription("password: LEAK5\njdbc:postgresql://bob:LEAK6@db/x")
spark.range(200_000, numPartitions=1).selectExpr("sum(id)", "'LEAK7' AS secret").collect()
context.clearJobTags()


def nap(seconds):
    time.sleep(seconds)
    return [seconds]


context.setJobDescription("barrier")
context.parallelize([1], 1).barrier().mapPartitions(lambda _: nap(1)).collect()
context.setJobDescription("after the barrier")
context.parallelize([1, 7], 2).map(nap).collect()
context.setJobDescription(None)


def write_batch(batch, _):
    inner = batch.selectExpr("explode(array_repeat(digest, 8)) AS text")
    inner.selectExpr("sha2(text, 256)").write.format("noop").mode("append").save()


spark.range(400_000, numPartitions=2).write.parquet("numbers")
numbers = spark.readStream.schema("id long").parquet("numbers")
outer = numbers.where("md5(repeat(string(id), 300)) != ''").selectExpr("string(id) AS digest")
query = outer.writeStream.foreachBatch(write_batch).trigger(availableNow=True).start()
query.awaitTermination()
print(json.dumps({"streamed": sum(each["numInputRows"] for each in query.recentProgress)}))
spark.stop()
