"""Each sampler on two executors with two task threads each."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import require
from support.cluster import cluster_environment, job, run_job, stages_of, task_millis
from support.profiles import folded, share

import sparkflame

pytestmark = pytest.mark.slow

PREFIX = "spark.sparkflame."


def run_with(sampler, home, jars, **conf):
    settings = {PREFIX + "sampler": sampler, PREFIX + "budget": "5%", PREFIX + "window": "5s"}
    settings |= {"spark.scheduler.mode": "FAIR", **conf}
    (home / "tmp").mkdir()
    options = settings.get("spark.executor.extraJavaOptions", "")
    settings["spark.executor.extraJavaOptions"] = f"{options} -Djava.io.tmpdir={home}/tmp"
    arguments = ["--jars", jars, job("two_at_once.py")]
    return run_job(home, *arguments, conf=settings, master="local-cluster[2,2,1024]")


def perf_traces():
    programs = subprocess.run(["ps", "-eo", "comm="], capture_output=True, text=True).stdout
    return programs.split().count("perf"), set(Path("/tmp").glob("perf-*.map"))


@pytest.fixture(scope="module", params=["jmx", "async", "perf"])
def run(request, tmp_path_factory, java_jobs):
    home = tmp_path_factory.mktemp(request.param)
    conf = {}
    if request.param == "perf":
        require(shutil.which("perf"), "perf")
        conf["spark.executor.extraJavaOptions"] = "-XX:+PreserveFramePointer"
    if request.param == "async":
        conf[PREFIX + "metrics"] = "wall,cpu,alloc,lock"
    before = perf_traces()
    done = run_with(request.param, home, java_jobs, **conf)
    done.sampler, done.perf_before = request.param, before
    return done


def test_the_manifest_says_what_ran_on_each_executor(run):
    assert run.manifest["samplers"] == [run.sampler]
    assert run.manifest["coverage"]["samplers"] == {"0": run.sampler, "1": run.sampler}


def test_stages_that_run_at_once_on_an_executor_are_kept_apart(run):
    windows = []
    for side, other in (("left", "right"), ("right", "left")):
        own = run.profile.filter(stage=stages_of(run.events, side))
        assert share(own, rf"TwoAtOnce\.{side}$") > 0.6
        assert own.filter(focus=rf"TwoAtOnce\.{other}$").total == 0
        windows.append(set(own.to_pandas()[["executor", "start"]].itertuples(index=False)))
    assert windows[0] & windows[1]


def test_what_each_sampler_measures(run):
    stacks = folded((run.folder / "profile.folded").read_text())
    assert sum(stacks.values()) == pytest.approx(run.profile.total, abs=1)
    if run.sampler == "perf":
        assert run.profile.metrics == ["cpu"]
        assert share(run.profile, r"^\[unsampled") < 0.25
        assert any("CPU time only" in line for line in run.log)
        assert not any("PreserveFramePointer" in line for line in run.log)
    else:
        assert run.profile.total == pytest.approx(task_millis(run.events), rel=0.02)
    cpu = run.profile.filter(metric="cpu")
    assert cpu.filter(thread="Compiler").total > 0
    if run.sampler != "jmx":
        assert cpu.filter(focus="Compiler::compile_method", thread="Compiler").total > 0
    if run.sampler == "async":
        allocated = run.profile.filter(metric="alloc", description="right")
        assert allocated.top(1)["function"][0] == "jobs.TwoAtOnce.right"


def test_python_frames_are_joined(run):
    stage = run.profile.filter(description="python")
    in_udf = stage.filter(focus=r"^squares \(")
    assert in_udf.total > stage.total / 5
    if run.sampler != "perf":
        assert share(in_udf, r"EvalPython: squares \(operator\)") > 0.9


def test_no_process_and_no_file_is_left(run):
    assert list((run.home / "tmp").glob("*sparkflame*")) == []
    assert perf_traces() == run.perf_before


def test_configure_brings_async_profiler_to_a_local_session(tmp_path):
    script = (
        "import sparkflame; from pyspark.sql import SparkSession;"
        "builder = sparkflame.configure(SparkSession.builder.master('local[1]'));"
        "spark = builder.config('spark.ui.enabled', 'false').getOrCreate();"
        "spark.range(3_000_000).selectExpr('max(sha2(string(id), 256))').collect(); spark.stop()"
    )
    environment = cluster_environment(tmp_path)
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=environment, check=True)
    profile = sparkflame.load(tmp_path / "sparkflame-profiles")
    assert profile.coverage.samplers == {"async"}
    assert share(profile, "(?i)sha2") > 0.3
