"""Dumps, JFR files and perf output, recorded from a real two-executor job."""

import gzip
import platform
import re
import shutil
import subprocess
import zipfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import require
from support.cluster import free_port, job, run_job
from support.java import JAVA, resolve
from support.profiles import cli, folded

import sparkflame

pytestmark = pytest.mark.slow

TASK = "org.apache.spark.executor.Executor$TaskRunner.run"
COMPILED = "org.apache.spark.sql.execution.aggregate.AggregationIterator$$Lambda.apply"
KINDS = ["dumps", "rest", "jdk", "async", "perf"]


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    home = tmp_path_factory.mktemp("tools")
    probe = [
        require(shutil.which("perf"), "perf"),
        "record",
        "-qe",
        "cpu-clock",
        "-o",
        home / "probe",
        "true",
    ]
    require(subprocess.run(probe, capture_output=True).returncode == 0, "a perf that may record")
    (jar,) = resolve("tools.profiler:async-profiler:4.5").glob("async-profiler*.jar")
    system = "linux-x64" if platform.machine() == "x86_64" else "linux-arm64"
    with zipfile.ZipFile(jar) as archive:
        library = archive.extract(f"{system}/libasyncProfiler.so", home)
    conf = {
        "spark.ui.enabled": "true",
        "spark.ui.port": free_port(),
        "spark.executor.extraJavaOptions": "-XX:+PreserveFramePointer",
    }
    run_job(home, job("other_tools.py"), library, conf=conf, profiled=False)
    return home / "recorded"


def one(recorded, kind):
    return min(recorded.glob(f"{kind}-*"))


@pytest.mark.parametrize("kind", KINDS)
def test_every_tool_gives_the_same_names(recorded, kind):
    profile = sparkflame.load(recorded / f"{kind}-*")
    frames = {frame for stack in profile.stack_totals() for frame in stack}
    assert {"rest": "java.lang.Thread.run", "perf": COMPILED}.get(kind, TASK) in frames
    assert [frame for frame in frames if re.search(r"\$\$Lambda[$/+]|\.0x0|^java/", frame)] == []
    assert not any("skipped" in gap for gap in profile.coverage.gaps())


def test_they_merge_into_one_tower(recorded):
    merged = folded(
        cli("merge", recorded, "--metric", "samples", "--focus", "TaskRunner.run").stdout
    )
    parts = [
        sparkflame.load(path, metric="samples").filter(focus="TaskRunner.run")
        for path in recorded.iterdir()
    ]
    assert sum(merged.values()) == sum(part.total for part in parts) > 500
    whole = cli(
        "merge",
        recorded / "dumps-*",
        recorded / "jdk-*",
        recorded / "async-*",
        "--metric",
        "samples",
        "--focus",
        r"TaskRunner\.run$",
    )
    trunks = {
        stack.split("TaskRunner.run")[0]
        for stack in folded(whole.stdout)
        if stack.startswith("java.lang.Thread.run")
    }
    assert len(trunks) == 1
    timed = cli("merge", recorded, "--metric", "cpu", "--interval", "20ms")
    assert "inputs have no" not in timed.stderr


def test_jfr_counts_agree_with_the_jdks_own_tool(recorded, tmp_path):
    copy = shutil.copy(one(recorded, "jdk"), tmp_path / "in.jfr")
    command = [Path(JAVA).with_name("jfr"), "print", "--events", "jdk.ExecutionSample", copy]
    count = subprocess.check_output(command, text=True).count("stackTrace = [")
    profile = sparkflame.load(one(recorded, "jdk"))
    assert (profile.metric, profile.total) == ("cpu", count * 10)
    assert "alloc" in profile.metrics


@pytest.mark.parametrize(("metric", "millis"), [("cpu", 10), ("wall", 20)])
def test_async_profilers_batched_samples_agree_with_its_own_converter(
    recorded, tmp_path, metric, millis
):
    (converter,) = resolve("tools.profiler:jfr-converter:4.5").glob("jfr-converter*.jar")
    shutil.copy(one(recorded, "async"), tmp_path / "in.jfr")
    command = [
        JAVA,
        "-jar",
        converter,
        f"--{metric}",
        tmp_path / "in.jfr",
        tmp_path / "out.collapsed",
    ]
    subprocess.run(command, check=True, capture_output=True)
    theirs = sparkflame.load(tmp_path / "out.collapsed").filter(focus=r"TaskRunner\.run")
    ours = sparkflame.load(tmp_path / "in.jfr").filter(metric=metric, focus=r"TaskRunner\.run")
    assert ours.total == theirs.total * millis > 0


def test_perf_keeps_every_sample(recorded):
    samples = one(recorded, "perf").read_text().count(" cpu-clock")
    assert sparkflame.load(one(recorded, "perf"), metric="samples").total == samples > 50


def test_a_cut_recording_keeps_its_whole_chunks(recorded, tmp_path):
    chunk = one(recorded, "jdk").read_bytes()
    (tmp_path / "cut").write_bytes(chunk + chunk + chunk[:1000])
    profile = sparkflame.load(tmp_path / "cut")
    assert profile.total == 2 * sparkflame.load(one(recorded, "jdk")).total
    assert any("whole chunks" in gap for gap in profile.coverage.gaps())


@pytest.mark.parametrize("kind", [*KINDS, "pprof"])
@settings(max_examples=25)
@given(place=st.floats(0, 1), junk=st.binary(max_size=6), cut=st.booleans())
def test_damage_gives_a_result_or_a_message(small, kind, place, junk, cut):
    content = small[kind].read_bytes()
    at = int(place * len(content))
    damaged = small[kind].with_name("damaged")
    damaged.write_bytes(content[:at] + junk + (b"" if cut else content[at + len(junk) :]))
    try:
        assert sparkflame.load(damaged).total >= 0
    except sparkflame.SparkflameError as error:
        assert str(damaged) in str(error)


@pytest.fixture(scope="module")
def small(recorded, tmp_path_factory):
    folder = tmp_path_factory.mktemp("small")
    paths = {kind: folder / kind for kind in [*KINDS, "pprof"]}
    for kind in KINDS:
        paths[kind].write_bytes(
            one(recorded, kind).read_bytes()[: 20_000 if kind in ("perf", "dumps") else None]
        )
    sparkflame.load(paths["dumps"]).save(paths["pprof"], "pprof")
    paths["pprof"].write_bytes(gzip.decompress(paths["pprof"].read_bytes()))
    return paths
