"""The mistakes that Spark users make, in real jobs, and jobs that only look like them."""

import json
from pathlib import Path

import pytest
from support.cluster import job, run_job
from support.profiles import cli

import sparkflame

pytestmark = pytest.mark.slow

JOB = job("mistakes.py")
MISTAKES = {
    "small_files": ("small-files", {"files": 2000}),
    "small_output": ("small-files", {"files": 500}),
    "recomputed": ("recomputation", {"runs": 3}),
    "many_to_many": ("exploding-join", {"keys": "k", "rows_out": 270_000_000}),
    "cross_join": ("exploding-join", {"keys": None, "rows_in": [48_000, 48_000]}),
    "coalesced": ("idle-cores", {"cause": "coalesce", "tasks": 1, "cores": 2}),
    "unpartitioned_window": ("idle-cores", {"cause": "window"}),
    "one_gzip": ("idle-cores", {"cause": "gzip"}),
    "tiny_tasks": ("tiny-tasks", {"tasks": 1500}),
    "retried": ("retries", {"failed": 4, "error": "ConnectionError: the service is busy"}),
    "falling_behind": ("falling-behind", {"trigger_ms": 1000}),
    "per_row_set_up": ("hot-spot", {}),
    "library_call": ("hot-spot", {}),
    "collected": ("driver-bound", {"cause": "collecting"}),
    "column_loop": ("driver-bound", {"cause": "planning"}),
}
HEALTHY = ["cached", "one_to_many", "small_last_stage", "many_busy_tasks", "keeping_up"]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    # The optimising JIT stays on: without it, the shares of these jobs are not a user's.
    home = tmp_path_factory.mktemp("mistakes")
    return run_job(home, JOB, *MISTAKES, *HEALTHY, "long_digests", env={"JAVA_TOOL_OPTIONS": ""})


def block(run, name):
    return sparkflame.load(run.home / "blocks" / name)


@pytest.mark.parametrize("name", MISTAKES)
def test_the_mistake_is_the_first_finding_with_its_line_and_figures(run, name):
    kind, figures = MISTAKES[name]
    first = block(run, name).explain()[0]
    assert first.kind == kind
    assert {key: first.evidence[key] for key in figures} == figures
    file, _, line = first.evidence["source"].partition(":")
    assert file == "mistakes.py"
    assert Path(JOB).read_text().splitlines()[int(line) - 1].endswith(f"# {name}")
    assert 0 < first.evidence["saving_ms"] <= first.evidence["cost_ms"]


@pytest.mark.parametrize("name", HEALTHY)
def test_a_look_alike_gets_an_answer_and_no_finding(run, name):
    explanation = block(run, name).explain()
    assert explanation == []
    assert {"query", "operator", "function"} <= {row.what for row in explanation.costliest}
    assert all(row.source.startswith("mistakes.py:") for row in explanation.costliest)


def test_the_parts_of_the_elapsed_time_add_up_to_the_run(run):
    for profile in (run.profile, block(run, "coalesced")):
        (recorded,) = profile.workload.runs.values()
        total = sum(row.time for row in profile.explain().elapsed)
        assert total == pytest.approx((recorded["end"] - recorded["start"]) / 1000, rel=0.01)
    parts = {row.part: row.share for row in block(run, "coalesced").explain().elapsed}
    assert parts["stages, with cores idle"] > 0.3


def test_time_in_the_jvms_own_sha_512_code_stays_with_its_expression(run):
    profile = block(run, "long_digests")
    hashing = profile.filter(focus=r"^sha512_implCompress|\.SHA5\.")
    assert hashing.filter(focus=r"AS digest \(expression\)$").total > 0.8 * hashing.total


def test_a_stream_is_split_by_batch_and_by_window(run):
    folder = run.home / "blocks" / "falling_behind"

    def groups(label, *options):
        rows = json.loads(cli("top", "--json", "--by", label, *options, folder).stdout)["functions"]
        return list(dict.fromkeys(row[label] for row in rows))

    assert set(groups("batch")) >= set(range(7))
    assert groups("batch", "--batch", "3") == [3]
    assert groups("window") == sorted(groups("window"))
    assert len(set(groups("description")) - {None}) == 1
