"""Findings that rest on Spark's figures, and the elapsed time, on small exact profiles."""

import pytest
from support.profiles import EPOCH, SECOND, cli, sample, write_segment

import sparkflame
from sparkflame.frames import kind_of
from sparkflame.worker import set_up


def at(seconds):
    return EPOCH + int(seconds * SECOND)


def stage(number, start, end, tasks=4, busy=4, query=0, **more):
    """It has no samples: only the time that a clock measured."""
    total = {"tasks": tasks, "wall_us": int(busy * (end - start) * SECOND)}
    about = {"id": number, "query": query, "name": "count", "slots": min(tasks, 4), "cores": 4}
    return {
        **about,
        "start": at(start),
        "end": at(end),
        "total": total,
        "partitions": tasks,
        **more,
    }


def query(number, start, end, *plan):
    about = {"id": number, "source": f"etl.py:{number + 10}", "description": ""}
    return {**about, "start": at(start), "end": at(end), "plan": list(plan)}


def operator(depth, detail, stages, **more):
    return {
        "depth": depth,
        "name": detail.split(" ")[0],
        "detail": detail,
        "stages": stages,
        **more,
    }


def explained(folder, stages, *driver, **records):
    samples = [
        sample(
            "[unsampled]",
            each["total"]["wall_us"] / 2000,
            window=(edge - EPOCH) // (10 * SECOND),
            count=0,
            stage=each["id"],
            query=each["query"],
        )
        for each in stages
        for edge in (each["start"], each["end"] - 1)
    ]
    extra = [{"kind": kind, "entries": x} for kind, x in {"stages": stages, **records}.items()]
    write_segment(folder, [*samples, *driver], extra)
    return sparkflame.load(folder).explain()


def test_the_elapsed_time_is_divided_among_start_up_the_driver_and_the_cores(tmp_path):
    planning = "py4j.Gateway.invoke;org.apache.spark.sql.catalyst.rules.RuleExecutor.execute"
    explanation = explained(
        tmp_path,
        [stage(0, 3, 5), stage(1, 5, 9, busy=1), stage(2, 7, 9, busy=1)],
        sample(planning, 1000, role="driver", state="running"),
        queries=[query(0, 3, 9.5, operator(0, "Execute Insert", []))],
        runs=[{"id": 1, "start": at(0), "ready": at(2), "end": at(10)}],
    )
    assert {row.part: row.time for row in explanation.elapsed} == {
        "start-up": 2000,
        "the driver alone: planning": 1000,
        "the driver alone: committing": 500,
        "the driver alone: waiting": 500,
        "stages, with the cores busy": 3500,
        "stages, with cores idle": 2500,
    }
    assert cli("explain", tmp_path).stdout.splitlines()[2] == "Elapsed: 10.0 s"


@pytest.mark.parametrize(("files", "mean", "kinds"), [(900, 2000, 1), (900, 10**8, 0), (9, 9, 0)])
def test_small_files_need_no_samples(tmp_path, files, mean, kinds):
    metrics = {"files_read": files, "bytes_read": files * mean}
    scan = operator(0, "Scan csv", [0], metrics=metrics, path="s3a://logs", source="etl.py:3")
    found = explained(tmp_path, [stage(0, 0, 3)], queries=[query(0, 0, 3, scan)])
    evidence = [(x.kind, x.evidence["path"], x.evidence["source"]) for x in found]
    assert evidence == [("small-files", "s3a://logs", "etl.py:3")] * kinds


@pytest.mark.parametrize(
    ("detail", "cause", "advice"),
    [
        ("Scan JDBCRelation(orders)", "jdbc", "partitionColumn"),
        ("Range", "few partitions", "repart"),
    ],
)
def test_idle_cores_name_their_cause(tmp_path, detail, cause, advice):
    plan = query(0, 0, 8, operator(0, detail, [0]))
    (finding,) = explained(tmp_path, [stage(0, 0, 8, tasks=1, busy=1)], queries=[plan])
    assert (finding.evidence["cause"], finding.evidence["cost_ms"]) == (cause, 6000)
    assert finding.evidence["saving_ms"] == 4500
    assert advice in finding.advice


def test_a_selection_counts_only_its_own_time(tmp_path):
    waiting = sample("run (etl.py:1)", 1, window=1, role="driver")
    explained(
        tmp_path,
        [stage(0, 0, 18, tasks=1, busy=1)],
        waiting,
        runs=[{"id": 1, "start": at(0), "ready": at(0), "end": at(20)}],
    )
    profile = sparkflame.load(tmp_path)
    assert sum(row.time for row in profile.filter(last=1).explain().elapsed) == 10_000
    parts = {row.part: row.time for row in profile.filter(role="driver").explain().elapsed}
    assert parts["stages, with cores idle"] == 6000


@pytest.mark.parametrize(("name", "kinds"), [("Union", []), ("Project", ["exploding-join"])])
def test_a_join_is_compared_with_all_the_rows_of_a_union(tmp_path, name, kinds):
    tables = [operator(2, "Range", [0], metrics={"rows": 10**6})] * 30
    join = operator(0, "BroadcastHashJoin [k#1], [k#2], Inner", [0], metrics={"rows": 3 * 10**7})
    plan = [join, operator(1, name, [0]), *tables, operator(1, "Range", [], metrics={"rows": 999})]
    found = explained(tmp_path, [stage(0, 0, 8)], queries=[query(0, 0, 8, *plan)])
    assert [each.kind for each in found] == kinds


