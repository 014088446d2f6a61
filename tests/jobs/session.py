"""Uses the session helper on a session with no sparkflame setting, and then with the plugin."""

import gc
import json
import os
import sys
import threading
import time
import warnings

from pyspark.sql import SparkSession
from pyspark.sql.functions import udf

import sparkflame

HDFS = sys.argv[1]
spark = SparkSession.builder.getOrCreate()


def tell(**results):
    print(json.dumps(results))


def burn(seconds):
    until = time.thread_time() + seconds
    while time.thread_time() < until:
        pass


def early(value):
    burn(0.5)
    return value


def inside(value):
    burn(1)
    return value


def inner(value):
    burn(0.5)
    return value


def work(description, function):
    spark.sparkContext.setJobDescription(description)
    spark.range(4, numPartitions=4).select(function("id")).collect()


def jvm_threads():
    jvm = spark.sparkContext._jvm
    return sorted(thread.getName() for thread in jvm.Thread.getAllStackTraces().keySet())


def executor_threads():
    context = spark.sparkContext._jsc.sc()
    executors = context.getExecutorIds().mkString(",").split(",")
    dumps = [context.getExecutorThreadDump(executor).get() for executor in executors]
    return [thread.threadName() for dump in dumps for thread in dump]


def ours():
    names = jvm_threads() + executor_threads() + [each.name for each in threading.enumerate()]
    return [name for name in names if "sparkflame" in name]


def thread_counts():
    """Spark's pool for deleting broadcasts grows to 100 after a collection, and then shrinks."""
    in_jvms = [
        sum(not name.startswith("block-manager-storage-async") for name in names)
        for names in (jvm_threads(), executor_threads())
    ]
    return [*in_jvms, len(os.listdir("/proc/self/task"))]


def eventually(condition):
    deadline = time.monotonic() + 30
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.2)
    return bool(condition())


def blocks(mode):
    early_udf, inside_udf, inner_udf = (udf(each, "long") for each in (early, inside, inner))
    work(f"{mode} before", early_udf)
    spark.sparkContext.setJobGroup("mine", "my own group")
    with sparkflame.profile(spark, output=f"{mode}/outer"):
        in_block = spark.sparkContext.getLocalProperty("spark.jobGroup.id")
        spark.sparkContext.setJobDescription(f"{mode} block")
        spark.range(1_500_000, numPartitions=4).selectExpr("max(sha2(string(id), 256))").collect()
        work(f"{mode} block", inside_udf)
        with sparkflame.profile(spark, output=f"{mode}/inner"):
            work(f"{mode} nested", inner_udf)
        burn(0.5)
    work(f"{mode} after", early_udf)
    tell(**{f"{mode} group": [in_block, spark.sparkContext.getLocalProperty("spark.jobGroup.id")]})


eventually(lambda: spark.sparkContext._jsc.sc().getExecutorIds().size() == 2)
blocks("attach")

own = KeyError("the block's own")
try:
    with sparkflame.profile(spark, output=f"{HDFS}/blocks") as recording:
        spark.sparkContext.setJobDescription("tiny tasks")
        spark.range(600, numPartitions=600).write.format("noop").mode("append").save()
        raise own
except KeyError as error:
    tell(exception=error is own, tiny_total=recording.profile.total, on_hdfs=recording.folder)
tell(as_spark=recording.profile.to_spark(spark).groupBy().sum("wall").first()[0])
tell(left_by_a_query=ours())

before = thread_counts()
for _ in range(50):
    with sparkflame.profile(spark):
        pass
after = thread_counts()
tell(grown=[now - then for now, then in zip(after, before)], left=ours())
worker = spark.sparkContext.parallelize([1], 1).map(
    lambda _: [name for name in sys.modules if name.startswith("_sparkflame")]
)
tell(in_workers=worker.collect())

forgotten = sparkflame.profile(spark).start()
was_running = bool(ours())
del forgotten
gc.collect()
tell(forgotten=[was_running, eventually(lambda: not ours())])

with warnings.catch_warnings(record=True) as caught:
    warnings.simplefilter("always")
    sparkflame.configure(SparkSession.builder)
    tell(configure_warning=str(caught[0].message))

spark.stop()
builder = sparkflame.configure(SparkSession.builder, output="plugin/whole", window="1h")
spark = builder.config("spark.plugins", "jobs.OwnPlugin").getOrCreate()
tell(plugins=spark.sparkContext.getConf().get("spark.plugins"))
eventually(lambda: spark.sparkContext._jsc.sc().getExecutorIds().size() == 2)
blocks("plugin")
spark.stop()
