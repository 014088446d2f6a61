"""The job that `sparkflame demo` profiles: a report on a made-up web log, with two mistakes."""

import json
import sys

from pyspark.sql import DataFrame, SparkSession, functions

IS_FIXED = "--fixed" in sys.argv
RATES = json.dumps({f"C{number}": 1 + number / 100 for number in range(150)})
PARSED_RATES = json.loads(RATES)


def price(cents: int, currency: str) -> float:
    rates = PARSED_RATES if IS_FIXED else json.loads(RATES)  # Mistake: parsed for every row.
    return float(cents * rates[currency] / 100)


def requests(spark: SparkSession, count: int) -> DataFrame:
    return spark.range(count, numPartitions=4).selectExpr(
        "concat('/shop/', id % 40, '/item-', id % 9973, '?session=', md5(string(id))) AS url",
        "id % 9000 AS cents",
        "concat('C', id % 150) AS currency",
    )


def main() -> None:
    spark = SparkSession.builder.appName("sparkflame demo").getOrCreate()

    spark.sparkContext.setJobDescription("Requests by campaign")
    pattern = r"ref=(\w+)" if IS_FIXED else r".*ref=(\w+)"
    campaign = functions.regexp_extract("url", pattern, 1)  # Mistake: the pattern backtracks.
    requests(spark, 2_000_000).groupBy(campaign.alias("campaign")).count().collect()

    spark.sparkContext.setJobDescription("Revenue")
    in_euros = functions.udf(price, "double")
    requests(spark, 380_000).agg(functions.sum(in_euros("cents", "currency"))).collect()

    spark.stop()


if __name__ == "__main__":
    main()
