"""`sparkflame.profile` and `configure`, on real clusters."""

import json

import pytest
from support.cluster import job, run_job, stages_of, task_millis
from support.profiles import cli, share

import sparkflame
from sparkflame.jar import PLUGIN_CLASS

pytestmark = pytest.mark.slow

both_ways = pytest.mark.parametrize("mode", ["attach", "plugin"])


@pytest.fixture(scope="module")
def run(tmp_path_factory, hdfs, java_jobs):
    home = tmp_path_factory.mktemp("session")
    return run_job(home, "--jars", java_jobs, job("session.py"), hdfs.url, profiled=False)


def spark_time(run, mode, *descriptions):
    events = run.events_by_application[mode == "plugin"]
    stages = set().union(*(stages_of(events, f"{mode} {each}") for each in descriptions))
    return task_millis(events, stages)


@both_ways
def test_a_block_has_both_languages_from_both_executors_and_nothing_else(run, mode):
    profile = sparkflame.load(run.home / mode / "outer")
    assert profile.total == pytest.approx(spark_time(run, mode, "block", "nested"), rel=0.05)
    for pattern in (r"^inside \(session\.py", "(?i)sha2"):
        assert set(profile.filter(focus=pattern).to_pandas().executor) == {"0", "1"}
    assert profile.filter(focus=r"^inside \(", metric="cpu").total == pytest.approx(4000, rel=0.15)
    rows = profile.to_pandas()
    assert set(rows.description) == {f"{mode} block", f"{mode} nested"}
    assert rows.stage.notna().all()
    assert rows.task.nunique() >= 4
    assert share(profile, r"^early |sparkflame\.attach") == 0
    assert set(profile.coverage.executors.values()) == {"complete"}
    # This JVM was warm when the first block attached, and says so.
    (only_gap,) = profile.coverage.gaps()
    assert "compiled before sampling began" in only_gap


@both_ways
def test_a_nested_block_has_only_its_own_work(run, mode):
    profile = sparkflame.load(run.home / mode / "inner")
    assert profile.total == pytest.approx(spark_time(run, mode, "nested"), rel=0.05)
    assert profile.filter(focus=r"^inner \(", metric="cpu").total == pytest.approx(2000, rel=0.15)


@both_ways
def test_the_blocks_own_thread_is_sampled_and_its_job_group_kept(run, mode):
    script = sparkflame.load(run.home / mode / "outer").filter(role="driver", metric="cpu")
    assert script.filter(focus="^burn ").total == pytest.approx(500, rel=0.2)
    assert run.results[f"{mode} group"] == ["mine", "mine"]


def test_output_is_the_usual_folder(run):
    (folder,) = (run.home / "attach" / "outer").iterdir()
    assert cli("merge", folder).stdout == (folder / "profile.folded").read_text()
    manifest = json.loads((folder / "manifest.json").read_text())
    assert (manifest["samplers"], manifest["coverage"]["executors_reported"]) == (["async"], 2)


def test_an_exception_passes_and_the_profile_is_kept_on_hdfs(run):
    assert run.results["exception"] is True
    total = run.results["tiny_total"]
    assert sparkflame.load(run.results["on_hdfs"]).total == pytest.approx(total)
    assert run.results["as_spark"] == pytest.approx(total)


def test_tasks_too_short_to_be_noticed_still_add_up(run):
    events = run.events_by_application[0]
    ends = [event for event in events if event["Event"] == "SparkListenerTaskEnd"]
    stage = min(stages_of(events, "tiny tasks"))
    assert sum(end["Stage ID"] == stage for end in ends) == 600
    assert run.results["tiny_total"] == pytest.approx(task_millis(events, {stage}), rel=0.1)


def test_a_block_with_a_query_leaves_no_thread(run):
    assert run.results["left_by_a_query"] == []


def test_fifty_blocks_leave_nothing_behind(run):
    assert run.results["left"] == []
    assert run.results["in_workers"] == [[]]
    # Spark's own pools grow and shrink; a leak would be at least one thread a block.
    on_driver, on_executors, in_python = run.results["grown"]
    assert on_driver < 25
    assert on_executors < 50
    assert in_python <= 0


def test_a_forgotten_recording_stops(run):
    assert run.results["forgotten"] == [True, True]


def test_configure_keeps_the_users_plugins_and_points_a_running_session_to_profile(run):
    assert run.results["plugins"] == f"jobs.OwnPlugin,{PLUGIN_CLASS}"
    assert "sparkflame.profile(spark)" in run.results["configure_warning"]
    whole = sparkflame.load(run.home / "plugin" / "whole")
    assert "sparkflame: start sampling" not in str(run.events_by_application[1])
    assert whole.total == pytest.approx(task_millis(run.events_by_application[1]), rel=0.05)


def test_executors_that_join_leave_or_stay_busy_are_handled_and_named(tmp_path):
    results = run_job(tmp_path, job("session_busy.py"), profiled=False).results
    assert results["napped"] == ["1", "2"]
    assert "the last data never came from executors 0" in results["replaced"]
    assert any("executors 2 were reached only after" in gap for gap in results["replaced"])
    assert any("is missing from the profile" in gap for gap in results["replaced"])
    assert "the last data never came from executors 1, 2" in results["crowded"]
    assert any("2 tasks were still running" in gap for gap in results["crowded"])
    assert (results["results"], results["bounded"], results["stopped_alone"]) == (
        [30, 30],
        True,
        True,
    )


def test_a_busy_daemon_is_left_alone_and_its_tasks_are_named(tmp_path):
    run = run_job(tmp_path, job("session_busy_daemon.py"), master="local[2]", profiled=False)
    assert run.results["results"] == ["survived"]
    assert "tasks 2 have JVM frames only" in run.results["gaps"]
