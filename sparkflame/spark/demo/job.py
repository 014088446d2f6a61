"""The job that `sparkflame demo` profiles: a small report on a made-up web log."""

import json
from urllib.parse import parse_qs, urlsplit

import pandas as pd
from pyspark.sql import DataFrame, SparkSession, functions
from pyspark.sql.pandas.functions import pandas_udf


def campaign_of(url: str) -> str:
    parts = urlsplit(url)
    return json.dumps({"section": parts.path.split("/")[2], **parse_qs(parts.query)})


def smoothed(millis: pd.Series) -> pd.Series:  # type: ignore[type-arg,unused-ignore]
    return millis.rolling(50, min_periods=1).apply(trimmed_mean, raw=True)


def trimmed_mean(values: list[float]) -> float:
    kept = sorted(values)[: max(1, len(values) * 9 // 10)]
    return sum(kept) / len(kept)


def requests(spark: SparkSession, count: int) -> DataFrame:
    return spark.range(count, numPartitions=4).selectExpr(
        "id % 50000 AS visitor",
        "concat('/shop/', id % 40, '/item-', id % 9973, '?ref=mail') AS url",
        "(id * 7919) % 1000 AS millis",
    )


def main() -> None:
    spark = SparkSession.builder.appName("sparkflame demo").getOrCreate()

    spark.sparkContext.setJobDescription("Visitors by section")
    section = functions.regexp_extract("url", r"^/\w+/(\d+)/.*\?ref=(\w+)$", 1)
    visitors = functions.countDistinct(functions.sha2(functions.col("visitor").cast("string"), 256))
    requests(spark, 2_000_000).groupBy(section).agg(visitors).collect()

    spark.sparkContext.setJobDescription("Requests by campaign")
    campaign = functions.udf(campaign_of, "string")
    requests(spark, 400_000).groupBy(campaign("url")).count().collect()

    spark.sparkContext.setJobDescription("Smoothed response time")
    smooth = pandas_udf(smoothed, "double")  # type: ignore[call-overload,unused-ignore]
    requests(spark, 400_000).agg(functions.max(smooth("millis"))).collect()

    spark.stop()


if __name__ == "__main__":
    main()
