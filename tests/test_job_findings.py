"""The analysis that the jar holds, as a JVM runs it."""

import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from support.cluster import run_job
from support.profiles import cli, sample, write_segment

from sparkflame.jar import PLUGIN_CLASS, jar_path

ROWS = [sample("run (job.py:1);org.slf4j.Logger.info", 9000, count=450, stage=1)]

ONLY_NUMPY = """
import runpy, sys
class Refuse:
    def find_spec(self, name, path=None, target=None):
        top = name.partition(".")[0]
        if top not in (*sys.stdlib_module_names, "numpy", "sparkflame") and top[0] != "_":
            raise ImportError(name)
sys.meta_path.insert(0, Refuse())
del sys.argv[0]
runpy.run_path(sys.argv[0], run_name="__main__")
"""


@pytest.fixture
def segment(tmp_path):
    return write_segment(tmp_path / "profile", ROWS)


@pytest.fixture
def analyse(jvm, segment):
    """Takes the programs that Spark's settings name."""

    def run(*pythons, millis=60_000):
        text = jvm.probes.Analysed.page(list(map(str, pythons)), str(segment), millis)
        return json.loads(text)

    return run


def program(path, script):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    return path


def run_packed(tmp_path, segment, growth, *options):
    with zipfile.ZipFile(jar_path()) as jar:
        packed = jar.extract("io/sparkflame/analysis.zip", tmp_path)
    command = [sys.executable, *options, packed, segment, "60", str(growth), ""]
    return subprocess.run(command, input="", capture_output=True, text=True, cwd=tmp_path)


@pytest.mark.skipif(sys.version_info < (3, 10), reason="it has no list of its own modules")
def test_it_needs_only_numpy(tmp_path, segment):
    result = run_packed(tmp_path, segment, 1 << 29, "-c", ONLY_NUMPY)
    document, line = result.stdout.splitlines()
    assert json.loads(document) == json.loads(cli("explain", segment, "--json").stdout)
    assert line.startswith("1. logging: 100% of task time")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux keeps to the limit")
def test_it_keeps_to_its_memory(tmp_path):
    extra = [{"kind": "padding", "text": "x" * 30_000_000}]
    result = run_packed(tmp_path, write_segment(tmp_path, ROWS, extra), 20_000_000)
    assert (result.returncode, result.stdout) == (4, "")


def test_an_unsuitable_python_is_passed_over(analyse, tmp_path):
    bare = program(tmp_path / "python3", f'exec {sys.executable} -S "$@"')
    assert analyse(bare, sys.executable)["findings"][0]["kind"] == "logging"


def test_only_a_python_is_run(analyse, tmp_path):
    jupyter = program(tmp_path / "jupyter", f"touch {tmp_path}/started")
    assert analyse(jupyter, sys.executable)["findings"]
    assert not (tmp_path / "started").exists()


def test_a_slow_one_is_ended_and_leaves_nothing(analyse, tmp_path):
    slow = program(tmp_path / "python", f'echo $$ "$2" > {tmp_path}/started; exec sleep 600')
    assert analyse(slow, millis=1500)["absent"] == "working them out took too long"
    pid, packed = (tmp_path / "started").read_text().split()
    assert not Path(packed).parent.exists()
    gone = subprocess.run(["timeout", "20", "tail", f"--pid={pid}", "-s", "0.1", "-f", os.devnull])
    assert gone.returncode == 0


def test_a_crash_is_named(analyse, tmp_path):
    assert "status 9" in analyse(program(tmp_path / "python", "exit 9"))["absent"]


UNLIMITED = 2**63 - 1
VERSION_2 = {
    "proc/self/cgroup": "0::/pod/driver\n",
    "sys/fs/cgroup/pod/driver/memory.max": "max\n",
    "sys/fs/cgroup/pod/memory.max": "1000\n",
    "sys/fs/cgroup/pod/memory.stat": "anon 600\nfile 390\nanon_thp 9\nshmem 50\n",
}
VERSION_1 = {
    "proc/self/cgroup": "5:cpu:/x\n4:memory:/docker/unseen\n",
    "sys/fs/cgroup/memory/memory.limit_in_bytes": "1000",
    "sys/fs/cgroup/memory/memory.stat": "rss 1\ntotal_rss 700",
}
SESSION = {
    "proc/self/stat": "7 (java) S 5 5 5 0",
    "proc/7/stat": "7 (java) S 5 5 5 0",
    "proc/7/status": "VmHWM:\t 9 kB\nVmRSS:\t 2 kB",
    "proc/8/stat": "8 (a) S 1 1 1 b) R 7 8 5 0",
    "proc/8/status": "VmRSS:\t 1 kB",
    "proc/9/stat": "9 (other) S 1 9 9 0",
    "proc/9/status": "VmRSS:\t 64 kB",
}


@pytest.mark.parametrize(
    ("files", "yarns_limit", "free"),
    [(VERSION_2, 0, 350), (VERSION_1, 0, 300), (SESSION, 4096, 1024), (SESSION, 0, UNLIMITED)],
)
def test_a_containers_free_memory(jvm, tmp_path, files, yarns_limit, free):
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    root = jvm.java.io.File(str(tmp_path)).toPath()
    assert jvm.io.sparkflame.findings.FreeMemory.bytes(root, yarns_limit) == free


@pytest.mark.slow
def test_without_a_python_the_page_and_the_log_give_the_command(tmp_path, viewer, java_jobs):
    bare = program(tmp_path / "bin" / "python3", f'exec {sys.executable} -S "$@"')
    env = {"PATH": f"{bare.parent}{os.pathsep}{os.environ['PATH']}"}
    env |= dict.fromkeys(["PYSPARK_PYTHON", "PYSPARK_DRIVER_PYTHON"], str(bare))
    (tmp_path / "lines").write_text("a\nb\n")
    arguments = ["--jars", jar_path(), "--class", "jobs.Checksums", java_jobs, tmp_path / "lines"]
    conf = {"spark.plugins": PLUGIN_CLASS}
    run = run_job(
        tmp_path / "my job", *arguments, conf=conf, env=env, profiled=False, master="local[2]"
    )
    assert any("no Python 3.9 or newer with numpy" in line for line in run.log)
    assert not (run.folder / "findings.json").exists()
    viewer.open(run.folder / "report.html")
    assert "no Python 3.9 or newer with numpy" in viewer.text("#findings")
    assert viewer.text("#findings code") == f"sparkflame explain 'file://{run.folder}'"
