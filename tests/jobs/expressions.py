"""Queries that each have one expensive expression. A comment marks the line that has it.

The arguments name the queries to run. With `block`, they run in a block that is saved there.
"""

import contextlib
import io
import json
import re
import sys
import time

from pyspark import InheritableThread
from pyspark.sql import SparkSession, Window
from pyspark.sql import functions as F

CHOSEN = sys.argv[1:]
SLOW = r"(.*)ref=(\w+)"

spark = SparkSession.builder.getOrCreate()
spark.conf.set("spark.sql.autoBroadcastJoinThreshold", "1m")
if "block" in CHOSEN:
    import sparkflame

    block = sparkflame.profile(spark, output="sparkflame-profiles").start()


def requests(rows):
    text = F.concat(F.lit("GET /shop/item/view?session=abcdef&user="), "id", F.lit(" HTTP/1.1 200"))
    return spark.range(rows, numPartitions=2).select("id", text.alias("s"))


def run(name, frame):
    if name in CHOSEN:
        spark.sparkContext.setJobDescription(name)
        frame.write.format("noop").mode("append").save()  # action


def columns(rows):
    return requests(rows).select(
        F.reverse("s").alias("back"),
        F.regexp_extract("s", r"^(\w+)", 1).alias("verb"),
        F.regexp_extract("s", SLOW, 2).alias("bad"),  # columns
        F.regexp_extract("s", r"user=(\d+)", 1).alias("user"),
    )


run("columns", columns(90_000))

requests(90_000).createOrReplaceTempView("requests")
run(
    "sql",
    spark.sql(
        r"""SELECT regexp_extract(s, '^(\\w+)', 1) AS verb,
                   regexp_extract(s, '(.*)ref=(\\w+)', 2) AS costly, -- # sql
                   regexp_extract(s, 'user=(\\d+)', 1) AS user
            FROM requests"""
    ),
)

kept = requests(25_000).filter(F.col("id") % 7 != 0)
kept = kept.filter(F.regexp_extract("s", SLOW, 1) == "")  # filter
run("filter", kept.select(F.reverse("s")))

totals = requests(20_000).groupBy((F.col("id") % 3).alias("part"))
totals = totals.agg(
    F.sum("id").alias("ids"),
    F.sum(F.length(F.regexp_extract("s", SLOW, 2))).alias("letters"),  # aggregate
)
run("aggregate", totals)

few = spark.range(4).select(F.col("id").alias("key"), F.col("id").cast("string").alias("tail"))
many = requests(20_000)
matches = F.regexp_extract(F.concat("s", "tail"), SLOW, 1) == ""  # condition
run("condition", many.join(few, (many.id % 4 == few.key) & matches))

key = F.length(F.regexp_extract("s", SLOW, 1)).cast("long")  # key
run("key", many.join(few, key == few.key))

order = F.regexp_extract("s", SLOW, 1)  # sort
run("sort", requests(6_000).sortWithinPartitions(order))

pieces = F.explode(F.split(F.regexp_replace("s", SLOW, ""), "&"))  # generator
run("generator", requests(15_000).select(pieces.alias("piece")))

recent = Window.partitionBy(F.col("id") % 2).orderBy("id")
windows = requests(30_000).select(
    F.row_number().over(recent).alias("place"),
    F.max("s").over(recent.rowsBetween(-300, 0)).alias("moving"),  # window
)
run("window", windows)

document = F.concat(F.lit('{"a":'), "id", F.lit(',"b":"xyz","c":[1,2,3,4,5,6,7,8]}'))
documents = spark.range(60_000, numPartitions=2).select(document.alias("s"))
parsed = documents.select(
    F.reverse("s").alias("back"),
    F.from_json("s", "a long, b string, c array<int>").alias("parsed"),  # json
)
run("json", parsed)

wide = requests(20_000).select(
    *[(F.col("id") + number).alias(f"plus{number}") for number in range(120)],
    # Spark splits code of a certain length into methods, so there are several lengths here.
    *[F.concat_ws("", *[F.abs("id")] * count).alias(f"long{count}") for count in range(1, 9)],
    F.regexp_extract("s", SLOW, 2).alias("among_many"),  # wide
)
run("wide", wide)

found = F.regexp_extract("s", SLOW, 2)  # shared
run("shared", requests(20_000).select(F.reverse(found).alias("up"), F.trim(found).alias("down")))

lengths = requests(300_000).agg(
    F.count("s").alias("rows"),
    F.percentile_approx(F.col("id") * 7 % 1001, 0.5, 100_000).alias("middle"),  # imperative
)
run("imperative", lengths)

secret = F.regexp_extract(F.concat("s", F.lit("hunter2")), SLOW, 1).alias("password")
run("secret", requests(15_000).select(secret))

pairs = [each for number in range(13) for each in (F.lit(f"key{number}"), F.col("s"))]
options = F.create_map(*pairs, F.lit("password"), F.lit("hunter2"))
run("late secret", requests(300_000).select(options.alias("options")))
hits = F.sum(F.when(F.col("password") == "hunter2", 1).otherwise(0))
logins = requests(30_000).withColumnRenamed("s", "password").groupBy("id")
run("named secret", logins.agg(F.sha1(F.repeat(hits.cast("string"), 5000)).alias("digest")))

# The optimiser puts the column's first name, or its expression, in the place of "password".
renamed = requests(15_000).select(F.regexp_extract("s", SLOW, 1).alias("password"))
run("renamed secret", renamed.where("password != 'hunter2'").groupBy().count())
tokens = spark.range(10).selectExpr("string(id) AS token")
run("brief secret", tokens.where("token LIKE '%hunter2%'").groupBy().count())

run("one line", requests(15_000).selectExpr("regexp_extract(s, '(.*)ref=(.+)', 1)"))

both = requests(10_000).union(requests(10_001))
run("union", both.select(F.regexp_extract("s", SLOW, 2).alias("in_both")))  # union


def in_thread():
    spark.sparkContext.setJobDescription("thread")
    requests(1000).count()  # thread


if "thread" in CHOSEN:
    worker = InheritableThread(in_thread)
    worker.start()
    worker.join()

fields = [F.get_json_object(F.col("s"), f"$.c[{index}]") for index in range(3)]  # repeated
run("repeated", documents.union(documents).select(*fields))

growing = spark.range(10)
for number in range(90 if "planning" in CHOSEN else 0):
    growing = growing.withColumn(f"c{number}", F.col("id") * number + 1)  # planning


def limited():
    rows = columns(12_000).where(F.length("user") < 5).limit(11_000)
    return rows.agg(F.sum(F.hash("back", "verb", "bad", "user")))


if "unchanged" in CHOSEN:
    spark.sparkContext.setJobDescription("unchanged")
    first = limited().first()[0]
    # Long enough for its samples to arrive and its code to be made again.
    time.sleep(5)
    again = limited()
    second = again.collect()[0][0]
    with contextlib.redirect_stdout(io.StringIO()) as code:
        again.explain("codegen")
    lines = [line for line in code.getvalue().splitlines() if re.match(r"/\* \d+ \*/", line)]
    print(json.dumps({"results": [first, second], "code": lines}))

if "block" in CHOSEN:
    block.stop()
spark.stop()
