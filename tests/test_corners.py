"""One job with secrets, a barrier task, a long silence and a streaming query."""

import gzip
import re

import pytest
from support.cluster import job, run_job, stages_of
from support.profiles import share

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    conf = {"spark.sparkflame.budget": "5%", "spark.sparkflame.window": "2s"}
    # Names must not wait for Spark's own news of a running task.
    conf |= {"spark.executor.heartbeatInterval": "100s", "spark.network.timeout": "600s"}
    return run_job(
        tmp_path_factory.mktemp("corners"), job("corners.py"), master="local[2]", conf=conf
    )


def test_no_secret_is_stored(run):
    stored = b"".join(gzip.decompress(path.read_bytes()) for path in run.folder.glob("segments/*"))
    stored += (run.folder / "manifest.json").read_bytes()
    assert re.findall(rb"LEAK\d", stored) == []
    assert re.search(rb"Filter \(isnotnull\(password#\d+\) AND \(password#\d+ = \*", stored)


def test_workers_are_found_in_a_barrier_task_and_after_it(run):
    for description, millis in (("barrier", 1000), ("after the barrier", 8000)):
        stage = run.profile.filter(stage=stages_of(run.events, description))
        in_nap = stage.filter(focus=r"^nap \(corners\.py")
        assert in_nap.total == pytest.approx(millis, rel=0.3)
        assert share(in_nap, r"ReaderIterator\.hasNext") == 1
    assert not any("could not" in line for line in run.log)


def test_a_long_sleep_is_in_each_of_its_windows(run):
    rows = run.profile.filter(description="after the barrier", focus="^nap ").to_pandas()
    assert rows.start.nunique() >= 3


def test_under_foreach_batch_each_plan_names_its_own_operators(run):
    assert run.results == {"streamed": 400_000}

    def innermost_operators(function):
        found = {}
        for stack, time in run.profile.filter(focus=function).stack_totals().items():
            generated = [frame for frame in stack if "GeneratedIterator" in frame]
            name = generated[-1].rpartition(" (")[0] if generated else ""
            found[name] = found.get(name, 0) + time
        return found

    for function, own, foreign in (("MD5", "Filter", "Generate"), ("SHA2", "Project", "Filter")):
        found = innermost_operators(rf"^sun\.security\.provider\.{function}")
        named = sum(time for name, time in found.items() if own in name)
        assert named > 0.9 * sum(found.values()) > 0, found
        assert not any(foreign in name for name in found), found

    names = {frame for stack in run.profile.stack_totals() for frame in stack}
    assert [
        name for name in names if re.search(r"Filter.*Generate .*GeneratedIterator", name)
    ] == []
