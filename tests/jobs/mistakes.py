"""Common mistakes, each with its cure, and jobs that only look like them.

The arguments name the functions to run; `cured:` before a name follows the advice. Each is stored
as a block under its argument. A comment marks the line that its finding should name. A mistake is
sized to cost twice the least time that a finding needs, so that a faster machine still gets it.
"""

import gzip
import json
import os
import re
import sqlite3
import sys
import time

import pyarrow as pa
import pyarrow.parquet as pq
from pyspark import TaskContext
from pyspark.sql import SparkSession, Window
from pyspark.sql import functions as F

import sparkflame

spark = SparkSession.builder.getOrCreate()
PAIRS = [(number, f"v{number}") for number in range(50)]


def discard(frame):
    frame.write.format("noop").mode("append").save()


def digests(rows, partitions=4):
    return spark.range(rows, numPartitions=partitions).withColumn("h", slow_hash("id"))


def slow_hash(column):
    return F.md5(F.repeat(F.col(column).cast("string"), 150))


def spin(seconds):
    until = time.thread_time() + seconds
    while time.thread_time() < until:
        pass


def small_files(cured):
    orders = spark.read.parquet("compact" if cured else "small")  # small_files
    orders.groupBy("k").agg(F.sum("v")).collect()


def prepare_small_files():
    table = pa.table({"k": list(range(20)), "v": [1.5] * 20})
    for folder, count, each in (("small", 2000, table), ("compact", 1, [table] * 2000)):
        os.makedirs(folder, exist_ok=True)
        for number in range(count):
            whole = pa.concat_tables(each) if folder == "compact" else each
            pq.write_table(whole, f"{folder}/part-{number}.parquet")


def small_output(cured):
    rows = spark.range(40_000, numPartitions=20).withColumn("day", F.col("id") % 25)
    rows = rows.repartition("day") if cured else rows
    rows.write.mode("overwrite").partitionBy("day").parquet("days")  # small_output


def recomputed(cured):
    base = digests(1_300_000).filter("h > '1'")  # recomputed
    base = base.cache() if cured else base
    base.count()
    base.groupBy(F.substring("h", 1, 1)).count().collect()
    base.agg(F.max("id"), F.min("h")).collect()
    base.unpersist()


def cached():
    recomputed(cured=True)


def long_digests():
    rows = spark.range(400_000, numPartitions=2)
    discard(rows.select(F.sha2(F.repeat(F.col("id").cast("string"), 300), 512).alias("digest")))


def many_to_many(cured):
    left, right = (
        spark.range(90_000, numPartitions=2).selectExpr("id % 30 k", f"id {name}") for name in "ab"
    )
    right = right.dropDuplicates(["k"]) if cured else right
    joined = left.join(right.hint("merge"), "k")  # many_to_many
    joined.groupBy((F.col("a") + F.col("b")) % 1000).agg(F.sum("a"), F.max("b")).collect()


def cross_join(cured):
    left, right = (spark.range(48_000, numPartitions=2).toDF(name) for name in "ab")
    near = F.abs(left.a - right.b) < 1
    joined = left.join(right, near & (left.a == right.b) if cured else near)  # cross_join
    joined.count()


def one_to_many():
    orders = spark.range(6_000_000, numPartitions=2).selectExpr("id % 50000 k", "id v")
    customers = spark.range(50_000, numPartitions=2).selectExpr("id k", "id * 2 w")
    orders.join(customers.hint("merge"), "k").agg(F.sum(F.col("v") + F.col("w"))).collect()


def coalesced(cured):
    rows = digests(5_000_000).filter("h < '001'")
    discard(rows.repartition(1) if cured else rows.coalesce(1))  # coalesced


def unpartitioned_window(cured):
    window = (Window.partitionBy(F.col("id") % 64) if cured else Window).orderBy("id")
    rows = spark.range(3_000_000, numPartitions=4)
    ranked = rows.withColumn("n", F.row_number().over(window))  # unpartitioned_window
    discard(ranked.select(slow_hash("n")))


