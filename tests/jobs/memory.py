"""Ways to use and to run out of memory. Each line that is at fault ends with its case's name."""

import json
import os
import subprocess
import sys
import time

import numpy as np
from pyspark.sql import SparkSession
from pyspark.sql import functions as F

MB = 1 << 20

KILLER = """
import os, sys, time
pid = int(sys.argv[1])
while int(open(f"/proc/{pid}/statm").read().split()[1]) * os.sysconf("SC_PAGESIZE") < 600 << 20:
    time.sleep(0.01)
os.kill(pid, 9)
"""


def takes_time(seconds):
    end = time.thread_time() + seconds
    while time.thread_time() < end:
        sum(number * number for number in range(2000))  # interpreter


def sorts(seconds):
    numbers = np.random.default_rng(0).random(300_000)
    end = time.thread_time() + seconds
    while time.thread_time() < end:
        np.sort(numbers)  # native


def takes_memory():
    return np.ones(400 * MB // 8).sum()  # spike


def spike(_):
    takes_time(1)
    takes_memory()
    sorts(1)
    with open("/proc/self/status") as status:
        return int(status.read().split("VmHWM:")[1].split()[0]) << 10


def leak(_):
    kept = sys.__dict__.setdefault("kept_by_the_test", [])
    scratch = np.ones(100 * MB // 8)
    kept.append(b"x" * (30 * MB))  # leak
    takes_time(0.1)
    return len(scratch)


def refused(_):
    blocks = []
    for _ in range(50):
        takes_time(0.03)
        blocks.append(np.ones(40 * MB // 8))  # refused


def killed(_):
    subprocess.Popen([sys.executable, "-c", KILLER, str(os.getpid())])
    rows = []
    for _ in range(100):
        takes_time(0.03)
        rows.extend([str(number) * 200 for number in range(15_000)])  # killed


def crashed(_):
    model = b"x" * (300 * MB)
    takes_time(4)
    os.kill(os.getpid(), 11)
    return len(model)


def container(_):
    blocks = []
    for _ in range(150):
        takes_time(0.2)
        blocks.append(np.ones((40 if len(blocks) < 40 else 0) * MB // 8))  # container


def heap():
    wide = F.repeat(F.sha1(F.hex("id")), 2000)
    return spark.range(40_000, numPartitions=1).agg(F.size(F.collect_list(wide))).collect()  # heap


def in_tasks(function, tasks=1):
    return lambda: spark.sparkContext.parallelize(range(tasks), tasks).map(function).collect()


CASES = {
    "spike": in_tasks(spike),
    "leak": in_tasks(leak, 8),
    "crashed": in_tasks(crashed),
    "refused": in_tasks(refused),
    "killed": in_tasks(killed),
    "container": in_tasks(container),
    "heap": heap,
}

spark = SparkSession.builder.config("spark.task.maxFailures", 1).getOrCreate()
for name in sys.argv[1:]:
    spark.sparkContext.setJobDescription(name)
    try:
        print(json.dumps({name: CASES[name]()}))
    except Exception as error:
        print(json.dumps({name: str(error)[:300]}))
script = b"x" * (200 * MB)  # script
takes_time(0.1)
spark.stop()
