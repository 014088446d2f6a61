"""Memory's figures and findings, on small exact profiles."""

import json

import pytest
from support import TESTS
from support.browser import report_of
from support.profiles import EPOCH, SECOND, cli, sample, write_segment

import sparkflame
from sparkflame.analysis.explain.memory.leaks import steady_rise
from sparkflame.errors import SparkflameError

MB = 1 << 20
UDF = "Task.run;worker (pyspark/daemon.py:46);score (etl.py:5)"
LOST = "ExecutorLostFailure (executor 1 exited caused by one of the running tasks) Reason: "
YARN = LOST + "Container killed by YARN for exceeding physical memory limits."
CRASH = "org.apache.spark.SparkException: Python worker exited unexpectedly (crashed)"


def at(seconds):
    return EPOCH + int(seconds * SECOND)


def point(start, role="executor", executor="1", enforced=1, **sizes):
    """A second of a process with a heap of 1 GB, which is half full. Sizes are in MB."""
    usual = {"heap": 200, "live": 0, "heap_limit": 1024, "native": 150, "python": 0, "limit": 1408}
    known = {**usual, "jvm": 512 + sizes.get("native", 150), **sizes}
    total = known["jvm"] + known["python"]
    known = {"worker": known["python"], "total": total, "used": total, **known}
    times = {"start": at(start), "end": at(start + 1), "enforced": enforced}
    return {"role": role, "executor": executor, **times, **{k: x * MB for k, x in known.items()}}


def driver(start, **sizes):
    return point(start, "driver", "driver", enforced=0, **sizes)


def lines(**taken):
    return [
        {"source": f"etl.py:{name[1:]}", "taken_bytes": size * MB, "tasks": 9}
        for name, size in taken.items()
    ]


def worker(size, held=(), grew=0, limit=0, address=0, sizes=(), growth=(), task=7, **more):
    state = {"size_bytes": size * MB, "task": task, "stage": 0, "held": list(held)}
    return {
        **{"id": task, "executor": "1", "start": at(0), "end": at(9), "grew": at(grew)},
        **{"ended": False, "peak": state, "last": state, "growth": list(growth)},
        "sizes": [[number, each * MB] for number, each in enumerate(sizes, 1)],
        **{"address_bytes": address * MB, "address_limit_bytes": limit * MB, **more},
    }


def failure(error, *frames, task=7, **more):
    where = {"task": task, "stage": 0, "executor": "1"}
    about = {"id": task, "start": at(1), "end": at(9), "error": error, "frames": frames}
    return {**about, **where, **more}


def stage(number=0, start=0, end=9, **total):
    about = {"id": number, "start": at(start), "end": at(end), "slots": 1, "source": "etl.py:40"}
    return {**about, "total": {"tasks": 1, "wall_us": 1000, **total}}


def write(folder, *points, stages=None, samples=(), **records):
    stages = stages or [stage()]
    own = [sample(UDF, 1, memory=0, stage=x["id"], executor="1", source="etl.py:6") for x in stages]
    extra = [{"kind": kind, "entries": x} for kind, x in {"stages": stages, **records}.items()]
    if points:
        extra.append({"kind": "memory", **{key: [x[key] for x in points] for key in points[0]}})
    write_segment(folder, [*own, *samples], extra, coverage={"samplers": {"1": "async"}})
    return folder


def found(folder, *points, **records):
    findings = sparkflame.load(write(folder, *points, **records)).explain()
    return [each for each in findings if "memory" in each.kind]


