"""The jar as a Java agent, in JVMs that have no Spark class."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
import zipfile
from contextlib import contextmanager
from pathlib import Path

import pytest
from support import require
from support.java import JAVA, SPARK_JARS, compile_jar, jdk
from support.profiles import cli, share

import sparkflame
from sparkflame.jar import jar_path

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def busy(tmp_path_factory):
    jar = compile_jar("plain", tmp_path_factory.mktemp("plain"))

    @contextmanager
    def run(*loads, agent=None, java=JAVA, options=(), libraries=(), env=()):
        """The program's output and exit code must be what they are without the agent."""
        command = [java, *options, *([f"-javaagent:{jar_path()}={agent}"] if agent else [])]
        command += ["-cp", os.pathsep.join(map(str, [jar, *libraries])), "plain.Busy", *loads]
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        with subprocess.Popen(command, text=True, env=os.environ | dict(env), **pipes) as process:
            try:
                assert process.stdout.readline() == "running\n"
                yield process
                if process.poll() is None:
                    output, process.log = process.communicate(timeout=60)
                    assert (output, process.returncode) == ("ended\n", 5)
            finally:
                process.kill()

    return run


def manifest_in(folder):
    (path,) = folder.glob("*/manifest.json")
    return json.loads(path.read_text())


def test_many_jvms_under_one_folder_are_one_profile(busy, tmp_path):
    container = {"CONTAINER_ID": "container_e03_1700000000000_0042_02_000007"}
    agent = f"output={tmp_path},budget=10%,metrics=wall,cpu"
    with busy("spin", "hold", agent=agent) as first, busy("spin", agent=agent, env=container):
        time.sleep(3)
    assert first.log.splitlines()[-1].startswith(
        f"sparkflame: profile written to file://{tmp_path}"
    )
    profile = sparkflame.load(tmp_path)
    assert profile.coverage.gaps() == []
    assert list(profile.group("role")) == ["jvm"]
    spinning = profile.filter(thread="spin thread")
    assert len(spinning.group("executor")) == 2
    assert share(spinning, r"Busy\.spin$") > 0.9
    assert profile.filter(thread="hold thread").total < spinning.total / 10
    inside = profile.filter(container=container["CONTAINER_ID"])
    assert list(inside.group("attempt")) == ["appattempt_1700000000000_0042_000002"]
    assert list(inside.group("application")) == ["application_1700000000000_0042"]
    top = cli("top", tmp_path, "--role", "jvm").stdout
    assert "plain.Busy.spin" in top
    assert f"cost {profile.coverage.counters['cost_us'] / 1e6:.2f} s" in top


def test_the_main_thread_keeps_its_name_after_it_returns(tmp_path):
    (tmp_path / "Brief.java").write_text("class Brief { public static void main(String[] a) {} }")
    agent = f"-javaagent:{jar_path()}=output={tmp_path}/out,sampler=async"
    command = [JAVA, agent, tmp_path / "Brief.java"]
    subprocess.run(command, check=True, capture_output=True)
    assert manifest_in(tmp_path / "out")["samplers"] == ["async"]
    compiling = sparkflame.load(tmp_path / "out").filter(focus="javac.launcher")
    assert list(compiling.group("thread")) == ["main"]


def test_a_daemon_keeps_only_its_history(busy, tmp_path):
    with busy("spin", agent=f"output={tmp_path},window=1s,history=2,budget=10%"):
        # It ends in the middle of a window: one that has just begun may have no sample yet.
        time.sleep(6.5 - time.time() % 1)
        ended = time.time()
    starts = sparkflame.load(tmp_path).to_pandas()["start"].unique()
    assert len(starts) == 2
    assert min(starts).timestamp() > ended - 2.5


def test_it_writes_to_hdfs_where_hadoop_is_on_the_class_path(busy, hdfs, tmp_path):
    hadoop = [*SPARK_JARS.glob("hadoop-client-*"), *SPARK_JARS.glob("slf4j-api*")]
    hadoop += SPARK_JARS.glob("jcl-over-slf4j*")
    with busy("spin", agent=f"output={hdfs.url}/agent,budget=10%", libraries=hadoop):
        time.sleep(2)
    hdfs.tell("get", "/agent", tmp_path / "copy")
    profile = sparkflame.load(tmp_path / "copy")
    assert profile.coverage.gaps() == []
    assert profile.filter(focus=r"Busy\.spin$").total > 500


