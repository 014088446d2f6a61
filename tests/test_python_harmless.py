"""One job, run with and without the profiler, must behave alike."""

import pytest
from support.cluster import job, run_job

pytestmark = pytest.mark.slow

EXPECTED = {
    "alarm": 200,
    "own_timers": [[True, 1], [True, 1]],
    "signals_reach_the_main_thread": True,
    "sleeps_in_c": [0],
    "subprocesses": "(0.0, 0.0) False False []\n",
    "forks": [*range(20), 1, 2],
    "own_profiler": ["<built-in method time.thread_time>", "burn"],
    "own_debugger": ["burn"],
    "threads_and_randomness": [["MainThread"], 0.13436424411240122],
    "objects_die_on_time": 0,
    "event_loop": "done",
    "own_sitecustomize": "path",
    "takes_the_profilers_signal": 0,
}


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    options = {"master": "local[1]", "env": {"PYTHONPATH": job("path")}}
    options["conf"] = {"spark.sparkflame.budget": "50%", "spark.sparkflame.interval": "5ms"}
    return [
        run_job(tmp_path_factory.mktemp("behaviours"), job("behaviours.py"), profiled=on, **options)
        for on in (False, True)
    ]


@pytest.mark.parametrize("case", EXPECTED)
def test_it_behaves_as_without_the_profiler(runs, case):
    plain, profiled = runs
    assert profiled.results[case] == plain.results[case] == EXPECTED[case]


def test_recursion_has_as_much_room_and_the_cut_is_counted(runs):
    plain, profiled = runs
    assert profiled.results["deep_recursion"] == plain.results["deep_recursion"] > 900
    assert profiled.profile.filter(focus=r"^\[truncated\]").filter(focus="^burn_at").total > 300
    assert any("too deep" in line for line in profiled.log)


def test_an_exception_arrives_with_the_same_traceback(runs):
    plain, profiled = runs
    assert profiled.results["raises"] == plain.results["raises"]
    assert 'KeyError: "the job\'s own"' in plain.results["raises"]


@pytest.mark.parametrize(
    "case", ["forks", "own_profiler", "own_debugger", "takes_the_profilers_signal"]
)
def test_the_profiler_was_there_all_the_while(runs, case):
    assert runs[1].profile.filter(focus=rf"^{case} \(").total > 100


def test_the_summary_says_when_sampling_had_to_give_way(runs):
    assert any("own debugger, profiler or signal handler" in line for line in runs[1].log)
