"""Two JVM stages side by side, and then a Python UDF."""

from pyspark.sql import SparkSession, functions

spark = SparkSession.builder.getOrCreate()
spark.sparkContext._jvm.jobs.TwoAtOnce.run(spark.sparkContext._jsc)


def squares(number):
    return sum(each * each for each in range(number % 2000))


spark.sparkContext.setJobDescription("python")
numbers = spark.range(80_000, numPartitions=4)
numbers.agg(functions.max(functions.udf(squares, "long")("id"))).collect()
