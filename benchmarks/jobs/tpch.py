"""Six of TPC-H's queries, on the Parquet files in the folder that the first argument names.

Further arguments choose some of the queries.
"""

from __future__ import annotations

import sys

from pyspark.sql import SparkSession

REVENUE = "sum(l_extendedprice * (1 - l_discount))"
QUERIES = {
    1: f"""SELECT l_returnflag, l_linestatus, sum(l_quantity), sum(l_extendedprice), {REVENUE},
        sum(l_extendedprice * (1 - l_discount) * (1 + l_tax)), avg(l_quantity),
        avg(l_extendedprice), avg(l_discount), count(*)
        FROM lineitem WHERE l_shipdate <= DATE '1998-09-02' GROUP BY 1, 2 ORDER BY 1, 2""",
    3: f"""SELECT l_orderkey, {REVENUE} revenue, o_orderdate, o_shippriority
        FROM customer JOIN orders ON c_custkey = o_custkey JOIN lineitem ON l_orderkey = o_orderkey
        WHERE c_mktsegment = 'BUILDING' AND o_orderdate < DATE '1995-03-15'
        AND l_shipdate > DATE '1995-03-15' GROUP BY 1, 3, 4 ORDER BY 2 DESC, 3 LIMIT 10""",
    5: f"""SELECT n_name, {REVENUE}
        FROM customer JOIN orders ON c_custkey = o_custkey JOIN lineitem ON l_orderkey = o_orderkey
        JOIN supplier ON l_suppkey = s_suppkey AND c_nationkey = s_nationkey
        JOIN nation ON s_nationkey = n_nationkey JOIN region ON n_regionkey = r_regionkey
        WHERE r_name = 'ASIA' AND year(o_orderdate) = 1994 GROUP BY 1 ORDER BY 2 DESC""",
    9: f"""SELECT n_name, year(o_orderdate), {REVENUE} - sum(ps_supplycost * l_quantity)
        FROM part JOIN lineitem ON p_partkey = l_partkey JOIN supplier ON s_suppkey = l_suppkey
        JOIN partsupp ON ps_suppkey = l_suppkey AND ps_partkey = l_partkey
        JOIN orders ON o_orderkey = l_orderkey JOIN nation ON s_nationkey = n_nationkey
        WHERE p_name LIKE '%green%' GROUP BY 1, 2 ORDER BY 1, 2 DESC""",
    13: """SELECT orders, count(*) FROM (SELECT c_custkey, count(o_orderkey) orders
        FROM customer LEFT JOIN orders ON c_custkey = o_custkey
        AND o_comment NOT LIKE '%special%requests%' GROUP BY 1) GROUP BY 1 ORDER BY 2 DESC""",
    18: """SELECT c_name, o_orderkey, o_orderdate, o_totalprice, sum(l_quantity)
        FROM customer JOIN orders ON c_custkey = o_custkey JOIN lineitem ON o_orderkey = l_orderkey
        WHERE o_orderkey IN (SELECT l_orderkey FROM lineitem
        GROUP BY 1 HAVING sum(l_quantity) > 300)
        GROUP BY 1, 2, 3, 4 ORDER BY 4 DESC, 3 LIMIT 100""",
}

spark = SparkSession.builder.getOrCreate()
spark.sparkContext.setLogLevel("WARN")
for table in ("customer", "lineitem", "nation", "orders", "part", "partsupp", "region", "supplier"):
    spark.read.parquet(f"{sys.argv[1]}/{table}.parquet").createTempView(table)
for number in map(int, sys.argv[2:] or QUERIES):
    spark.sql(QUERIES[number]).collect()
spark.stop()