def test_the_peaks_are_of_the_selection(tmp_path):
    points = [point(1, python=300, worker=200), point(6, python=100, heap=400), driver(2)]
    points.append(point(3, executor="2", python=500, enforced=0))
    write(tmp_path, *points, stages=[stage(0, 0, 4), stage(1, 5, 9)])

    def peaks(*filters):
        memory = json.loads(cli("explain", tmp_path, "--json", *filters).stdout)["memory"]
        return {name: size and size // MB for name, size in memory.items()}

    names = ("python_worker_peak", "executor_peak", "heap_peak", "driver_peak", "limit")
    assert peaks() == dict(zip(names, (500, 1162, 400, 662, 1408)))
    assert peaks("--executor", 1) == dict(zip(names, (200, 962, 400, 662, 1408)))
    assert peaks("--stage", 1) == dict(zip(names, (100, 762, 400, None, 1408)))
    assert "a Python worker 500 MB" in cli("explain", tmp_path).stdout


def test_memory_survives_in_a_report(tmp_path):
    write(tmp_path / "job", point(1, python=300), failures=[failure(YARN)], workers=[worker(300)])
    before, after = map(sparkflame.load, (tmp_path / "job", report_of(tmp_path / "job")))
    assert after.explain().to_json() == before.explain().to_json()
    assert len((before + after).workload.memory.points()) == 1


@pytest.mark.parametrize(
    ("failed", "sizes", "cause", "source", "advice"),
    [
        (failure(YARN), {"python": 800}, "python", 15, "memoryOverhead to at least 1664m"),
        (failure(YARN), {"native": 900}, "native", 6, "direct buffers"),
        (failure(LOST + "OOMKilled"), {"heap_limit": 2048, "jvm": 1400}, "heap", 6, "Lower spark"),
        (failure(LOST + "Command exited with code 137"), {"python": 700}, "python", 15, "Overhead"),
        (failure(LOST + "Command exited with code 52"), {}, "heap", 6, "executor.memory."),
        (failure(LOST + "heartbeat timed out"), {"live": 1000}, "heap", 6, "executor.memory."),
        (failure(LOST + "Exit status: 143."), {"heap": 950}, "heap", 6, "executor.memory."),
        (failure("OutOfMemoryError: Requested array size exceeds"), {}, "heap", 6, "No heap can"),
        (failure(CRASH), {"python": 700}, "python", 15, "memoryOverhead"),
        (failure("java.lang.OutOfMemoryError: Java heap space"), {}, "heap", 6, "more partitions"),
        (failure("java.lang.OutOfMemoryError: Direct buffer memory"), {}, "native", 6, "MaxDirect"),
        (failure("MemoryError", "f (etl.py:8)", pyspark_bytes=MB), {}, "python", 8, "pyspark.mem"),
        (failure("MemoryError", "ones (numpy/a.py:1)", "f (etl.py:8)"), {}, "python", 8, "No sett"),
    ],
)
def test_a_death_gets_its_cause_line_and_remedy(tmp_path, failed, sizes, cause, source, advice):
    workers = [worker(700, lines(_15=600, _9=50))]
    (death,) = found(tmp_path, point(8, **sizes), failures=[failed], workers=workers)
    assert (death.kind, death.evidence["cause"]) == ("out-of-memory", cause)
    assert (death.evidence["source"], death.evidence["task"]) == (f"etl.py:{source}", 7)
    assert advice in death.advice


@pytest.mark.parametrize(
    "failed",
    [
        failure(CRASH),
        failure(CRASH + ": Fatal Python error: Segmentation fault", end=at(3)),
        failure(LOST + "Container released on a *lost* node"),
        failure(LOST + "Exit status: 143."),
        failure("RuntimeError: can't start new thread", "f (etl.py:8)"),
        failure("torch.OutOfMemoryError: CUDA out of memory", "f (etl.py:8)"),
    ],
)
def test_other_failures_are_not_blamed_on_memory(tmp_path, failed):
    workers = [worker(300, lines(_15=250), grew=2)]
    assert found(tmp_path, point(8, python=300), failures=[failed], workers=workers) == []


def test_a_killed_executor_is_blamed_on_the_largest_worker_and_not_on_an_old_error(tmp_path):
    survived = failure("MemoryError", "f (etl.py:8)", task=1, end=at(-100))
    workers = [worker(150, lines(_9=100), task=6), worker(800, lines(_15=700))]
    failures = [survived, failure(YARN, task=6)]
    _, kill = found(tmp_path, point(8, python=950), failures=failures, workers=workers)
    assert (kill.evidence["task"], kill.evidence["source"]) == (7, "etl.py:15")


def test_a_full_worker_is_blamed_on_the_line_that_filled_it(tmp_path):
    workers = [worker(900, lines(_15=800), limit=1000, address=990)]
    (death,) = found(tmp_path, failures=[failure("MemoryError", "f (etl.py:8)")], workers=workers)
    assert death.evidence["source"] == "etl.py:15"
    assert "It was asking at etl.py:8." in death.evidence["summary"]


def test_a_jvms_error_names_the_users_frame_and_the_lost_executor_is_not_told_again(tmp_path):
    frames = ("java.util.Arrays.copyOf (Arrays.java:3)", "com.acme.Etl.load (Etl.scala:21)")
    failures = [failure("java.lang.OutOfMemoryError: Java heap space", *frames)]
    failures.append(failure(LOST + "Command exited with code 52", task=8))
    (death,) = found(tmp_path, point(8), failures=failures)
    assert death.evidence["source"] == "Etl.scala:21"


def test_a_full_heap_is_blamed_on_the_aggregate_that_keeps_its_values(tmp_path):
    aggregate = {"name": "ObjectHashAggregate", "detail": "partial_collect_list(a)", "stages": [0]}
    aggregate |= {"depth": 0, "expressions": [{"text": "collect_list(a)", "source": "etl.py:33"}]}
    query = {"id": 4, "start": at(0), "end": at(9), "plan": [aggregate]}
    records = {"queries": [query], "failures": [failure("java.lang.OutOfMemoryError: Java heap")]}
    (death,) = found(tmp_path, stages=[{**stage(), "query": 4}], **records)
    assert death.evidence["source"] == "etl.py:33"


def test_the_driver_has_settings_of_its_own(tmp_path):
    error = {"error": "java.lang.OutOfMemoryError: Java heap space", "frames": []}
    failed = {"id": -1, "start": at(1), "end": at(9), "query": 0, "source": "etl.py:50", **error}
    (death,) = found(tmp_path, driver(8), failures=[failed])
    assert death.evidence["source"] == "etl.py:50"
    assert "spark.driver.memory" in death.advice


@pytest.mark.parametrize(
    ("near", "more", "cause", "source"),
    [
        (point(3, python=700), {}, "python", 15),
        (point(3, python=900, enforced=0), {}, "python", 15),
        (point(3, native=800), {}, "native", 6),
        (point(3, live=950), {}, "heap", 6),
        (point(3), {"limit": 1000, "address": 950}, "python", 15),
    ],
)
def test_coming_close_is_a_finding(tmp_path, near, more, cause, source):
    (close,) = found(tmp_path, point(1), near, workers=[worker(700, lines(_15=600), **more)])
    assert (close.kind, close.evidence["died"]) == ("out-of-memory", False)
    assert (close.evidence["cause"], close.evidence["source"]) == (cause, f"etl.py:{source}")


@pytest.mark.parametrize(
    "healthy",
    [
        point(1, python=200),
        point(1, heap=15_000, heap_limit=20_480, jvm=21_000, native=520, limit=22_528),
        point(1, jvm=1200, python=400, worker=130, enforced=0),
        point(1, executor="driver", python=2000, enforced=0),
        point(1, heap=1000, live=600),
        point(1, heap=900, jvm=5400, native=4376, limit=5504),
        point(1, python=2000, enforced=0, limit=0),
    ],
)
def test_healthy_processes_get_no_finding(tmp_path, healthy):
    assert found(tmp_path, healthy) == []


@pytest.mark.parametrize(
    ("sizes", "grown"),
    [
        ([100, 140, 180, 220], 120),
        ([100, 100, 100, 130, 160, 190, 220, 220, 220], 120),
        ([100 + 5 * step - 6 * (step % 8 == 4) for step in range(24)], 115),
        ([100, 140, 180, *[220] * 16], None),
        ([60, 200, 200, 900, 900, 901], None),
        ([100, 300, 400, 410, 412, 412], None),
        ([100, 200, 300, 400, 100], None),
        ([100, 110, 120, 130], None),
    ],
)
def test_only_steady_growth_that_stays_is_a_leak(sizes, grown):
    rise = steady_rise([(number, size * MB) for number, size in enumerate(sizes)])
    assert (rise and rise.grown // MB) == grown


def test_a_workers_leak_names_the_line_that_fits_its_growth(tmp_path):
    leaking = worker(500, sizes=range(100, 501, 50), growth=lines(_9=4000, _15=410, _3=20))
    (leak,) = found(tmp_path, point(1), workers=[leaking])
    assert (leak.kind, leak.evidence["source"]) == ("memory-leak", "etl.py:15")
    assert "from 100 MB to 500 MB in 8 tasks, about 50.0 MB a task" in leak.evidence["summary"]


@pytest.mark.parametrize(
    ("figure", "cause", "source"),
    [("python", "python", "etl.py:30"), ("live", "heap", "etl.py:40")],
)
def test_a_driver_that_grows_with_each_round_leaks(tmp_path, figure, cause, source):
    points = [driver(number, **{figure: 100 + 50 * number}) for number in range(9)]
    labels = {"role": "driver", "executor": "driver", "source": "etl.py:30"}
    script = sample("<module> (etl.py:1)", 1, memory=MB, **labels)
    rounds = [stage(number, number, number + 0.5) for number in range(9)]
    (leak,) = found(tmp_path / "rounds", *points, stages=rounds, samples=[script])
    assert (leak.evidence["cause"], leak.evidence["source"]) == (cause, source)
    only_driver = sparkflame.load(tmp_path / "rounds").filter(role="driver").explain()
    assert [each.evidence for each in only_driver if "memory" in each.kind] == [leak.evidence]
    assert found(tmp_path / "once", *points) == []


def test_unused_memory_gets_the_size_that_would_do(tmp_path):
    large = point(1, heap=700, heap_limit=8192, python=400, limit=9011)
    (unused,) = found(tmp_path / "whole", large)
    assert unused.kind == "memory-unused"
    assert "spark.executor.memory=2048m and spark.executor.memoryOverhead=1024m" in unused.advice
    assert found(tmp_path / "spilled", large, stages=[stage(spilled_bytes=1)]) == []
    assert list(sparkflame.load(tmp_path / "whole").filter(stage=0).explain()) == []


def test_diff_judges_memory_without_counts(tmp_path):
    for name, sizes in {"before": (1000, 30, 5), "after": (200, 35, 15)}.items():
        grown = (sample(x, 0, count=0, memory=size * MB) for x, size in zip("abc", sizes))
        write(tmp_path / name, samples=list(grown))
    text = cli("diff", tmp_path / "before", tmp_path / "after", "--metric", "memory").stdout
    assert "memory: 1,035.0 MiB -> 250.0 MiB (-75.8%); 1 significant change\n" in text
    assert "it is not their peak" in text


@pytest.mark.parametrize("name", ["out.pb.gz", "sparkflame-memory.bytes.folded"])
def test_memory_is_read_back_as_memory(tmp_path, name):
    write(tmp_path / "job", samples=[sample("a;b", 1, memory=5 * MB)])
    cli("merge", tmp_path / "job", "--metric", "memory", "-o", tmp_path / name)
    assert sparkflame.load(tmp_path / name, metric="memory").total == 5 * MB


def test_a_released_profile_says_that_it_has_no_memory_data(viewer, tmp_path):
    (folder,) = {path.parent for path in (TESTS / "stored").rglob("segments")}
    document = json.loads(cli("explain", folder, "--json").stdout)
    assert set(document["memory"].values()) == {None}
    assert "This profile has no memory data." in document["notes"]
    assert "has no memory data" in cli("top", folder, "--metric", "memory", expect=2).stderr
    cli("report", folder, "-o", tmp_path / "old.html")
    assert viewer.open(tmp_path / "old.html").text("#memory-text") == document["notes"][-1]


@pytest.mark.parametrize(
    "damaged",
    [
        {"workers": [worker(1, address_bytes="many")]},
        {"workers": [{**worker(1), "sizes": [[1]]}]},
        {"failures": [failure("MemoryError", stage=None)]},
    ],
)
def test_damaged_records_are_refused(tmp_path, damaged):
    with pytest.raises(SparkflameError, match="damaged"):
        sparkflame.load(next(write(tmp_path, **damaged).rglob("*.gz")))


def test_the_page_charts_the_largest_executor_or_the_chosen_process(tmp_path, viewer):
    points = [point(1, python=300), point(5, python=100), point(1, executor="2"), driver(1)]
    script = sample("<module> (etl.py:1)", 1, role="driver", executor="driver")
    viewer.open(report_of(write(tmp_path / "job", *points, samples=[script])))
    assert viewer.text("#memory-text") == (
        "Memory of executor 1, the largest of 2, at its peak: 962 MB"
        " (Python 300 MB, JVM 662 MB, heap 200 MB); limit 1,408 MB"
    )
    chart = viewer.page.locator("#memory")
    chart.hover(position={"x": 0.55 * chart.bounding_box()["width"], "y": 20})
    assert "in stage 0 (etl.py:40): 762 MB" in viewer.text("#memory-text")
    viewer.page.mouse.move(0, 0)
    assert "executor 2 at its peak: 662 MB" in viewer.go(executor=2).text("#memory-text")
    assert "the driver at its peak" in viewer.go(role="driver").text("#memory-text")
    assert "it is not their peak" in viewer.go(metric="memory").text("#about")


def test_a_lines_native_share_is_in_top_and_on_the_page(tmp_path, viewer):
    own = {"source": "etl.py:9", "line": 9, "count": 20}
    samples = [sample(UDF, 900, code="native", **own), sample(UDF, 100, code="interpreter", **own)]
    folder = write(tmp_path / "job", samples=[*samples, sample(UDF, 500, state="waiting", **own)])
    assert "etl.py:9     90%  score (etl.py:5)" in cli("top", folder).stdout
    viewer.open(report_of(folder)).go(view="functions")
    assert "line 9 (99.9%, 90% native)" in viewer.text("#table")


KUBERNETES = """ExecutorLostFailure (executor 1 exited caused by one of the running tasks) Reason:
The executor with id 1 exited with exit code 137(SIGKILL, possible container OOM).

The API gave the following container statuses:
\t container name: spark-kubernetes-executor
\t termination reason: OOMKilled
"""

CHAINED = """org.apache.spark.api.python.PythonException: Traceback (most recent call last):
  File "/opt/job/etl.py", line 8, in score
    raise MemoryError("only words")
  File "/venv/lib/python3.11/site-packages/numpy/core/numeric.py", line 2, in ones
MemoryError: Unable to allocate 9 GiB for password=hunter2

During handling of the above exception, another exception occurred:

Traceback (most recent call last):
  File "/opt/job/etl.py", line 10, in score
ValueError: no
"""


def test_the_driver_reads_sparks_error_texts(jvm):
    def read(text):
        return json.loads(jvm.probes.Errors.read(text))

    assert read(KUBERNETES)["error"].endswith("container OOM). termination reason: OOMKilled")
    assert read(CHAINED)["frames"] == ["ones (numpy/core/numeric.py:2)", "score (etl.py:8)"]
    assert "hunter2" not in read(CHAINED)["error"]
    assert read(KUBERNETES.replace("caused by one of", "unrelated to")) is None
    assert read("ValueError: no") is None
