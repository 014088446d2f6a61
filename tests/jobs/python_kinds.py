"""Every kind of Python function, each in a job of its own that is described by the kind's name."""

import glob
import json
import os
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
from pyspark.sql import SparkSession
from pyspark.sql.functions import lit, pandas_udf, udf, udtf

spark = SparkSession.builder.getOrCreate()
context = spark.sparkContext
SECONDS = 0.8


def burn(seconds=SECONDS):
    until = time.thread_time() + seconds
    while time.thread_time() < until:
        sum(range(200))


def run(name, frame):
    context.setJobDescription(name)
    frame.collect()


def rows(count=2):
    return spark.range(count, numPartitions=2)


def in_rdd(value):
    burn()
    return value


def in_plain(value):
    burn()
    return value


def in_arrow(value):
    burn()
    return value


def in_pandas(values: pd.Series) -> pd.Series:
    burn()
    return values


def in_pandas_iterator(batches: Iterator[pd.Series]) -> Iterator[pd.Series]:
    for batch in batches:
        burn()
        yield batch


def in_map_in_pandas(batches):
    for batch in batches:
        burn()
        yield batch


def in_map_in_arrow(batches):
    for batch in batches:
        burn()
        yield batch


def in_apply_in_pandas(group):
    burn()
    return group


class Table:
    def eval(self, value):
        burn()
        yield (value,)


run("rdd", context.range(2, numSlices=2).map(in_rdd))
run("plain", rows().select(udf(in_plain, "long", useArrow=False)("id")))
run("arrow", rows().select(udf(in_arrow, "long", useArrow=True)("id")))
run("pandas", rows().select(pandas_udf(in_pandas, "long")("id")))
run("pandas_iterator", rows().select(pandas_udf(in_pandas_iterator, "long")("id")))
run("map_in_pandas", rows().mapInPandas(in_map_in_pandas, "id long"))
run("map_in_arrow", rows().mapInArrow(in_map_in_arrow, "id long"))
run("apply_in_pandas", rows().groupBy("id").applyInPandas(in_apply_in_pandas, "id long"))
run("udtf", udtf(Table, returnType="id long")(lit(1)))


def upstream(value):
    burn(1)
    return value


def downstream(batches):
    for batch in batches:
        burn(2)
        yield batch


chained = rows().select(udf(upstream, "long", useArrow=False)("id").alias("id"))
run("chained", chained.mapInPandas(downstream, "id long"))

slow_input = rows().selectExpr("reflect('java.lang.Thread', 'sleep', id * 0 + 2000) AS id")
run("fed slowly", slow_input.select(udf(in_plain, "string", useArrow=False)("id")))


def short(value):
    burn(0.008)
    return value


run("short tasks", context.range(120, numSlices=120).map(short))


def in_thread():
    burn(1.5)


def starts_threads(value):
    with ThreadPoolExecutor(1) as pool:
        pool.submit(in_thread).result()
    return value


run("threads", context.range(2, numSlices=2).map(starts_threads))


def naps(value):
    time.sleep(1.5)
    burn(0.5)
    return os.environ.get("OWN_DAEMON")


context.setJobDescription("naps")
daemons = context.range(2, numSlices=2).map(naps).collect()


def after_collect():
    burn(1)


after_collect()
leaks = [key for key in os.environ if "SPARKFLAME" in key]
leaks += [
    entry
    for entry in [*sys.path, *sys.path_importer_cache, os.environ["PYTHONPATH"]]
    if "sparkflame.jar" in entry
]
scratch = glob.glob(os.environ["SPARK_LOCAL_DIRS"] + "/**/sparkflame-*", recursive=True)
print(json.dumps({"channels": [oct(os.stat(folder).st_mode & 0o777) for folder in scratch]}))
print(json.dumps({"daemons": daemons, "leaks": leaks}))
# The script reports a few times a second, and the profile is written within `stop`.
time.sleep(1)
spark.stop()
