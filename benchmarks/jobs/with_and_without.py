"""Five queries, each in turn with and without one of its expressions, which is named `target`."""

from __future__ import annotations

import sys
from typing import Callable

from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as F

spark = SparkSession.builder.getOrCreate()
spark.sparkContext.setLogLevel("WARN")
LINE = F.concat(F.lit("GET /shop/item?session=abcdef&user="), "id", F.lit(" HTTP/1.1 200"))
DOCUMENT = F.concat(F.lit('{"a":'), "id", F.lit(',"b":"xyz","c":[1,2,3,4,5,6,7,8]}'))


def rows(count: int, text: Column = LINE) -> DataFrame:
    return spark.range(count, numPartitions=1).select("id", text.alias("s"))


def regex(target: list[Column]) -> DataFrame:
    return rows(1_500_000).select(F.regexp_extract("s", r"^(\w+) (\S+)", 2), F.md5("s"), *target)


def json(target: list[Column]) -> DataFrame:
    return rows(700_000, DOCUMENT).select(F.get_json_object("s", "$.b"), F.sha1("s"), *target)


def aggregate(target: list[Column]) -> DataFrame:
    return rows(3_000_000).groupBy(F.col("id") % 100).agg(F.max(F.crc32(F.md5("s"))), *target)


def condition(target: list[Column]) -> DataFrame:
    frame = rows(1_500_000).select("id", "s", F.sha2("s", 512))
    return frame.filter(target[0]) if target else frame


def arithmetic(target: list[Column]) -> DataFrame:
    numbers = spark.range(20_000_000, numPartitions=1)
    return numbers.select(F.sin("id"), F.log1p("id"), *target)


QUERIES: list[tuple[Callable[[list[Column]], DataFrame], Column]] = [
    (regex, F.regexp_replace("s", r"user=\d+", "anonymous").alias("target")),
    (json, F.get_json_object(F.trim("s"), "$.c[7]").alias("target")),
    (
        aggregate,
        F.sum(F.levenshtein(F.substring("s", 30, 14), F.lit("user=12345"))).alias("target"),
    ),
    (condition, F.levenshtein("s", F.lit("target")) > 3),
    (arithmetic, F.pow(F.col("id") + 0.5, 1.37).alias("target")),
]

for turn in range(int(sys.argv[1]) + 1):
    for query, target in QUERIES:
        for side in ("with", "without")[:: 1 if turn % 2 else -1]:
            spark.sparkContext.setJobDescription(f"{query.__name__} {side} {turn}")
            query([target] if side == "with" else []).write.format("noop").mode("append").save()
spark.stop()
