"""One job three times, after a warm-up; the last time, `parse` takes twice as long."""

import time

from pyspark import SparkContext

import sparkflame


def parse(seconds):
    until = time.monotonic() + seconds
    while time.monotonic() < until:
        pass


def score(seconds):
    until = time.monotonic() + seconds
    while time.monotonic() < until:
        pass


def run(rows, slowdown):
    context.range(rows, numSlices=1).foreach(lambda _: (parse(0.05 * slowdown), score(0.08)))


# At the default rate, runs this short have too few samples to tell a doubling from noise.
with SparkContext() as context, sparkflame.profile(context, interval="10ms", budget="10%"):
    run(1, 1)
    for name, slowdown in (("first", 1), ("second", 1), ("slowed", 2)):
        with sparkflame.profile(context, output=name):
            run(50, slowdown)
