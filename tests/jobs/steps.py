"""Runs one small job for each line of its input, and says when it is done."""

import json
import sys
import time

from pyspark import SparkContext

context = SparkContext()


def work(number):
    until = time.monotonic() + 1.5
    while time.monotonic() < until:
        sum(range(1000))
    return number


with open(sys.argv[1]) as commands:
    for name in map(str.strip, commands):
        context.setJobDescription(name)
        total = context.parallelize(range(1, 3), 2).map(work).sum()
        print(json.dumps({name: total}), flush=True)
sys.exit(4)