def test_bad_options_and_a_url_without_hadoop_leave_the_program_alone(busy, tmp_path):
    options = [f"-Djava.io.tmpdir={tmp_path}"]
    with busy("spin", agent="output=hdfs:///p,budget=lots,nonsense=1", options=options) as process:
        time.sleep(1)
    for cause in ("budget=lots is ignored", "nonsense is ignored", "Hadoop is not on"):
        assert process.log.count(cause) == 1
    assert sparkflame.load(process.log.split("written to ")[1].strip()).total > 0


def test_async_puts_a_planted_allocation_site_and_lock_first(busy, tmp_path):
    agent = f"output={tmp_path},sampler=async,metrics=wall,alloc,lock"
    with busy("allocate", "hold", "queue", agent=agent):
        time.sleep(4)
    profile = sparkflame.load(tmp_path)
    assert manifest_in(tmp_path)["samplers"] == ["async"]
    assert profile.top(1, metric="alloc")["function"][0] == "plain.Busy.makeBuffers"
    assert profile.top(1, metric="lock")["function"][0] == "plain.Busy.waitForLedger"


def test_the_default_sees_a_method_that_is_inlined_from_the_start(busy, tmp_path):
    with busy("inline", agent=f"output={tmp_path}"):
        time.sleep(3)
    profile = sparkflame.load(tmp_path)
    assert (profile.coverage.samplers, profile.coverage.gaps()) == ({"async"}, [])
    assert share(profile.filter(thread="inline"), r"Busy\.mix$") > 0.5


def unsafe_jvm(kind, folder):
    """Gives the JVM's options and its libraries."""
    if kind == "loaded":
        platform = "linux-arm64" if os.uname().machine == "aarch64" else "linux-x64"
        name = f"io/sparkflame/async-profiler/{platform}/libasyncProfiler.so"
        return [f"-agentpath:{zipfile.ZipFile(jar_path()).extract(name, folder)}"], []
    if kind == "on the class path":
        with zipfile.ZipFile(folder / "loader.jar", "w") as jar:
            jar.writestr("one/profiler/AsyncProfilerLoader.class", b"")
        return [], [folder / "loader.jar"]
    return {"platform": ["-Dos.arch=vax"], "folder": ["-Done.profiler.extractPath=/none"]}[kind], []


@pytest.mark.parametrize(
    ("kind", "reason"),
    [
        ("loaded", "another async-profiler is loaded"),
        ("on the class path", "may load another async-profiler"),
        ("folder", "mounted noexec"),
        ("platform", "not known to be safe on Linux vax"),
    ],
)
def test_where_async_is_not_safe_the_default_is_jmx_and_says_why(busy, tmp_path, kind, reason):
    options, libraries = unsafe_jvm(kind, tmp_path)
    with busy("spin", agent=f"output={tmp_path}/out", options=options, libraries=libraries) as jvm:
        time.sleep(0.5)
    manifest = manifest_in(tmp_path / "out")
    assert (jvm.log.count(reason), manifest["samplers"]) == (1, ["jmx"])
    assert reason in manifest["coverage"]["notes"][0]


@pytest.mark.parametrize(("code", "remedy"), [(None, "linux-perf"), (255, "perf_event_paranoid")])
def test_without_perf_or_permission_it_falls_back(busy, tmp_path, code, remedy):
    (tmp_path / "sh").symlink_to(shutil.which("sh"))
    if code:
        (tmp_path / "perf").write_text(f"#!/bin/sh\nexit {code}\n")
        (tmp_path / "perf").chmod(0o755)
    agent = f"output={tmp_path}/out,sampler=perf,budget=10%"
    with busy("spin", agent=agent, env={"PATH": str(tmp_path)}) as process:
        time.sleep(2)
    assert process.log.count(remedy) == 1
    assert manifest_in(tmp_path / "out")["samplers"] == ["jmx"]
    assert sparkflame.load(tmp_path / "out").filter(metric="wall").total > 0


