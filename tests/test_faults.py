"""Faults on real processes. In each, the job's result and exit code are its own."""

import json
import os
import signal
import subprocess
import time
from contextlib import contextmanager

import pytest
from support import require
from support.cluster import Run, job, run_job, stages_of, start_job, task_millis
from support.hadoop import running_hdfs
from support.profiles import cli
from support.standalone import running_standalone

import sparkflame

pytestmark = pytest.mark.slow

WINDOW = 5000


@pytest.fixture(scope="module")
def faults(tmp_path_factory):
    conf = {
        "spark.sparkflame.window": f"{WINDOW}ms",
        "spark.sparkflame.budget": "5%",
    }
    return run_job(tmp_path_factory.mktemp("faults"), job("faults.py"), conf=conf)


def ends(run, step):
    stages = stages_of(run.events, step)
    return [
        e for e in run.events if e["Event"] == "SparkListenerTaskEnd" and e["Stage ID"] in stages
    ]


def test_every_step_gives_its_own_result(faults):
    sums = {"warm": 10, "failed": 3, "crashed": 3, "killed": 3, "late": 21}
    assert faults.results == {**sums, "cancelled": "cancelled"}


@pytest.mark.parametrize(
    ("step", "reason"),
    [("failed", "ExceptionFailure"), ("crashed", "ExceptionFailure"), ("cancelled", "TaskKilled")],
)
def test_a_task_that_ends_badly_keeps_its_time(faults, step, reason):
    assert reason in {end["Task End Reason"]["Reason"] for end in ends(faults, step)}
    own = faults.profile.filter(description=step)
    assert own.total == pytest.approx(
        task_millis(faults.events, stages_of(faults.events, step)), rel=0.1
    )
    assert own.filter(focus=r"^work \(").total > own.total / 3


def test_a_killed_executor_loses_one_window_at_most_and_is_named(faults):
    (lost,) = (e for e in ends(faults, "killed") if e["Task End Reason"]["Reason"] != "Success")
    info = lost["Task Info"]
    kept = faults.profile.filter(task=info["Task ID"]).total
    assert 12_000 - WINDOW <= kept <= info["Finish Time"] - info["Launch Time"]
    assert faults.manifest["coverage"]["executors"][info["Executor ID"]] == "lost"
    assert f"the last data never came from executors {info['Executor ID']}" in faults.log
    assert 0 < faults.manifest["coverage"]["counters"]["dropped_us"] / 1000 < 2 * WINDOW


def test_an_executor_that_comes_late_is_profiled(faults):
    late = faults.profile.filter(executor="2", description="late")
    assert late.filter(focus=r"^work \(").total > 0


def test_after_a_crash_later_executors_use_jmx(faults):
    assert faults.manifest["coverage"]["samplers"] == {"0": "async", "1": "async", "2": "jmx"}
    assert any("may have crashed" in line for line in faults.log)


class Stepped:
    """A job that runs a step when it is told to."""

    def __init__(self, process, commands, home):
        self.process, self.commands, self.home = process, commands, home

    def step(self, name):
        print(name, file=self.commands, flush=True)
        line = next(line for line in self.process.stdout if line.startswith("{"))
        assert json.loads(line) == {name: 3}

    def end(self):
        self.commands.close()
        assert self.process.wait(timeout=90) == 4
        return Run(self.home, 4, "", (self.home / "driver.log").read_text())


@contextmanager
def stepped(home, master="local[2]", **conf):
    home.mkdir(exist_ok=True)
    os.mkfifo(home / "commands")
    conf = {"spark.sparkflame.window": "1s", **conf}
    with (
        (home / "driver.log").open("w") as log,
        start_job(
            home,
            job("steps.py"),
            home / "commands",
            master=master,
            conf=conf,
            stdout=subprocess.PIPE,
            stderr=log,
            start_new_session=True,
        ) as process,
        (home / "commands").open("w") as commands,
    ):
        try:
            yield Stepped(process, commands, home)
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)


def assert_whole(folder, run):
    profile = sparkflame.load(folder)
    assert profile.total == pytest.approx(task_millis(run.events), rel=0.02)
    assert not any("segment" in gap or "not finished" in gap for gap in profile.coverage.gaps())


def kept_locally(run):
    assert any("kept on this machine" in line for line in run.log)
    (written,) = (line for line in run.log if line.startswith("profile written to file://"))
    return written.split("file://")[1]


def test_a_killed_driver_leaves_every_finished_window_to_every_verb(tmp_path):
    with stepped(tmp_path) as running:
        running.step("first")
        running.step("second")
        time.sleep(4)
    (folder,) = (tmp_path / "sparkflame-profiles").iterdir()
    assert sparkflame.load(folder).filter(focus=r"^work \(").total > 4 * 1500 * 0.7
    *_, damaged, _ = sorted(folder.glob("segments/*"))
    damaged.write_bytes(damaged.read_bytes()[:-20])
    for verb in (["top"], ["merge"], ["explain"], ["diff", folder], ["report", "-o", "-"]):
        result = cli(*verb, folder)
        assert result.stdout
        assert "was killed" in result.stderr
        assert f"{damaged.name} is cut or damaged" in result.stderr


@pytest.mark.matrix
def test_speculative_tasks_both_count(tmp_path):
    conf = {"spark.speculation": "true", "spark.speculation.quantile": "0.5"}
    with running_standalone(tmp_path / "daemons") as url:
        run = run_job(tmp_path / "job", job("speculated.py"), conf=conf, master=url)
    assert run.results == {"sum": 21}
    assert any(end["Task Info"]["Speculative"] for end in ends(run, "speculated"))
    assert_whole(run.folder, run)


