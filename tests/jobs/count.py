"""The smallest job that runs a Python worker."""

import json

from pyspark import SparkContext

with SparkContext() as context:
    print(json.dumps({"count": context.range(100, numSlices=2).count()}))
