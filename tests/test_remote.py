"""Inputs in an object store, and merges on a cluster."""

import gzip
import importlib.util
import shutil
import subprocess
import sys

import pandas as pd
import pytest
import s3fs
from support import ROOT
from support.cluster import CLUSTER, cluster_environment
from support.profiles import cli, sample, write_segment
from support.s3 import KEYS, running_s3

import sparkflame
from sparkflame.spark.installation import pyspark_home

pytestmark = pytest.mark.slow


@pytest.fixture
def s3(tmp_path, monkeypatch):
    """A bucket on a local SeaweedFS."""
    with running_s3(tmp_path) as endpoint:
        own = {"AWS_ENDPOINT_URL": endpoint, "AWS_EC2_METADATA_DISABLED": "true"}
        for key, value in {**KEYS, **own, "AWS_DEFAULT_REGION": "us-east-1"}.items():
            monkeypatch.setenv(key, value)
        client = s3fs.S3FileSystem(skip_instance_cache=True)
        client.mkdir("profiles")
        yield client


def test_s3_inputs_and_outputs(s3, tmp_path):
    segment = write_segment(tmp_path / "app", [sample("a;b", 10)])
    s3.pipe(f"profiles/app/segments/{segment.name}", segment.read_bytes())
    cli("merge", "s3a://profiles/app", "-o", "s3://profiles/out/one.folded")
    assert s3.cat("profiles/out/one.folded") == b"a;b 10\n"
    assert (
        cli("merge", "s3://profiles/out/*.folded", "s3://profiles/app", "--unit", "ms").stdout
        == "a;b 20\n"
    )
    again = cli("merge", "s3://profiles/out", "-o", "s3a://profiles/out/one.folded", expect=2)
    assert "is one of the inputs" in again.stderr
    assert "does not exist" in cli("top", "s3://profiles/nothing", expect=2).stderr


@pytest.mark.parametrize(
    ("url", "extra"), [("s3a://b/x", "s3"), ("gs://b/x", "gs"), ("abfss://c@a.example/x", "abfs")]
)
def test_a_missing_extra_is_named(monkeypatch, url, extra):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    assert f"needs the extra sparkflame[{extra}]" in cli("top", url, expect=2).stderr


def test_a_cluster_gives_the_same_result_as_this_machine(tmp_path, hdfs, sql_run):
    inputs = tmp_path / "inputs"
    shutil.copytree(sql_run.folder, inputs / "app [1]")
    min(inputs.glob("app*/segments/*")).write_bytes(b"damaged")
    for number in range(30):
        text = f"main;step{number % 7};A$$Lambda${number}/1.run {number + 0.5}\n" * 2
        text += "bad line\n" * (number < 5)
        (inputs / f"{number}{',' * (number == 3)}.gz").write_bytes(gzip.compress(text.encode()))
    (inputs / "README").write_text("Not a profile")
    (inputs / "only-cpu").write_text("java 1/1 1.0: 9 cpu-clock:\n\t1f main+0x1 (/bin/java)\n")
    hdfs.tell("put", sql_run.folder, "/for-the-cluster")
    arguments = [
        "merge",
        inputs,
        f"{hdfs.url}/for-the-cluster",
        "--interval",
        "10ms",
        "--by",
        "stage",
    ]
    local = cli(*arguments)

    command = [sys.executable, "-m", "sparkflame", *arguments, "--master", CLUSTER]
    environment = cluster_environment(tmp_path)
    remote = subprocess.run(command, env=environment, cwd=tmp_path, capture_output=True, text=True)
    assert remote.stdout == local.stdout != ""
    warnings = [
        line for line in remote.stderr.splitlines() if line.startswith("sparkflame: warning")
    ]
    assert warnings == local.stderr.splitlines()
    assert "1 of 33 inputs have no wall" in local.stderr
    assert list(tmp_path.glob("spark-home/work/*/*/sparkflame-*.zip"))


def test_a_spark_that_pip_did_not_install_is_found_by_its_home(tmp_path, hdfs, sql_run):
    hdfs.tell("put", sql_run.folder, "/for-spark-home")
    libraries = tmp_path / "libraries"
    libraries.mkdir()
    for each in pyspark_home().parent.iterdir():
        if each.name not in ("pyspark", "py4j"):
            (libraries / each.name).symlink_to(each)
    command = [sys.executable, "-S", "-m", "sparkflame", "merge", f"{hdfs.url}/for-spark-home"]
    environment = cluster_environment(tmp_path) | {"PYTHONPATH": f"{ROOT}:{libraries}"}
    found = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert found.stdout == cli("merge", sql_run.folder).stdout
    del environment["SPARK_HOME"]
    lacking = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert (lacking.returncode, "found no Spark" in lacking.stderr) == (2, True)


def test_load_with_spark_keeps_every_label(sql_run, tmp_path):
    script = (
        "import sparkflame, pyspark, sys\n"
        "conf = pyspark.SparkConf().set('spark.ui.enabled', 'false')\n"
        "context = pyspark.SparkContext('local[2]', conf=conf)\n"
        "sparkflame.load(sys.argv[1], spark=context).save('out.parquet')\n"
        "assert context.statusTracker().getJobIdsForGroup()"
    )
    command = [sys.executable, "-c", script, sql_run.folder]
    subprocess.run(command, env=cluster_environment(tmp_path), cwd=tmp_path, check=True)
    keys = ["executor", "stage", "task", "start", "stack"]
    tables = [
        pd.read_parquet(tmp_path / "out.parquet"),
        sparkflame.load(sql_run.folder).to_pandas(),
    ]
    remote, local = (
        table.groupby(keys, dropna=False).wall.sum().round(3).tolist() for table in tables
    )
    assert remote == local
