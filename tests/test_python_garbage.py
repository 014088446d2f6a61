"""The job's finalizers stay on the job's thread, and nothing of the profiler's is left behind."""

import json
import os
import subprocess
import sys

import pytest
from support.cluster import SPARK_4, job, run_job
from support.pythons import from_conda, installed_pythons

from sparkflame.jar import jar_path

EAGER = {"spark.sparkflame.budget": "50%", "spark.sparkflame.interval": "2ms"}


def alone(python, before="pass"):
    script = f"import runpy, sys; {before}; runpy.run_path({job('garbage.py')!r}, None, '__main__')"
    command = [python, "-S", "-c", script, f"{jar_path()}/python"]
    environment = os.environ | {"CASE_SECONDS": "0.3"}
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    seen = json.loads(done.stdout)
    assert seen["faults"] == dict.fromkeys(seen["faults"], 0) != {}
    return seen


@pytest.mark.parametrize("python", installed_pythons())
def test_on_each_python_nothing_is_disturbed_and_sleeps_are_sampled(python):
    seen = alone(python)
    assert seen["asleep"] > 0.2
    assert seen["notes"] == [""]


@pytest.mark.slow
def test_on_the_newest_python():
    assert alone(from_conda("newest", "python"))["asleep"] > 0.2


@pytest.mark.slow
def test_without_a_gil_the_watcher_stays_out_and_says_so():
    notes = alone(from_conda("free-threaded", "python-freethreading"))["notes"]
    assert [note for note in notes if note.endswith("runs without the GIL")] == notes != []


def test_beside_an_audit_hook_the_watcher_stays_out_and_says_so():
    notes = alone(sys.executable, "sys.addaudithook(lambda *_: [[]])")["notes"]
    assert [note for note in notes if note.endswith("has an audit hook")] == notes != []


def check_under_spark(home, python):
    env = {"PYSPARK_PYTHON": python}
    run = run_job(home, job("garbage.py"), master="local[2]", conf=EAGER, env=env)
    for place in ("worker", "driver"):
        assert run.results[place] == dict.fromkeys(run.results[place], 0) != {}
    assert run.results["traces"] == 0
    for role in ("executor", "driver"):
        assert run.profile.filter(role=role, focus="^in_a_new_frame ", state="waiting").total > 500


@pytest.mark.slow
def test_in_workers_and_in_the_driver(tmp_path):
    check_under_spark(tmp_path, sys.executable)


@pytest.mark.matrix
def test_with_the_oldest_or_newest_python_that_this_spark_takes(tmp_path):
    python = from_conda("newest", "python") if SPARK_4 else from_conda("3.9", "python=3.9")
    check_under_spark(tmp_path, python)


@pytest.mark.matrix
def test_a_soak_of_ten_minutes_gives_the_same_results(tmp_path):
    options = {"master": "local[2]", "conf": {"spark.sparkflame.budget": "20%"}, "timeout": 1200}
    profiled = run_job(tmp_path / "profiled", job("soak.py"), 600, **options)
    rounds = [done for done, _ in profiled.results["tasks"]]
    plain = run_job(tmp_path / "plain", job("soak.py"), 0, *rounds, profiled=False, **options)
    assert profiled.results == plain.results
    assert profiled.profile.filter(focus=r"\(soak\.py").total > 1_000_000
