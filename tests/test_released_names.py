"""Released helpers that the product itself has no more use for."""

import threading

from support.profiles import sample, write_segment

import sparkflame
from sparkflame.analysis.explain.case import Case, hottest_line
from sparkflame.analysis.explain.driver import within_run
from sparkflame.spark.async_profiler import with_async_profiler
from sparkflame.spark.unattended import stop_unattended


def test_the_helpers_for_findings(tmp_path):
    function = "score (job.py:3)"
    write_segment(tmp_path, [sample(function, 10, line=4), sample(function, 90, line=7)])
    case = Case(sparkflame.load(tmp_path), ())
    assert hottest_line(case.profile, function) == 7
    finding = case.finding("hot-spot", case.profile, "", "")
    assert within_run(case, finding).share == 1


def test_the_helpers_for_sessions():
    assert with_async_profiler("a.jar", lambda _: "async") == "a.jar"
    stopped = threading.Event()
    stop_unattended(lambda: 1 / 0, stopped.set)
    assert stopped.wait(30)
