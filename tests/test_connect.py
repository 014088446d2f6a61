"""`sparkflame.profile` against a real Spark Connect server."""

import json
import subprocess
import sys
from contextlib import contextmanager

import pytest
from support.cluster import SPARK_4, free_port, job, start_job

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not SPARK_4, reason="pyspark 3.5 has no Connect server"),
]


@contextmanager
def server(home, profiled):
    port = free_port()
    conf = {
        "spark.connect.grpc.binding.address": "127.0.0.1",
        "spark.connect.grpc.binding.port": port,
        "spark.sparkflame.window": "1h",
    }
    main = ["--class", "org.apache.spark.sql.connect.service.SparkConnectServer", "spark-internal"]
    with (
        (home / "server.log").open("w") as log,
        start_job(
            home, *main, conf=conf, master="local[2]", profiled=profiled, stderr=log
        ) as process,
    ):
        try:
            yield f"sc://127.0.0.1:{port}"
        finally:
            process.terminate()


def client(url):
    command = [sys.executable, job("connect_client.py"), url]
    result = subprocess.run(command, capture_output=True, text=True, timeout=150)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def test_a_block_selects_its_own_work_from_the_servers_profile(tmp_path):
    with server(tmp_path, profiled=True) as url:
        results = client(url)
    assert results["inside"] == pytest.approx(2000, rel=0.15)
    assert (results["outside"], results["tags"]) == (0, ["mine"])
    assert results["cost_us"] > 0
    assert not any("server" in gap for gap in results["gaps"])


def test_a_server_without_the_plugin_is_told_what_it_needs(tmp_path):
    with server(tmp_path, profiled=False) as url:
        assert "--conf spark.plugins=io.sparkflame.SparkFlamePlugin" in client(url)["error"]
