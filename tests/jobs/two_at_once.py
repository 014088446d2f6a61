"""Two JVM stages side by side, and then a Python UDF."""

from pyspark.sql import SparkSession, functions

spark = SparkSession.builder.getOrCreate()
spark.sparkContext._jvm.jobs.TwoAtOnce.run(spark.sparkContext._jsc)


def squares(number):
    return sum(each * each for each in range(number % 2000))


# The first query loads Spark SQL and starts the workers, which takes far longer than the UDF.
for description, rows in (("warm-up", 4), ("python", 80_000)):
    spark.sparkContext.setJobDescription(description)
    numbers = spark.range(rows, numPartitions=4)
    numbers.agg(functions.max(functions.udf(squares, "long")("id"))).collect()