@pytest.mark.matrix
def test_executors_that_dynamic_allocation_removes_lose_nothing(tmp_path):
    conf = {
        "spark.dynamicAllocation.enabled": "true",
        "spark.dynamicAllocation.shuffleTracking.enabled": "true",
        "spark.dynamicAllocation.executorIdleTimeout": "3s",
        "spark.sparkflame.window": "60s",
    }
    with stepped(tmp_path, master="local-cluster[2,1,1024]", **conf) as running:
        running.step("first")
        time.sleep(8)
        running.step("second")
        run = running.end()
    assert any(event["Event"] == "SparkListenerExecutorRemoved" for event in run.events)
    assert_whole(run.folder, run)
    assert "lost" not in run.manifest["coverage"]["executors"].values()


@pytest.fixture
def own_hdfs(tmp_path_factory):
    with running_hdfs(tmp_path_factory.mktemp("own-hdfs")) as cluster:
        yield cluster


@pytest.mark.matrix
def test_what_is_held_while_hdfs_is_down_is_written_when_it_is_back(own_hdfs, tmp_path):
    with stepped(tmp_path, **{"spark.sparkflame.output": f"{own_hdfs.url}/p"}) as running:
        running.step("before")
        own_hdfs.tell("down")
        running.step("during")
        time.sleep(3)
        own_hdfs.tell("up")
        running.step("after")
        run = running.end()
    assert len([line for line in run.log if "cannot write" in line]) == 1
    own_hdfs.tell("get", "/p", tmp_path / "sparkflame-profiles")
    assert_whole(run.folder, run)


@pytest.mark.matrix
@pytest.mark.parametrize("fault", ["down", "hanging"])
def test_without_hdfs_at_the_end_the_profile_is_kept_locally(own_hdfs, tmp_path, fault):
    with stepped(tmp_path, **{"spark.sparkflame.output": f"{own_hdfs.url}/p"}) as running:
        running.step("before")
        own_hdfs.tell("down") if fault == "down" else os.kill(own_hdfs.pid, signal.SIGSTOP)
        running.step("during")
        run = running.end()
    assert_whole(kept_locally(run), run)
    assert "WARN ShutdownHookManager" not in (tmp_path / "driver.log").read_text()


def test_hadoops_shutdown_hook_has_no_hold_on_the_profilers_client(jvm, hdfs):
    hadoop = jvm.org.apache.hadoop
    configuration = hadoop.conf.Configuration()
    configuration.set("fs.defaultFS", hdfs.url)
    opener = jvm.io.sparkflame.store.HadoopFolder.opener("/own", "app", configuration)
    folder = opener.open()
    hadoop.fs.FileSystem.closeAll()
    assert (folder.location(), list(folder.list("segments"))) == (f"{hdfs.url}/own/app", [])


def test_a_client_is_never_closed_and_serves_again_until_the_settings_change(jvm):
    configuration = jvm.org.apache.hadoop.conf.Configuration()
    configuration.set("fs.counted.impl", "probes.CountedFileSystem")
    opener = jvm.io.sparkflame.store.HadoopFolder.opener("counted://one/p", "app", configuration)
    for key in ("old", "old", "new", "new"):
        configuration.set("fs.counted.key", key)
        opener.open()
    assert list(jvm.probes.CountedFileSystem.EVENTS) == ["open old", "open new"]


@pytest.fixture
def small_disk(tmp_path):
    disk = tmp_path / "disk"
    disk.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=256k", "tmpfs", disk]
    require(subprocess.run(mount, capture_output=True).returncode == 0, "the right to mount")
    yield disk
    subprocess.run(["umount", disk], check=True)


@pytest.mark.matrix
def test_on_a_full_disk_the_profile_is_kept_elsewhere(small_disk, tmp_path):
    with stepped(tmp_path / "job", **{"spark.sparkflame.output": small_disk}) as running:
        running.step("before")
        with pytest.raises(OSError, match="No space"):
            (small_disk / "filler").write_bytes(bytes(1 << 20))
        running.step("during")
        run = running.end()
    assert any("No space left" in line for line in run.log)
    assert list(small_disk.rglob(".*")) == []
    assert_whole(kept_locally(run), run)


@pytest.mark.matrix
def test_two_applications_share_an_output(tmp_path):
    conf = {"spark.sparkflame.output": tmp_path / "shared"}
    with stepped(tmp_path / "a", **conf) as one, stepped(tmp_path / "b", **conf) as other:
        one.step("a")
        other.step("b")
        runs = one.end(), other.end()
    both = sparkflame.load(tmp_path / "shared")
    assert len(both.group("application")) == 2
    for name, run in zip("ab", runs):
        assert both.filter(description=name).total == pytest.approx(
            task_millis(run.events), rel=0.02
        )


@pytest.mark.matrix
@pytest.mark.parametrize("sampler", ["jmx", "async"])
def test_sessions_in_turn_in_one_jvm_each_have_their_own_profile(tmp_path, sampler):
    conf = {"spark.sparkflame.sampler": sampler}
    run = run_job(tmp_path, job("sessions_in_turn.py"), master="local[2]", conf=conf)
    assert run.results == {"sums": [3, 3, 3], "threads": []}
    folders = sorted((tmp_path / "sparkflame-profiles").iterdir())
    assert len(folders) == 3
    for folder, events in zip(folders, run.events_by_application):
        profile = sparkflame.load(folder)
        assert profile.coverage.samplers == {sampler}
        assert profile.total == pytest.approx(task_millis(events), rel=0.02)
        assert profile.filter(focus=r"^work \(").total > 1000
