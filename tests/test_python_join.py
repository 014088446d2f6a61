"""Python frames under the JVM's, on a real cluster."""

import re

import pytest
from support.cluster import SPARK_4, job, run_job, stages_of, task_millis
from support.profiles import share

KINDS = {
    "rdd": "in_rdd",
    "plain": "in_plain",
    "arrow": "in_arrow",
    "pandas": "in_pandas",
    "pandas_iterator": "in_pandas_iterator",
    "map_in_pandas": "in_map_in_pandas",
    "map_in_arrow": "in_map_in_arrow",
    "apply_in_pandas": "in_apply_in_pandas",
    "udtf": "eval",
}
TASK_THEN_PYTHON = re.compile(
    r"Executor\$TaskRunner\.run;.*ReaderIterator\.hasNext;manager \(pyspark/"
)


def of_job(run, description):
    return run.profile.filter(stage=stages_of(run.events, description))


def in_function(profile, name):
    return profile.filter(focus=rf"^{name} \(python_kinds\.py:\d+\)$")


def cpu_of(profile):
    return profile.filter(metric="cpu").total


@pytest.mark.parametrize(("kind", "function"), KINDS.items())
def test_each_kind_sits_under_its_task_in_its_stage(python_run, kind, function):
    stage = of_job(python_run, kind)
    found = in_function(stage, function)
    burnt = 800 if kind == "udtf" else 1600
    assert cpu_of(found) == pytest.approx(burnt, rel=0.15)
    assert found.total > 0.7 * burnt
    assert all(TASK_THEN_PYTHON.search(";".join(stack)) for stack in found.stack_totals())
    spark_time = task_millis(python_run.events, stages_of(python_run.events, kind))
    assert stage.total == pytest.approx(spark_time, rel=0.05)


def test_the_whole_adds_up_and_little_python_is_missing(python_run):
    profile = python_run.profile
    assert profile.total == pytest.approx(task_millis(python_run.events), rel=0.05)
    assert profile.coverage.counters["python_missing_us"] / 1000 < 0.02 * profile.total
    assert profile.filter(focus=r"sampler\.py|reporter\.py|sparkflame/").total == 0


def test_the_running_line_is_kept(python_run):
    rows = python_run.profile.to_pandas()
    burning = rows[rows.function.str.startswith("burn ")]
    first = int(re.search(r":(\d+)", burning.function.iloc[0])[1])
    assert set(burning.line) <= {first, first + 1, first + 2, first + 3}
    assert burning.groupby("line").wall.sum().idxmax() == first + 3


def test_start_up_and_imports_show_as_what_they_are(python_run):
    assert python_run.profile.filter(focus=r"^<module> \(pandas/__init__\.py:1\)").total > 100


def test_chained_workers_sit_under_their_own_operators(python_run):
    chained = of_job(python_run, "chained")
    for function, readers, cpu in (("downstream", 1, 4000), ("upstream", 2, 2000)):
        found = in_function(in_function(chained, function), "burn")
        assert cpu_of(found) == pytest.approx(cpu, rel=0.15)
        assert found.total > 0.6 * cpu
        depths = {";".join(stack).count("ReaderIterator.hasNext") for stack in found.stack_totals()}
        assert depths == {readers}


def test_a_starved_workers_time_goes_to_the_operators_that_feed_it(python_run):
    stage = of_job(python_run, "fed slowly")
    feeding = stage.filter(focus=r"Thread\.sleep")
    assert feeding.total == pytest.approx(4000, rel=0.25)
    assert in_function(stage, "in_plain").total > 1100
    assert set(feeding.to_pandas().thread) == {
        "Executor task launch worker" if SPARK_4 else "stdout writer"
    }


def test_tasks_shorter_than_the_interval_are_seen(python_run):
    found = in_function(of_job(python_run, "short tasks"), "short")
    assert cpu_of(found) == pytest.approx(120 * 8, rel=0.35)
    assert found.total > 0


def test_a_udfs_threads_continue_the_stack_that_waits_for_them(python_run):
    found = in_function(in_function(of_job(python_run, "threads"), "starts_threads"), "in_thread")
    assert cpu_of(found) == pytest.approx(3000, rel=0.2)
    assert found.total > 2000


def test_a_sleep_is_wall_time_and_no_cpu(python_run):
    naps = in_function(of_job(python_run, "naps"), "naps")
    asleep = naps.filter(state="waiting")
    assert asleep.total == pytest.approx(3000, rel=0.2)
    assert cpu_of(asleep) == 0
    assert cpu_of(naps) == pytest.approx(1000, rel=0.15)


def test_the_users_daemon_module_runs_and_nothing_of_ours_shows(python_run):
    assert python_run.results["daemons"] == ["ran", "ran"]
    assert python_run.results["leaks"] == []


def test_other_users_cannot_enter_the_channel(python_run):
    assert python_run.results["channels"] == ["0o700", "0o700"]


def test_the_drivers_script_is_sampled_but_not_its_waits_for_spark(python_run):
    script = python_run.profile.filter(role="driver", thread="python script")
    assert cpu_of(in_function(script, "after_collect")) == pytest.approx(1000, rel=0.15)
    assert in_function(script, "run").total < 0.1 * python_run.profile.total


@pytest.mark.slow
def test_without_a_daemon_the_jvm_profile_is_whole_and_the_summary_says_why(tmp_path):
    conf = {"spark.python.use.daemon": "false", "spark.sparkflame.budget": "20%"}
    run = run_job(tmp_path, job("count.py"), "nap", master="local[2]", conf=conf)
    assert run.results == {"count": 100}
    assert run.profile.total == pytest.approx(task_millis(run.events), rel=0.05)
    assert share(run.profile, r"\.py:") == 0
    assert any("missing because" in line and "use.daemon=false" in line for line in run.log)


@pytest.mark.slow
def test_fresh_workers_are_sampled(tmp_path):
    conf = {"spark.python.worker.reuse": "false", "spark.sparkflame.budget": "20%"}
    run = run_job(tmp_path, job("count.py"), "nap", master="local[1]", conf=conf)
    assert run.profile.filter(focus=r"^nap \(count\.py").total == pytest.approx(2000, rel=0.25)
