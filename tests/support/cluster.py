"""Runs real Spark jobs, with separate executor JVMs, and reads what they leave."""

import json
import socket
import subprocess
import sys
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pyspark
import pytest

import sparkflame
from sparkflame.spark.installation import private_cluster_environment
from support import TESTS

CLUSTER = "local-cluster[2,1,1024]"
SPARK_4 = int(pyspark.__version__.split(".")[0]) >= 4

# Short-lived JVMs on two cores spend more time in the optimising compiler than it saves.
QUICK_JVM = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def job(name):
    return str(TESTS / "jobs" / name)


def marked_line(name, mark):
    """As a source: the line of that job that ends with the comment."""
    lines = Path(job(name)).read_text().splitlines()
    (number,) = (index for index, line in enumerate(lines, 1) if line.endswith(f"  # {mark}"))
    return f"{name}:{number}"


def cluster_environment(folder):
    environment = private_cluster_environment(folder)
    environment["JAVA_TOOL_OPTIONS"] = QUICK_JVM
    environment["SPARK_LOCAL_DIRS"] = str(folder / "scratch")
    environment["PYTHONWARNINGS"] = "ignore::FutureWarning"
    return environment


def cluster_settings(folder):
    (folder / "events").mkdir(exist_ok=True)
    return {
        "spark.ui.enabled": "false",
        "spark.sql.shuffle.partitions": "4",
        "spark.eventLog.enabled": "true",
        "spark.eventLog.dir": str(folder / "events"),
        "spark.eventLog.compress": "false",
        "spark.eventLog.rolling.enabled": "false",
    }


def read_events(folder):
    logs = sorted((folder / "events").glob("[!.]*"))
    return [list(map(json.loads, log.read_text().splitlines())) for log in logs]


def task_millis(events, stages=None):
    """Executor Run Time plus Executor Deserialize Time."""
    return sum(
        event["Task Metrics"]["Executor Run Time"]
        + event["Task Metrics"]["Executor Deserialize Time"]
        for event in events
        if event["Event"] == "SparkListenerTaskEnd"
        and "Task Metrics" in event
        and (stages is None or event["Stage ID"] in stages)
    )


def stages_of(events, description):
    return {
        event["Stage Info"]["Stage ID"]
        for event in events
        if event["Event"] == "SparkListenerStageSubmitted"
        and event["Properties"].get("spark.job.description") == description
    }


@dataclass
class Run:
    home: Path
    code: int
    stdout: str
    stderr: str

    @property
    def folder(self):
        (folder,) = (self.home / "sparkflame-profiles").iterdir()
        return folder

    @cached_property
    def profile(self):
        return sparkflame.load(self.folder)

    @cached_property
    def manifest(self):
        return json.loads((self.folder / "manifest.json").read_text())

    @cached_property
    def events_by_application(self):
        return read_events(self.home)

    @property
    def events(self):
        (events,) = self.events_by_application
        return events

    @property
    def log(self):
        """The profiler's own lines."""
        lines = self.stderr.splitlines()
        return [line.split("sparkflame: ", 1)[1] for line in lines if "sparkflame: " in line]

    @property
    def results(self):
        """What the job printed as JSON objects, merged."""
        lines = [line for line in self.stdout.splitlines() if line.startswith("{")]
        return {key: value for line in lines for key, value in json.loads(line).items()}


def start_job(home, *arguments, conf=(), master=CLUSTER, profiled=True, env=(), prefix=(), **popen):
    home.mkdir(exist_ok=True)
    environment = cluster_environment(home) | dict(env)
    plain = [f"{environment['SPARK_HOME']}/bin/spark-submit"]
    command = [sys.executable, "-m", "sparkflame", "submit"] if profiled else plain
    command += ["--master", master]
    for key, value in (cluster_settings(home) | dict(conf)).items():
        command += ["--conf", f"{key}={value}"]
    command += map(str, arguments)
    return subprocess.Popen([*prefix, *command], cwd=home, env=environment, text=True, **popen)


def run_job(home, *arguments, expect=0, timeout=600, **options):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with start_job(home, *arguments, **options, **pipes) as process:
        try:
            stdout, stderr = process.communicate(timeout=timeout)
        finally:
            process.terminate()
    (home / "driver.log").write_text(stderr)
    assert process.returncode == expect, stdout[-3000:] + stderr[-5000:]
    return Run(home, process.returncode, stdout, stderr)


def check_deployed(profile, events):
    """What the profile of jobs/deployed.py must hold, wherever it ran."""
    assert profile.total == pytest.approx(task_millis(events), rel=0.03)
    assert set(profile.coverage.executors.values()) == {"complete"}
    in_udf = profile.filter(focus=r"^squares \(deployed\.py")
    assert in_udf.filter(focus=r"EvalPython: squares \(operator\)").total > 1000
    assert profile.filter(focus=r"HashAggregate \(Generated").total > 1000
