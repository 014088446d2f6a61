"""Samples and clocks to rows, on a clock that the test moves, with no Spark."""

import random

import pytest

READER = "org.apache.spark.api.python.BasePythonRunner$ReaderIterator.hasNext"
INTERVAL = 20


@pytest.fixture
def tasks(jvm):
    return jvm.probes.Tasks()


@pytest.fixture
def sums(jvm):
    """A table's milliseconds, or its counts, by leaf frame or by a label."""
    model = jvm.io.sparkflame.model

    def of(table, column="wall", by=None):
        found = {}
        for row in table.rows().toArray():
            leaf = row.stack.frame(row.stack.depth() - 1)
            key = row.labels.get(model.Label.valueOf(by)) if by else leaf
            value = row.count if column == "count" else row.get(model.Metric.named(column)) / 1000
            found[key] = found.get(key, 0) + value
        return {key: value for key, value in found.items() if value}

    return of


def counter(table, name):
    return table.coverage.toJson()["counters"][name] / 1000


def test_samples_are_scaled_to_the_clocks_and_a_wait_gets_no_cpu(tasks, sums):
    task = tasks.start(1, 0)
    tasks.sample(task, "run;work", "running", 20, 20)
    for _ in range(3):
        tasks.sample(task, "run;sleep", "waiting", 20, 0)
    tasks.elapse(1000, 300)
    tasks.cut(task, True)
    table = tasks.settle(INTERVAL)
    assert sums(table) == {"work": 250, "sleep": 750}
    assert sums(table, "cpu") == {"work": 300}
    assert sums(table, "count") == {"work": 1, "sleep": 3}
    assert sums(table, by="TASK") == {"1": 1000}


def test_short_tasks_share_their_stages_samples_and_no_other_stages(tasks, sums):
    for number in range(10):
        task = tasks.start(number, number % 2)
        if number == 0:
            tasks.sample(task, "run;work", "running", 20, 20)
        tasks.elapse(5, 5)
        tasks.cut(task, True)
    table = tasks.settle(INTERVAL)
    assert sums(table) == {"work": 25, "[unsampled]": 25}
    assert sums(table, by="TASK") == {None: 50}


def test_an_old_sample_stands_for_two_intervals_at_most(tasks, sums):
    task = tasks.start(1, 0)
    tasks.sample(task, "run;work", "running", 20, 20)
    found = []
    for millis in (100, 30, 5000, 10):
        tasks.elapse(millis, millis)
        tasks.cut(task, False)
        table = tasks.settle(INTERVAL)
        found.append((sums(table), counter(table, "unsampled_us"), sums(table, "count")))
    assert found == [
        ({"work": 100}, 0, {"work": 1}),
        ({"work": 30}, 0, {}),
        ({"work": 10, "[unsampled]": 4990}, 4990, {}),
        ({"[unsampled]": 10}, 10, {}),
    ]


def test_both_clocks_samples_place_running_time_and_leave_waits_alone(tasks, sums):
    task = tasks.start(1, 0)
    tasks.sample(task, "run;sleep", "waiting", 30, 0)
    for leaf, wall, cpu in (("by wall", 30, 0), ("by cpu", 0, 60)):
        tasks.bothClocks(tasks.sample(task, f"run;{leaf}", "running", wall, cpu))
    tasks.elapse(400, 200)
    tasks.cut(task, True)
    table = tasks.settle(INTERVAL)
    assert sums(table) == {"sleep": 200, "by wall": 100, "by cpu": 100}
    assert sums(table, "cpu") == {"by wall": 100, "by cpu": 100}


def test_a_wait_for_python_is_divided_by_the_workers_samples(tasks, sums):
    task = tasks.start(1, 0)
    report = tasks.worker(task, 7, 1000)
    tasks.python(report, "main;parse", "running", 300, 280, 30)
    tasks.python(report, "main;fetch", "waiting", 100, 0, 10)
    tasks.python(report, "main;read_int", "input", 600, 0, 60)
    tasks.sample(task, f"run;{READER};select", "waiting", 20, 0)
    tasks.sample(task, "run;scan", "running", 20, 20)
    tasks.elapse(1000, 500)
    tasks.cut(task, True)
    table = tasks.settle(INTERVAL)
    assert sums(table) == {"scan": 500, "parse": 375, "fetch": 125}
    assert sums(table, "cpu") == {"scan": 500, "parse": 280}
    assert sums(table, "count") == {"scan": 1, "parse": 30, "fetch": 10}