def descendants(pid):
    tasks = Path(f"/proc/{pid}/task").glob("*/children")
    children = [int(child) for task in tasks for child in task.read_text().split()]
    return children + [each for child in children for each in descendants(child)]


def test_perf_warns_of_missing_frame_pointers_and_ends_with_a_killed_jvm(busy, tmp_path):
    require(shutil.which("perf"), "perf")
    with busy("spin", agent=f"output={tmp_path},sampler=perf") as process:
        assert "CPU time only" in process.stderr.readline()
        assert "-XX:+PreserveFramePointer" in process.stderr.readline()
        time.sleep(2)
        helpers = descendants(process.pid)
        process.kill()
        process.wait()
    time.sleep(2)
    assert len(helpers) >= 3
    assert [pid for pid in helpers if Path(f"/proc/{pid}/exe").exists()] == []
    assert not Path(f"/tmp/perf-{process.pid}.map").exists()


def own_threads(pid):
    names = [path.read_text() for path in Path(f"/proc/{pid}/task").glob("*/comm")]
    return [name for name in names if name.startswith("sparkflame")]


@pytest.mark.parametrize("sampler", ["jmx", "async"])
def test_record_leaves_the_jvm_clean_and_can_come_again(busy, tmp_path, sampler):
    with busy("spin") as process:
        for folder in (tmp_path / "first, with spaces", tmp_path / "second"):
            options = ["--duration", "2s", "--sampler", sampler, "--budget", "10%", "-o", folder]
            printed = cli("record", process.pid, *options)
            assert "plain.Busy.spin" in printed.stdout
            assert printed.stderr.count("compiled before") == (sampler == "async")
            assert manifest_in(folder)["samplers"] == [sampler]
            notes = manifest_in(folder)["coverage"]["notes"]
            assert any("compiled before" in note for note in notes) == (sampler == "async")
            time.sleep(0.2)
            assert own_threads(process.pid) == []
    assert "sparkflame:" not in process.log


def test_an_interrupted_record_keeps_its_profile(busy, tmp_path):
    with busy("spin") as process:
        command = [sys.executable, "-m", "sparkflame", "record", str(process.pid), "-o", tmp_path]
        # A test run in the background ignores SIGINT, and its children would too.
        with subprocess.Popen(
            [*command, "--duration", "60s"],
            stdout=subprocess.DEVNULL,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        ) as record:
            while not own_threads(process.pid) and record.poll() is None:
                time.sleep(0.1)
            time.sleep(2)
            record.send_signal(signal.SIGINT)
        assert record.returncode == 0
    assert manifest_in(tmp_path)["finished"]
    assert 0 < sparkflame.load(tmp_path).filter(thread="spin").total < 40_000


def test_record_sends_no_signal_to_what_is_not_a_jvm():
    with subprocess.Popen(["sleep", "30"]) as other:
        assert "is not a JVM" in cli("record", other.pid, expect=2).stderr
        assert other.poll() is None
        other.kill()
    assert "no such process" in cli("record", other.pid, expect=2).stderr


@pytest.mark.matrix
@pytest.mark.parametrize("version", [8, 11, 17, 21, 25])
@pytest.mark.parametrize("sampler", ["jmx", "auto", "perf"])
def test_every_jdk(busy, tmp_path, version, sampler):
    java = jdk(version) / "bin" / "java"
    agent = f"output={tmp_path}/agent,sampler={sampler},budget=10%"
    options = ["-XX:+PreserveFramePointer"]
    with busy("spin", agent=agent, java=java, options=options) as process:
        time.sleep(3)
        cli("record", process.pid, "--duration", "2s", "--budget", "10%", "-o", tmp_path / "record")
    ran = "jmx" if sampler == "perf" and version < 17 else sampler.replace("auto", "async")
    assert manifest_in(tmp_path / "agent")["samplers"] == [ran]
    for name in ("agent", "record"):
        assert share(sparkflame.load(tmp_path / name).filter(thread="spin"), r"Busy\.") > 0.8
