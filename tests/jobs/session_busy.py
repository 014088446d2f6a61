"""Attaches while executors are busy, join and leave."""

import json
import threading
import time
import warnings

from pyspark import SparkContext

import sparkflame

warnings.simplefilter("ignore")
context = SparkContext()
scala = context._jsc.sc()


def executors():
    return sorted(filter(None, scala.getExecutorIds().mkString(",").split(",")))


def await_true(condition):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.2)


def nap(seconds):
    time.sleep(seconds)
    return seconds


def running_tasks():
    tracker = context.statusTracker()
    return sum(tracker.getStageInfo(stage).numActiveTasks for stage in tracker.getActiveStageIds())


def sampling(executor):
    dump = scala.getExecutorThreadDump(executor)
    return dump.isDefined() and any("sparkflame" in each.threadName() for each in dump.get())


def occupy(seconds):
    results = []
    rdd = context.parallelize([seconds] * 2, 2).map(nap)
    thread = threading.Thread(target=lambda: results.extend(rdd.collect()))
    thread.start()
    await_true(lambda: running_tasks() == 2)
    return thread, results


await_true(lambda: len(executors()) == 2)

with sparkflame.profile(context) as replaced:
    context.parallelize([1, 1], 2).map(nap).collect()
    context._jsc.sc().killAndReplaceExecutor("0")
    await_true(lambda: "2" in executors() and sampling("2"))
    context.parallelize([1] * 4, 4).map(nap).collect()
rows = replaced.profile.filter(focus="^nap ").to_pandas()
print(
    json.dumps({"replaced": replaced.profile.coverage.gaps(), "napped": sorted(set(rows.executor))})
)

with sparkflame.profile(context) as crowded:
    job, results = occupy(30)
stopped_while_busy = job.is_alive()
await_true(lambda: not any(map(sampling, executors())))
stopped_alone = job.is_alive()
job.join()
print(json.dumps({"crowded": crowded.profile.coverage.gaps(), "results": results}))
print(json.dumps({"bounded": stopped_while_busy, "stopped_alone": stopped_alone}))
context.stop()
