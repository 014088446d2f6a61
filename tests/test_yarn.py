"""MapReduce and Spark on a mini YARN cluster over a real HDFS."""

import json
import os
import re
import subprocess
import sys

import pytest
from support import ROOT
from support.cluster import check_deployed, job, marked_line, run_job
from support.hadoop import running_yarn
from support.java import JAVA, SPARK_JARS, resolve
from support.profiles import cli, share

import sparkflame
from sparkflame.jar import jar_path

pytestmark = pytest.mark.matrix


@pytest.fixture(scope="module")
def yarn(tmp_path_factory, hdfs):
    with running_yarn(tmp_path_factory.mktemp("yarn"), hdfs) as cluster:
        yield cluster


def test_mapreduce_with_the_recipe_while_the_resource_manager_is_recorded(yarn, hdfs, tmp_path):
    (tmp_path / "lines").write_text("one\ntwo\nthree\n")
    hdfs.tell("put", tmp_path / "lines", "/lines")
    hdfs.tell("put", jar_path(), "/apps/sparkflame.jar")
    recipe = ROOT / "conf" / "mapreduce.xml"
    # Spark's own Hadoop jars lack MapReduce's application master.
    parts = ("hadoop-client", "hadoop-mapreduce-client-app")
    hadoop = [
        str(yarn.conf),
        *(f"{resolve(f'org.apache.hadoop:{part}:3.4.1')}/*" for part in parts),
    ]
    command = [JAVA, "-cp", os.pathsep.join([*hadoop, str(yarn.jar)]), "yarn.Digests"]
    command += ["-conf", recipe, f"-Dmapreduce.application.classpath={','.join(hadoop)}"]
    command += ["/lines", "/digests"]
    with (
        (tmp_path / "client.log").open("w") as log,
        subprocess.Popen(command, stdout=log, stderr=log) as client,
    ):
        options = ["--duration", "25s", "--budget", "20%", "--interval", "2ms"]
        cli("record", yarn.pid, *options, "-o", tmp_path / "daemon")
    assert client.returncode == 0

    threads = sparkflame.load(tmp_path / "daemon").group("thread")
    assert any(re.match("RM Event dispatcher|AsyncDispatcher", name) for name in threads), threads

    hdfs.tell("get", "/profiles", tmp_path / "profiles")
    (application,) = (tmp_path / "profiles").iterdir()
    profile = sparkflame.load(application)
    assert len(profile.group("container")) == 4
    in_map = profile.filter(focus=r"Digests\$Digest\.map$")
    assert [re.sub(r"\d{4,}", "N", name) for name in in_map.group("attempt")] == [
        "attempt_N_N_m_N_0"
    ] * 3
    assert in_map.total == pytest.approx(15_000, rel=0.3)
    assert share(in_map, r"YarnChild\.main$") == 1


def spark_on(yarn, hdfs, home, mode, *arguments, script="deployed.py", **more):
    output = f"/spark-{home.name}"
    conf = {
        "spark.sparkflame.output": f"hdfs://{output}",
        "spark.yarn.jars": f"local:{SPARK_JARS}/*",
        "spark.eventLog.dir": f"file:{home}/events",
        "spark.executor.instances": 2,
        "spark.pyspark.python": sys.executable,
        "spark.yarn.appMasterEnv.SPARK_LOCAL_IP": "127.0.0.1",
        **more,
    }
    command = ["--deploy-mode", mode, job(script), *arguments]
    run = run_job(home, *command, master="yarn", conf=conf, env={"HADOOP_CONF_DIR": str(yarn.conf)})
    if "spark.sparkflame.output" not in more:
        hdfs.tell("get", output, home / "sparkflame-profiles")
    return run


@pytest.mark.parametrize("mode", ["client", "cluster"])
def test_spark_writes_its_profile_to_hdfs(yarn, hdfs, tmp_path, mode):
    run = spark_on(yarn, hdfs, tmp_path, mode)
    assert run.folder.name.startswith("application_")
    check_deployed(run.profile, run.events)
    assert len(run.profile.group("executor")) == 2
    found = json.loads((run.folder / "findings.json").read_text())
    assert found["elapsed"]
    assert not [each for each in found["findings"] if "memory" in each["kind"]]
    assert all(x.enforced for x in run.profile.workload.memory.points() if x.role == "executor")


def test_two_attempts_share_a_folder_and_both_are_read(yarn, hdfs, tmp_path):
    run = spark_on(yarn, hdfs, tmp_path, "cluster", tmp_path / "failed-once")
    first, second = run.events_by_application
    check_deployed(run.profile, first + second)
    assert set(run.profile.group("application")) == {run.folder.name, f"{run.folder.name}_2"}
    assert any("one writer of this folder" in note for note in run.manifest["coverage"]["notes"])


def test_a_profile_that_cannot_be_written_stays_with_the_containers_logs(yarn, hdfs, tmp_path):
    run = spark_on(yarn, hdfs, tmp_path, "cluster", **{"spark.sparkflame.output": "none://where"})
    (folded,) = yarn.conf.parent.rglob("container_*/sparkflame-profile.folded")
    assert folded.with_name("stderr").exists()
    check_deployed(sparkflame.load(folded.with_name("sparkflame-profiles")), run.events)


def test_a_container_that_yarn_kills_is_explained_with_its_line(yarn, hdfs, tmp_path):
    one = {"spark.executor.instances": 1}
    run = spark_on(yarn, hdfs, tmp_path, "client", "container", script="memory.py", **one)
    explanation = run.profile.explain()
    evidence = explanation[0].evidence
    assert (explanation[0].kind, evidence["cause"]) == ("out-of-memory", "python")
    assert "Container killed by YARN for exceeding physical memory" in evidence["error"]
    assert evidence["source"] == marked_line("memory.py", "container")
    assert "raise spark.executor.memoryOverhead to at least" in explanation[0].advice
    assert explanation.memory.executor_peak > explanation.memory.limit == 1536 << 20


def test_a_heap_that_runs_out_on_yarn_is_not_taken_for_a_kill(yarn, hdfs, tmp_path):
    one = {"spark.executor.instances": 1}
    run = spark_on(yarn, hdfs, tmp_path, "client", "heap", script="memory.py", **one)
    evidence = run.profile.explain()[0].evidence
    assert (evidence["cause"], evidence["source"]) == ("heap", marked_line("memory.py", "heap"))
