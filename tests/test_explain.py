"""Findings and categories on small, exact profiles, and on other tools' files."""

import json

import pytest
from support import TESTS
from support.profiles import EPOCH, SECOND, cli, records, sample, write_segment

import sparkflame

YARN = "org.apache.hadoop.yarn"
LOOP = f"java.lang.Thread.run;{YARN}.event.AsyncDispatcher$1.run"
TRANSITION = f"{LOOP};{YARN}.event.AsyncDispatcher.dispatch;{YARN}.StatusUpdate.transition"
TASK = "org.apache.spark.executor.Executor$TaskRunner.run"


@pytest.fixture
def file(tmp_path):
    def write(stacks):
        path = tmp_path / "profile.folded"
        path.write_text("".join(f"{stack} {count}\n" for stack, count in stacks.items()))
        return path

    return write


def explained(*arguments):
    return json.loads(cli("explain", "--json", *arguments).stdout)


def kinds(*arguments):
    return [finding["kind"] for finding in explained(*arguments)["findings"]]


def test_a_busy_dispatcher_and_its_hot_spot_are_found_in_a_folded_file(file):
    stacks = {f"{TRANSITION};{YARN}.Status.getCapability": 900, TRANSITION: 100, "a.B.c": 200}
    loop, spot = explained(file(stacks))["findings"]
    assert (loop["kind"], spot["kind"]) == ("event-loop", "hot-spot")
    assert "cannot show whether it ever idles" in loop["evidence"]["summary"]
    assert spot["share"] == 0.75
    assert spot["evidence"]["summary"] == (
        f"90% of {YARN}.StatusUpdate.transition is {YARN}.Status.getCapability."
    )


def test_a_dispatcher_that_mostly_waits_is_no_finding(file):
    idle = f"{LOOP};java.util.concurrent.LinkedBlockingQueue.take;jdk.internal.misc.Unsafe.park"
    assert kinds(file({TRANSITION: 400, idle: 600})) == []
    assert kinds(file({TRANSITION: 950, idle: 50})) == ["event-loop"]


@pytest.mark.parametrize(
    ("kind", "below", "function"),
    [
        ("logging", "org.slf4j.Logger.info;org.apache.log4j.Category.log", "com.acme.Job.step"),
        ("logging", "com.acme.Job.logInfo;ch.qos.logback.classic.Logger.info", "com.acme.Job.step"),
        ("logging", "run (job.py:3);info (logging/__init__.py:1489)", "run (job.py:3)"),
        (
            "lock",
            "java.util.concurrent.locks.ReentrantLock.lock;sun.misc.Unsafe.park",
            "com.acme.Job.step",
        ),
        ("spill", "org.apache.spark.util.collection.ExternalSorter.spill", "com.acme.Job.step"),
        ("worker-startup", "f (job.py:1);_load (<frozen importlib._bootstrap>:9)", "f (job.py:1)"),
        (
            "python-udf",
            "org.apache.spark.sql.execution.python.BatchEvalPythonExec.evaluate",
            "com.acme.Job.step",
        ),
    ],
)
def test_findings_that_need_only_stacks(file, kind, below, function):
    caller = f"{TASK};com.acme.Job.step"
    (finding,) = explained(file({f"{caller};{below}": 600, caller: 400}))["findings"]
    assert (finding["kind"], finding["share"]) == (kind, 0.6)
    assert finding["evidence"]["function"] == function
    assert kinds(file({f"{caller};{below}": 50, caller: 950})) == []


def test_too_few_samples_claim_nothing(file):
    path = file({"a.B.c;org.slf4j.Logger.info": 19, "a.B.c": 1})
    assert kinds(path) == []
    assert "Too few samples" in cli("explain", path).stdout


def test_a_wrapper_is_no_hot_spot(file):
    assert kinds(file({"a.B.main;a.B.run;a.B.work": 980, "a.B.main;a.B.run": 20})) == []
    assert kinds(file({"a.B.run;a.B.work": 980, "a.B.run;a.B.rest": 20})) == ["hot-spot"]


def test_idle_threads_do_not_hide_a_finding(file):
    idle = "java.lang.Thread.run;jdk.internal.misc.Unsafe.park"
    assert kinds(file({"a.B.c;org.slf4j.Logger.info": 90, "a.B.c": 10, idle: 9000})) == ["logging"]