@pytest.mark.parametrize("damage", [{"source": 5}, {"failed": "1"}, {"end": 2**62}, {"error": []}])
def test_a_damaged_record_is_named_and_skipped(tmp_path, damage):
    record = {"kind": "stages", "entries": [stage(0, 0, 8) | damage]}
    write_segment(tmp_path, [sample("a", 1, stage=0)], sequence=(1, 1))
    write_segment(tmp_path, [sample("a", 1, stage=0)], [record], sequence=(2, 2))
    assert "is cut or damaged" in cli("explain", tmp_path).stderr


def test_a_lone_task_beside_a_busy_stage_leaves_no_core_idle(tmp_path):
    assert explained(tmp_path, [stage(0, 0, 8, tasks=1, busy=1), stage(1, 0, 8, busy=3)]) == []


@pytest.mark.parametrize(("second", "rows", "runs"), [("#1", 5, [2]), ("#7", 5, []), ("#1", 6, [])])
def test_only_the_same_dataframe_with_the_same_rows_is_recomputed(tmp_path, second, rows, runs):
    def filtering(number, column, rows):
        step = operator(0, f"Filter f(id{column})", [number], metrics={"rows": rows})
        return query(number, 8 * number, 8 * number + 8, step, operator(1, "Range", [number]))

    stages = [stage(0, 0, 8), stage(1, 8, 16, query=1)]
    found = explained(tmp_path, stages, queries=[filtering(0, "#1", 5), filtering(1, second, rows)])
    assert [each.evidence["runs"] for each in found] == runs
    assert all(each.evidence["lines"] == ["etl.py:10", "etl.py:11"] for each in found)


def test_findings_are_ranked_by_the_elapsed_time_that_they_cost(tmp_path):
    wasteful = stage(0, 0, 10, wasted_us=16 * SECOND, failed=2, error="FetchFailed")
    found = explained(tmp_path, [wasteful, stage(1, 10, 18, tasks=1, busy=1)])
    costs = [(each.kind, each.evidence["cost_ms"]) for each in found]
    assert costs == [("idle-cores", 6000), ("retries", 4000)]


@pytest.mark.parametrize(("first", "kinds"), [(True, []), (False, ["straggler"])])
def test_a_cores_first_task_is_no_straggler(tmp_path, first, kinds):
    slow = {"task": 9, "executor": "1", "wall_us": 9 * SECOND, "first": first}
    record = stage(0, 0, 9, busy=12 / 9, slowest=[slow], median={**slow, "wall_us": SECOND})
    samples = [sample("a.B.work", 6000, count=300, stage=0, task=task) for task in (9, 10)]
    write_segment(tmp_path, samples, [{"kind": "stages", "entries": [record]}])
    assert [each.kind for each in sparkflame.load(tmp_path).explain()] == kinds


def test_a_function_that_is_all_one_library_call_is_a_hot_spot(tmp_path):
    stack = "score (etl.py:5);sort (numpy/_core/fromnumeric.py:950)"
    write_segment(tmp_path, [sample(stack, 9000, count=400, line=1092, source="etl.py:9")])
    (finding,) = sparkflame.load(tmp_path).explain()
    assert finding.kind == "hot-spot"
    assert (finding.evidence["source"], finding.evidence["line"]) == ("etl.py:9", 9)


def test_only_calls_that_depend_on_no_argument_and_no_loop_are_set_up():
    def look_up(key, connect=None):
        if key is None:
            return None
        table = dict(a=1)  # noqa: C408
        table.update(b=2)
        print()
        for step in range(3):
            width = len(str(step))
        found = table.get(key)
        return table.get(width), str(found)

    first = look_up.__code__.co_firstlineno
    assert set_up.lines_of(look_up.__code__) == {first + 3, first + 4}


def test_windows_split_a_profile_in_order(tmp_path):
    write_segment(tmp_path, [sample("a", 1), sample("b", 5, window=1)])
    names = ["2027-01-15T08:00:00Z", "2027-01-15T08:00:10Z"]
    groups = sparkflame.load(tmp_path).group("window")
    assert [(name, part.total) for name, part in groups.items()] == list(zip(names, [1, 5]))
    merged = cli("merge", "--by", "window", tmp_path).stdout
    assert merged == f"window={names[0]};a 1\nwindow={names[1]};b 5\n"


@pytest.mark.parametrize(
    "frame",
    [
        "__pthread_mutex_lock.localalias",
        "__memmove_avx_unaligned_erms.S",
        "./nptl/futex-internal.c",
        "find_spec (_distutils_hack/__init__.py:102)",
        "jakarta.servlet.http.HttpServlet.service",
    ],
)
def test_a_systems_frame_is_not_the_users(frame):
    assert kind_of(frame) != "user"


def test_the_state_store_has_a_category(tmp_path):
    store = "org.apache.spark.sql.execution.streaming.state.RocksDB.commit"
    write_segment(tmp_path, [sample(f"a.B.c;{store};java.io.File.renameTo", 5)])
    assert list(sparkflame.load(tmp_path).categories().category) == ["state store"]
