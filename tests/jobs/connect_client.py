"""Profiles a block on a Connect server, while another session works too."""

import json
import sys
import time

from pyspark.sql import SparkSession
from pyspark.sql.functions import udf

import sparkflame

spark = SparkSession.builder.remote(sys.argv[1]).getOrCreate()
other = SparkSession.builder.remote(sys.argv[1]).create()


def inside(value):
    until = time.thread_time() + 1
    while time.thread_time() < until:
        pass
    return value


def outside(value):
    time.sleep(0.5)
    return value


def work(session, function):
    session.range(2, numPartitions=2).select(udf(function, "long")("id")).collect()


try:
    spark.addTag("mine")
    with sparkflame.profile(spark) as recording:
        work(other, outside)
        work(spark, inside)
except sparkflame.SparkflameError as error:
    print(json.dumps({"error": str(error)}))
else:
    profile = recording.profile
    results = {
        "inside": profile.filter(focus="^inside ", metric="cpu").total,
        "cost_us": profile.coverage.counters["cost_us"],
        "outside": profile.filter(focus="^outside ").total,
    }
    print(json.dumps({**results, "gaps": profile.coverage.gaps(), "tags": list(spark.getTags())}))
finally:
    other.stop()
    spark.stop()
