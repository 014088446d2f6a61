"""Deployments with the restrictions that containers have."""

import os

import pytest
from support import require
from support.cluster import check_deployed, cluster_environment, job, run_job
from support.hosts import DRIVER, EXECUTOR, executor_host, running, two_networks

import sparkflame

pytestmark = pytest.mark.matrix


@pytest.mark.parametrize("temp_options", ["exec", "noexec"])
def test_an_executor_on_another_host_with_a_nameless_user(tmp_path, temp_options):
    environment = cluster_environment(tmp_path / "master") | {"SPARK_LOCAL_IP": DRIVER}
    url = f"spark://{DRIVER}:7077"
    # Spark's own native codecs do not load from a noexec folder.
    conf = {"spark.io.compression.codec": "lzf", "spark.shuffle.mapStatus.compression.codec": "lzf"}
    conf["spark.driver.host"] = DRIVER
    with two_networks() as networks:
        enter = ["ip", "netns", "exec", networks[DRIVER]]
        master = [f"{environment['SPARK_HOME']}/bin/spark-class"]
        master += ["org.apache.spark.deploy.master.Master", "--host", DRIVER]
        with (
            running([*enter, *master], environment, tmp_path / "master.log", "elected leader"),
            executor_host(
                networks[EXECUTOR], environment, url, tmp_path / "worker.log", temp_options
            ),
        ):
            env = {"SPARK_LOCAL_IP": DRIVER}
            run = run_job(
                tmp_path / "job", job("deployed.py"), master=url, conf=conf, env=env, prefix=enter
            )
    assert run.results == {"groups": 5}
    check_deployed(run.profile, run.events)
    assert run.manifest["samplers"] == ["async" if temp_options == "exec" else "jmx"]
    assert set(run.profile.group("host")) == {EXECUTOR}


def test_a_read_only_working_folder(tmp_path):
    require(os.geteuid() == 0, "the right to mount")
    (tmp_path / "read-only").mkdir()
    script = 'mount -t tmpfs -o ro none read-only; cd read-only; exec "$@"'
    prefix = ["unshare", "--mount", "sh", "-ec", script, "sh"]
    conf = {"spark.sql.warehouse.dir": tmp_path / "warehouse"}
    run = run_job(tmp_path, job("deployed.py"), master="local[2]", conf=conf, prefix=prefix)
    assert run.results == {"groups": 5}
    assert any("Read-only file system" in line for line in run.log)
    (written,) = (line for line in run.log if line.startswith("profile written to file://"))
    check_deployed(sparkflame.load(written.split("file://")[1]), run.events)
