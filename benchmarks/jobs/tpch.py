"""TPC-H's queries, on the Parquet files in the folder that the first argument names.

Further arguments choose the queries; six run by default.
"""

from __future__ import annotations

import sys

from pyspark.sql import SparkSession
from tpch_queries import QUERIES

spark = SparkSession.builder.getOrCreate()
spark.sparkContext.setLogLevel("WARN")
for table in ("customer", "lineitem", "nation", "orders", "part", "partsupp", "region", "supplier"):
    spark.read.parquet(f"{sys.argv[1]}/{table}.parquet").createTempView(table)
for number in map(int, sys.argv[2:] or (1, 3, 5, 9, 13, 18)):
    spark.sql(QUERIES[number]).collect()
spark.stop()
