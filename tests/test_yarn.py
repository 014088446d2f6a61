"""MapReduce and Spark on a mini YARN cluster over a real HDFS."""

import re
import subprocess

import pytest
from support import ROOT
from support.hadoop import running_yarn
from support.java import JAVA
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
    command = [JAVA, "-cp", yarn.class_path, "yarn.Digests", "-conf", recipe]
    command += [f"-Dmapreduce.application.classpath={yarn.class_path.replace(':', ',')}"]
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