@pytest.mark.parametrize("is_after_first_link", [False, True])
def test_a_wait_from_before_its_link_was_noticed_is_that_workers(
    jvm, tasks, sums, is_after_first_link
):
    task = tasks.start(1, 0)

    def wait_if(condition):
        if condition:
            tasks.sample(task, f"run;{READER};read", "waiting", 20, 0)
        tasks.elapse(30, 0)

    wait_if(not is_after_first_link)
    upstream = tasks.worker(task, 7, 900, jvm.Thread())
    wait_if(is_after_first_link)
    downstream = tasks.worker(task, 8, 900, jvm.Thread())
    tasks.python(upstream, "upstream", "running", 900, 0, 30)
    tasks.python(downstream, "downstream", "running", 900, 0, 30)
    wait_if(True)
    tasks.elapse(910, 0)
    tasks.cut(task, True)
    assert sums(tasks.settle(INTERVAL)) == {"downstream": 1000}


def test_a_wait_for_a_silent_worker_is_kept_and_counted(tasks, sums):
    task = tasks.start(1, 0)
    tasks.sample(task, f"run;{READER};select", "waiting", 20, 0)
    tasks.elapse(700, 0)
    tasks.cut(task, True)
    table = tasks.settle(INTERVAL)
    assert (sums(table), counter(table, "python_missing_us")) == ({"select": 700}, 700)


@pytest.mark.parametrize("seed", range(5))
def test_whatever_was_sampled_the_rows_add_up_to_the_clocks(tasks, sums, seed):
    dice = random.Random(seed)
    wall = 0
    for number in range(12):
        task = tasks.start(number, dice.randrange(3))
        millis = dice.choice([1, 15, 900])
        if dice.random() < 0.5:
            state = dice.choice(["running", "input", "output"])
            tasks.python(tasks.worker(task, number + 1, millis), "main;udf", state, 5, 1, 1)
        for _ in range(dice.randrange(3)):
            stack, state = dice.choice([("run;a", "running"), (f"run;{READER};b", "waiting")])
            tasks.sample(task, stack, state, dice.randint(1, 50), 0)
        tasks.elapse(millis, millis // 2)
        tasks.cut(task, True)
        wall += millis
    table = tasks.settle(INTERVAL)
    assert sum(sums(table).values()) == pytest.approx(wall, abs=0.02)
    assert counter(table, "task_us") == wall


def table_of(jvm, *rows):
    table = jvm.io.sparkflame.model.Table()
    for stage, task, millis in rows:
        jvm.probes.Tables.add(table, 0, stage, task, "run;work", millis * 1000)
    return table


def test_a_stages_straggler_keeps_its_label_though_others_fill_more_of_a_window(jvm, sums):
    slowest = jvm.io.sparkflame.accounting.SlowestTasks()
    for window in range(4):
        others = [(0, 100 * (window + 1) + number, 10_000) for number in range(5)]
        pending = jvm.io.sparkflame.model.Table()
        slowest.add(table_of(jvm, *others, (0, 1, 9_990)), pending, window > 0)
    kept = sums(pending, by="TASK")
    assert (kept["1"], sum(kept.values())) == (9_990, 59_990)
    assert len(kept) <= 4


def test_unseen_tasks_time_stays_in_its_own_stage(jvm, sums):
    model = jvm.io.sparkflame.model
    table = model.Table()
    labels = getattr(model.Labels.NONE, "with")(model.Label.STAGE, 1)
    labels = getattr(labels, "with")(model.Label.EXECUTOR, "0")
    seen = table_of(jvm, (1, 0, 10)).rows().toArray()[0]
    table.at(seen.window, labels, seen.stack, 0).add(model.Metric.WALL, 10_000)
    unseen = jvm.io.sparkflame.accounting.UnseenTasks()
    ended = [(1, "0", 10)] * 4 + [(2, "0", 10)] * 3 + [(3, "0", 900), (1, "lost", 10)]
    for stage, executor, millis in ended:
        unseen.taskEnded(stage, executor, millis * 1000, 0)
    unseen.addTo(table, ["0"], 10_000)
    assert sums(table, by="STAGE") == {"1": 40, "2": 30}
    assert sums(table) == {"work": 40, "[unsampled]": 30}


@pytest.mark.parametrize(
    ("reason", "is_crash"),
    [
        ("Executor killed by driver.", False),
        ("Container killed by YARN for exceeding physical memory limits.", False),
        ("Executor decommission: spot instance", False),
        ("Command exited with code 137", False),
        ("Command exited with code 134", True),
        ("Container from a bad node. Exit status: 134. out of memory?", True),
        ("Remote RPC client disassociated. Likely due to containers exceeding thresholds", True),
    ],
)
def test_which_losses_of_an_executor_may_be_a_crash(jvm, reason, is_crash):
    roster = jvm.io.sparkflame.driver.ExecutorTracker()
    roster.removed("1", reason)
    assert roster.hasCrash() == is_crash


def test_a_thread_that_has_ended_waited_for_a_core_as_the_others_did(jvm):
    waits = jvm.probes.Waits()
    waits.set(1, 100, 100)
    waits.set(2, 300, 0)
    assert list(waits.ratios(3)) == [2, 1, 1.25]
    waits.set(1, 200, 300)
    waits.set(2, 0, 0)
    assert list(waits.ratios(2)) == [3, 3]
