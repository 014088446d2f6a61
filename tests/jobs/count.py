"""The smallest job that runs Python workers. Given an argument, each task sleeps for a second."""

import json
import sys
import time

from pyspark import SparkContext

SECONDS = len(sys.argv) - 1


def nap(numbers):
    time.sleep(SECONDS)
    return numbers


with SparkContext() as context:
    print(json.dumps({"count": context.range(100, numSlices=2).mapPartitions(nap).count()}))