def stage_record(slowest, median, **more):
    total = {"tasks": 4, "wall_us": slowest["wall_us"] + 3 * median["wall_us"], **more}
    times = {"start": EPOCH, "end": EPOCH + slowest["wall_us"], "slots": 4}
    entry = {"id": 1, "name": "count", "total": total, "slowest": [slowest], "median": median}
    return {"kind": "stages", "entries": [entry | times]}


def test_workers_that_start_once_are_no_finding_and_the_share_is_explained(tmp_path):
    task = {"task": 7, "executor": "1", "wall_us": SECOND}
    importing = "f (job.py:1);_load (<frozen importlib._bootstrap>:9)"
    samples = [sample(each, 4000, count=200, stage=1, task=7) for each in (importing, "a.B.c")]
    write_segment(tmp_path, samples, [stage_record(task, task)])
    result = explained(tmp_path)
    assert result["findings"] == []
    assert "The profile is short" in result["notes"][1]
    assert "Starting Python workers takes 50%" in result["notes"][2]


@pytest.mark.parametrize(
    ("tasks", "slots", "slowest_ms", "unlabelled_ms", "coarsened_us", "expected"),
    [
        pytest.param(24, 3, 1000, 6000, 0, ["worker-startup"], id="in every short task"),
        pytest.param(24, 3, 200, 3000, 0, ["worker-startup"], id="in every very short task"),
        pytest.param(1200, 100, 390, 30_000, 0, [], id="once for each of many slots"),
        pytest.param(1200, 100, 3000, 290_000, SECOND, [], id="once, with the labels lost"),
        pytest.param(200, 10, 1200, 140_000, SECOND, ["worker-startup"], id="often, labels lost"),
    ],
)
def test_starts_in_tasks_with_no_label_are_counted(
    tmp_path, tasks, slots, slowest_ms, unlabelled_ms, coarsened_us, expected
):
    importing = "f (job.py:1);_load (<frozen importlib._bootstrap>:9)"
    task = {"task": 7, "executor": "1", "wall_us": slowest_ms * 1000}
    record = stage_record(task, task, tasks=tasks, wall_us=unlabelled_ms * 1000)
    record["entries"][0]["slots"] = slots
    samples = [sample(importing, unlabelled_ms, count=300, stage=1)]
    coverage = {"counters": {"coarsened_us": coarsened_us}}
    write_segment(tmp_path, samples, [record], coverage=coverage)
    assert kinds(tmp_path) == expected


def test_a_first_task_that_only_warms_up_is_no_straggler(tmp_path):
    slow = {"task": 7, "executor": "1", "wall_us": 9 * SECOND}
    record = stage_record(slow, {"task": 8, "executor": "1", "wall_us": SECOND})
    rest = sample("a.B.work", 4000, count=200, stage=1, task=8)
    for below, expected in (("java.lang.ClassLoader.loadClass", []), ("a.B.odd", ["straggler"])):
        first = sample(f"a.B.work;{below}", 8000, count=400, stage=1, task=7)
        write_segment(tmp_path, [first, rest], [record])
        assert kinds(tmp_path) == expected


def test_collections_are_taken_out_of_the_other_categories(tmp_path):
    task = {"task": 1, "executor": "1", "wall_us": SECOND}
    samples = [
        sample("a.B.c", 3000, stage=1),
        sample("a.B.c;java.util.regex.M.find", 1000, stage=1),
    ]
    write_segment(tmp_path, samples, [stage_record(task, task, gc_us=SECOND)])
    table = sparkflame.load(tmp_path).categories()
    assert dict(zip(table["category"], table["time"])) == {
        "user JVM code": 2250,
        "GC": 1000,
        "regex": 750,
    }


