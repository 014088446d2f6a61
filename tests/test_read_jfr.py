"""JFR recordings whose events overlap, or that were joined, against the JDK's own tool."""

import json
import subprocess
from pathlib import Path

import pytest
from support.java import JAVA, async_profiler_in, compile_jar, jdk

import sparkflame

ALLOCATED = 500_000 * 1024


@pytest.fixture(scope="module")
def work(tmp_path_factory):
    return compile_jar("recorded", tmp_path_factory.mktemp("work"))


@pytest.fixture
def record(work, tmp_path):
    def record(name, *events, millis=0, java=JAVA, **settings):
        given = [f"{x}#{key}=true" for x in events for key in ("enabled", "stackTrace")]
        given += [f"{key.replace('_', '#')}={value}" for key, value in settings.items()]
        options = ",".join(["settings=none", f"filename={name}", *(f"+jdk.{x}" for x in given)])
        command = [java, f"-XX:StartFlightRecording:{options}", "-cp", work, "recorded.Work"]
        subprocess.run([*command, str(millis)], cwd=tmp_path, check=True, capture_output=True)
        return tmp_path / name

    return record


def events(recording, name, java=JAVA):
    command = [Path(java).with_name("jfr"), "print", "--json", "--events", f"jdk.{name}", recording]
    printed = json.loads(subprocess.check_output(command))["recording"]["events"]
    return [each["values"] for each in printed if each["values"]["stackTrace"]]


def test_allocation_counts_once_when_both_kinds_of_event_are_on(record):
    kinds = (f"ObjectAllocation{x}" for x in ("Sample", "InNewTLAB", "OutsideTLAB"))
    profile = sparkflame.load(record("both.jfr", *kinds))
    assert profile.filter(focus="Work.main").total == pytest.approx(ALLOCATED, rel=0.1)
    assert "left out jdk.ObjectAllocationSample events" in " ".join(profile.coverage.gaps())


def test_a_recordings_settings_do_not_reach_the_next(record, tmp_path):
    kinds = ("ActiveSetting", "ExecutionSample")
    first = record("first.jfr", *kinds, millis=500, ExecutionSample_period="100ms")
    second = record("second.jfr", kinds[1], millis=500, ExecutionSample_period="10ms")
    joined = tmp_path / "joined.jfr"
    joined.write_bytes(first.read_bytes() + second.read_bytes())
    slow, quick = (len(events(each, "ExecutionSample")) for each in (first, second))
    assert sparkflame.load(joined, metric="cpu", interval="10ms").total == 100 * slow + 10 * quick
    assert "samples with no unit" in " ".join(sparkflame.load(joined).coverage.gaps())


@pytest.mark.slow
def test_async_profilers_settings_hold_for_all_its_chunks(work, tmp_path):
    options = "start,event=itimer,interval=7ms,chunktime=5s,file=chunks.jfr"
    agent = f"-agentpath:{async_profiler_in(tmp_path)}={options}"
    subprocess.run([JAVA, agent, "-cp", work, "recorded.Work", "7500"], cwd=tmp_path, check=True)
    recording = tmp_path / "chunks.jfr"
    assert recording.read_bytes().count(b"FLR\0") > 1
    assert sparkflame.load(recording).total == 7 * len(events(recording, "ExecutionSample"))


@pytest.mark.matrix
def test_cpu_time_counts_once_when_both_kinds_of_sample_are_on(record):
    java = jdk(25) / "bin" / "java"
    rates = {"ExecutionSample_period": "10ms", "CPUTimeSample_throttle": "10ms"}
    kinds = ("ActiveSetting", "ExecutionSample", "CPUTimeSample")
    recording = record("both.jfr", *kinds, millis=2000, java=java, **rates)
    periods = (each["samplingPeriod"] for each in events(recording, "CPUTimeSample", java))
    seconds = sum(float(period.strip("PTS")) for period in periods)
    assert sparkflame.load(recording).total == pytest.approx(1000 * seconds) != 0
