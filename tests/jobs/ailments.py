"""Runs the named jobs in one session, and stores each one's profile under its name."""

import copy
import json
import logging
import os
import sys
import time

import pandas as pd
from pyspark.sql import SparkSession, functions
from pyspark.sql.functions import col, pandas_udf, udf

import sparkflame

spark = SparkSession.builder.getOrCreate()
context = spark.sparkContext
RULES = {f"rule {number}": list(range(20)) for number in range(8)}


def java(name):
    return getattr(context._jvm.jobs.Ailments, name)(context._jsc)


def spin(rounds):
    total = 0
    for number in range(rounds):
        total += number * number
    return total


def price_orders(rows):
    yield sum(spin(4000) for _ in rows)


def skewed(salted=False):
    key = "id" if salted else "if(id % 4 = 0, id, 0)"
    orders = spark.range(32_000, numPartitions=2).selectExpr(f"{key} AS customer")
    orders.repartition(8, "customer").rdd.mapPartitions(price_orders).sum()


def unskewed():
    skewed(salted=True)


def convert_legacy(rounds):
    return sum(number % 7 for number in range(rounds))


def other_code():
    def convert(index, rows):
        yield from price_orders(rows)
        if index == 0:
            yield convert_legacy(100_000_000)

    spark.range(8000, numPartitions=6).rdd.mapPartitionsWithIndex(convert).sum()


def slow_executor():
    java("slowExecutor")


def enrich(row, log):
    log.info("enriched row %s", row)  # the line that logs
    return spin(40)


def python_logging(level=logging.INFO):
    def task(rows):
        log = logging.Logger("orders", level)
        log.addHandler(logging.FileHandler(os.devnull))
        yield sum(enrich(row, log) for row in rows)

    context.range(400_000, numSlices=4).mapPartitions(task).sum()


def quiet_logging():
    python_logging(logging.WARNING)


def jvm_logging():
    java("logging")


def load_rules():
    return copy.deepcopy(RULES)


def score(row, rules_of):
    return len(rules_of()) + spin(250) + row


def hot_spot(rules_of=load_rules):
    context.range(90_000, numSlices=4).map(lambda row: score(row, rules_of)).sum()


def cached_rules():
    hot_spot(lambda: RULES)


def add_tax(price):
    return price + 1


def add_taxes(prices: pd.Series) -> pd.Series:
    return prices + 1


def row_udf(function=None):
    function = function or udf(add_tax, "long")
    spark.range(14_000_000, numPartitions=4).agg(functions.sum(function("id"))).collect()


def built_in():
    row_udf(lambda name: col(name) + 1)


def vector_udf():
    row_udf(pandas_udf(add_taxes, "long"))


def lock():
    java("lock")


def garbage():
    java("garbage")


def slow_listener():
    java("slowListener")


def spill():
    rows = spark.range(4_000_000, numPartitions=2).selectExpr("hash(id) k", "repeat(uuid(), 20) v")
    rows.sortWithinPartitions("k").write.format("noop").mode("overwrite").save()


def tally(rows):
    return sum(spin(3000) for _ in rows)


def driver_bound():
    rows = spark.range(1000).collect()
    # By the clock, since the finding needs 8 s however fast the machine is.
    until = time.monotonic() + 11
    while time.monotonic() < until:
        tally(rows)


def fresh_workers():
    def first_total(rows):
        import pandas

        yield pandas.Series(list(rows)).sum()

    context.range(2400, numSlices=24).mapPartitions(first_total).sum()


def label_of(number):
    total = 0
    for step in range(250):
        total += step * step
    return f"group {total + number % 50}"


def operators():
    """A join, an aggregate and a UDF, and then the same with a subquery."""
    facts = spark.range(5_000_000, numPartitions=4).selectExpr("id % 300000 k", "id v")
    names = spark.range(300_000, numPartitions=2).selectExpr("id k", "sha2(string(id), 256) h")
    joined = facts.join(names.hint("merge"), "k").where("v % 10 < 1")
    grouped = joined.groupBy(udf(label_of, "string")("k").alias("label"))
    grouped.agg(functions.sum(col("v") * 2), functions.max(functions.length("h"))).collect()


def subquery():
    spark.sql(
        "SELECT id FROM range(0, 3000000, 1, 2) WHERE xxhash64(sha2(string(id), 256)) ="
        " (SELECT max(xxhash64(sha2(string(id), 256))) FROM range(0, 3000000, 1, 2))"
    ).collect()


def healthy():
    rows = spark.range(3_000_000, numPartitions=4).selectExpr("id % 1000 k", "string(id) v")
    rows.groupBy("k").agg(functions.max(functions.crc32(functions.sha2("v", 256)))).collect()
    context.range(20_000, numSlices=4).mapPartitions(price_orders).sum()


# Starts the workers, so that no block pays for that.
spark.range(100, numPartitions=2).agg(functions.max(udf(add_tax, "long")("id"))).collect()
for name in sys.argv[1:]:
    with sparkflame.profile(spark, output=f"blocks/{name}"):
        started = time.monotonic()
        globals()[name]()
        print(json.dumps({name: time.monotonic() - started}), flush=True)