@pytest.mark.parametrize(
    ("frame", "category"),
    [
        ("com.fasterxml.jackson.core.JsonParser.nextToken", "JSON"),
        ("loads (json/__init__.py:299)", "JSON"),
        ("sub (re/__init__.py:178)", "regex"),
        ("net.jpountz.lz4.LZ4JNI.LZ4_compress_limitedOutput", "compression"),
        ("org.apache.parquet.hadoop.ParquetFileReader.readNextRowGroup", "scan"),
        ("dumps (pyspark/serializers.py:455)", "Python serialisation"),
        ("f (job.py:1);apply (pandas/core/series.py:1)", "user Python"),
        ("java.util.HashMap.get", "user JVM code"),
    ],
)
def test_built_in_categories(file, frame, category):
    (row,) = explained(file({f"com.acme.Job.run;{frame}": 1}))["categories"]
    assert (row["category"], row["share"]) == (category, 1)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_own_categories_take_all_below_them(file, tmp_path, encoding):
    rules = tmp_path / "rules.txt"
    rules.write_bytes("# ours\r\n\r\nGéo = ^com\\.acme\\.geo\\. \r\n".encode(encoding))
    path = file({"com.acme.geo.Index.find;java.util.regex.M.find": 3, "java.util.regex.M.find": 1})
    rows = explained(path, "--categories", rules)["categories"]
    assert [(row["category"], row["share"]) for row in rows] == [("Géo", 0.75), ("regex", 0.25)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a = (", "bad regular expression in line 1"),
        ("a = b\nc", "in line 2"),
        ("a = x{99999999999999999999}", "bad regular"),
        ("", "has no line"),
    ],
)
def test_bad_categories_are_refused_by_line(file, tmp_path, text, message):
    (tmp_path / "rules.txt").write_text(text)
    result = cli("explain", file({"a": 1}), "--categories", tmp_path / "rules.txt", expect=2)
    assert message in result.stderr


def test_categories_by_stage(tmp_path):
    write_segment(tmp_path, [sample("a.B.c", 3, stage=1), sample("f (job.py:1)", 1, stage=2)])
    rows = explained(tmp_path, "--by", "stage")["categories"]
    assert [(row["stage"], row["category"]) for row in rows] == [
        (1, "user JVM code"),
        (2, "user Python"),
    ]


def test_callers_and_callees_add_up_to_the_functions_total(file):
    path = file({"x.A.a;x.F.f;x.G.g": 6, "x.B.b;x.F.f;x.F.f": 3, "x.F.f;x.H.ff": 1, "x.A.a": 50})

    def shares(side):
        rows = json.loads(cli("top", path, f"--{side}", "f", "--json").stdout)[side]
        return {row["function"]: row["share"] for row in rows}

    assert shares("callers") == {"x.A.a": 0.6, "x.B.b": 0.3, "(root)": 0.1}
    assert shares("callees") == {"x.G.g": 0.6, "(self)": 0.3, "x.H.ff": 0.1}
    assert "60.0%  x.G.g" in cli("top", path, "--callees", "x.F.f").stdout
    assert "fits 5 functions" in cli("top", path, "--callers", "x.", expect=2).stderr
    assert "no function" in cli("top", path, "--callers", "nothing", expect=2).stderr


def test_findings_stay_text_in_the_report(file, viewer, tmp_path):
    name = "<img src=x onerror=alert(1)> (job.py:1)"
    cli("report", file({f"{name};org.slf4j.Logger.info": 500}), "-o", tmp_path / "page.html")
    assert name in viewer.open(tmp_path / "page.html").text("#findings")


@pytest.mark.parametrize(
    "damage",
    [{"total": None}, {"median": None}, {"slots": "4"}, {"total": {"tasks": 1, "gc_us": "x"}}],
)
def test_a_damaged_stage_record_is_named_and_skipped(tmp_path, damage):
    task = {"task": 1, "executor": "1", "wall_us": SECOND}
    record = stage_record(task, task)
    record["entries"][0] |= damage
    write_segment(tmp_path, [sample("a", 1, stage=1)], sequence=(1, 1))
    write_segment(tmp_path, [sample("a", 1, stage=1)], [record], sequence=(2, 2))
    assert "is cut or damaged" in cli("report", tmp_path, "-o", "-").stderr


def test_it_says_what_it_could_not_judge_in_an_older_profile():
    notes = explained(TESTS / "stored" / "format-1")["notes"]
    assert any("were not judged" in note for note in notes)


@pytest.mark.parametrize("metric", ["alloc", "lock"])
def test_a_metric_that_is_not_all_time_gives_no_finding(tmp_path, metric):
    samples = [sample(TRANSITION, 9000, count=500, state="blocked")]
    segment = records(samples)
    extra = segment[4] | {"values": {"wall": [9 * SECOND], metric: [9 * SECOND]}}
    write_segment(tmp_path, samples, [extra])
    assert kinds(tmp_path, "--metric", metric) == []
    assert "lock" in kinds(tmp_path)
