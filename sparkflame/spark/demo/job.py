"""The job that `sparkflame demo` profiles: a small report on a made-up web log."""

from pyspark.sql import DataFrame, SparkSession, functions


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
    requests(spark, 4_000_000).groupBy(section).agg(visitors).collect()

    spark.stop()


if __name__ == "__main__":
    main()
