"""Where a profile goes when `output` is not set."""

import getpass

import pytest

CLUSTER = {"spark.submit.deployMode": "cluster"}
EVENTS = {"spark.eventLog.enabled": "true", "spark.eventLog.dir": "s3a://logs/spark/"}


@pytest.mark.parametrize(
    ("conf", "default_fs", "output", "warns"),
    [
        (EVENTS, "file:///", None, False),
        (CLUSTER | EVENTS, "hdfs://nn", None, False),
        (CLUSTER | EVENTS | {"spark.sparkflame.output": "here"}, "file:///", None, False),
        (CLUSTER | EVENTS, "file:///", "s3a://logs/spark/sparkflame-profiles", False),
        (
            {
                "spark.kubernetes.submitInDriver": "true",
                **EVENTS,
                "spark.eventLog.dir": "hdfs://n/l",
            },
            "file:///",
            f"hdfs://n/l/sparkflame-profiles-{getpass.getuser()}",
            False,
        ),
        (CLUSTER, "file:///", None, True),
    ],
)
def test_it_keeps_off_a_disk_that_goes_with_the_container(jvm, conf, default_fs, output, warns):
    spark = jvm.org.apache.spark.SparkConf(False)
    for key, value in conf.items():
        spark.set(key, value)
    hadoop = jvm.org.apache.hadoop.conf.Configuration()
    hadoop.set("fs.defaultFS", default_fs)
    heard = jvm.probes.Heard()
    chosen = jvm.io.sparkflame.driver.DefaultOutput.choose(spark, hadoop, heard.log)
    assert chosen.get("output") == output
    assert ["may be deleted with the driver" in line for line in heard.lines] == [True] * warns