def one_gzip(cured):
    lines = spark.read.text("lines" if cured else "lines.txt.gz")  # one_gzip
    discard(lines.select(slow_hash("value")))


def prepare_one_gzip():
    os.makedirs("lines", exist_ok=True)
    halves = {f"lines/{half}.txt.gz": (half, 2) for half in (0, 1)}
    for path, (first, step) in {"lines.txt.gz": (0, 1), **halves}.items():
        with gzip.open(path, "wt", compresslevel=1) as file:
            file.writelines(f"{number}\n" for number in range(10**6 + first, 55 * 10**5, step))


def small_last_stage():
    discard(digests(1_500_000).groupBy(F.substring("h", 1, 2)).count().repartition(1))


def tiny_tasks(cured):
    rows = spark.range(100_000, numPartitions=8 if cured else 1500)
    rows.agg(F.sum("id")).collect()  # tiny_tasks


def many_busy_tasks():
    discard(digests(2_500_000, partitions=200))


def retried(cured):
    def load(rows):
        spin(1.5)
        if not cured and TaskContext.get().attemptNumber() < 2:
            raise ConnectionError("the service is busy")
        yield sum(rows)

    spark.sparkContext.range(10, numSlices=2).mapPartitions(load).collect()  # retried


def enrich(value):
    return sum(step % 7 for step in range(value * 100_000))  # falling_behind


def stream(function):
    work = F.udf(function, "long")
    rows = spark.readStream.format("rate-micro-batch").option("rowsPerBatch", 10)
    rows = rows.option("numPartitions", 2).load().select(work("value"))
    writer = rows.writeStream.queryName("orders").format("noop").trigger(processingTime="1 second")
    query = writer.start()
    while (query.lastProgress or {"batchId": 0})["batchId"] < 7:
        query.awaitTermination(0.1)
    query.stop()


def falling_behind(cured):
    stream((lambda value: enrich(3)) if cured else enrich)


def keeping_up():
    falling_behind(cured=True)


def look_up(number):
    database = sqlite3.connect(":memory:")
    database.execute("create table pairs(k int primary key, v text)")  # per_row_set_up
    database.executemany("insert into pairs values(?, ?)", PAIRS[:5])
    return database.execute("select count(*) from pairs where k < ?", (number,)).fetchone()[0]


def per_row_set_up(cured):
    function = (lambda number: sum(k < number for k, _ in PAIRS[:5])) if cured else look_up
    discard(spark.range(140_000, numPartitions=2).select(F.udf(function, "long")("id")))


def matches(number):
    return bool(re.compile(f"^(user|acct)-{number}-[a-f0-9]+$").match("user-1-ab"))  # library_call


def library_call(cured):
    function = (lambda number: "user-1-ab".startswith(f"user-{number}-")) if cured else matches
    discard(spark.range(220_000, numPartitions=2).select(F.udf(function, "boolean")("id")))


def collected(cured):
    rows = spark.range(1_200_000, numPartitions=2).selectExpr("string(id)", "timestamp_seconds(id)")
    (rows.groupBy().count() if cured else rows).collect()  # collected


def column_loop(cured):
    rows = spark.range(10)
    columns = {f"c{number}": F.col("id") * number + 1 for number in range(330)}
    for name, column in () if cured else columns.items():
        rows = rows.withColumn(name, column)  # column_loop
    (rows.withColumns(columns) if cured else rows).select("c1").collect()


# Starts the workers and loads Spark's classes, so that no block pays for that.
spark.range(100, numPartitions=2).groupBy(F.udf(lambda x: x)("id")).count().collect()
for argument in sys.argv[1:]:
    name = argument.removeprefix("cured:")
    function = globals()[name]
    globals().get(f"prepare_{name}", lambda: None)()
    with sparkflame.profile(spark, output=f"blocks/{argument.replace(':', '-')}"):
        started = time.monotonic()
        function(*[name != argument][: function.__code__.co_argcount])
        print(json.dumps({argument: time.monotonic() - started}), flush=True)
spark.stop()
