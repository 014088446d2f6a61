"""Attaches while a Python daemon is at work."""

import json
import threading
import time
from pathlib import Path

from pyspark.sql import SparkSession

import sparkflame

context = SparkSession.builder.getOrCreate().sparkContext


def wait_for_release(_):
    Path("started").touch()
    while not Path("released").exists():
        time.sleep(0.05)
    return "survived"


results = []
job = threading.Thread(
    target=lambda: results.extend(context.parallelize([1], 1).map(wait_for_release).collect())
)
job.start()
while not Path("started").exists():
    time.sleep(0.05)
with sparkflame.profile(context) as recording:
    context.parallelize([1.5], 1).map(time.sleep).collect()
Path("released").touch()
job.join()
print(json.dumps({"results": results, "gaps": recording.profile.coverage.gaps()}))
