"""The driver's bounds: what Java compacts and writes, Python must read back whole."""

import pytest
from support.profiles import cli, folded

import sparkflame

START = 1_800_000_000_000
MEGABYTE = 1 << 20


def stored(jvm, folder, windows, rows, settings=(), max_bytes=64 * MEGABYTE, tasks=20, leaves=20):
    store = jvm.probes.Stored(str(folder), dict(settings), max_bytes)
    for window in range(windows):
        now = START + window * 10_000
        store.add(jvm.probes.Tables.random(window, now, rows, tasks, leaves), now)
    store.finish(START + windows * 10_000)
    return sparkflame.load(folder)


def test_old_segments_are_compacted_and_recent_windows_stay(jvm, tmp_path):
    profile = stored(jvm, tmp_path, windows=200, rows=50, settings={"history": "10"})
    assert profile.total == 200 * 50
    assert len(list(tmp_path.glob("segments/*"))) < 40
    assert profile.filter(last=10).total == 10 * 50
    assert profile.coverage.gaps() == []


def test_a_full_archive_gives_up_detail_and_says_so_but_keeps_the_total(jvm, tmp_path):
    profile = stored(jvm, tmp_path, 60, 3000, max_bytes=MEGABYTE, tasks=5000, leaves=5000)
    assert profile.total == 60 * 3000
    assert len(profile.to_pandas()) < MEGABYTE / 80
    assert profile.filter(focus=r"\[truncated\]").total * 1000 == pytest.approx(
        profile.coverage.counters["truncated_us"]
    )
    assert any("[truncated]" in gap for gap in profile.coverage.gaps())
    assert sum(folded((tmp_path / "profile.folded").read_text()).values()) == profile.total


def test_the_slowest_task_keeps_its_label(jvm, tmp_path):
    store = jvm.probes.Stored(str(tmp_path), {}, MEGABYTE)
    table = jvm.probes.Tables.random(0, START, 5000, 5000, 3)
    jvm.probes.Tables.add(table, START, 1, 99_999, "root;straggler", 60_000_000)
    store.add(table, START)
    store.finish(START)
    profile = sparkflame.load(tmp_path)
    assert profile.filter(task=99_999).total == 60_000
    assert profile.to_pandas().task.nunique() == 3 * 5
    assert profile.to_pandas().stage.notna().all()


def test_retention_deletes_old_windows_and_says_so(jvm, tmp_path):
    profile = stored(jvm, tmp_path, windows=50, rows=10, settings={"retention": "100s"})
    assert profile.total == 10 * 10
    assert "lacks 40 of its 51 segments" in profile.coverage.gaps()[0]


def test_both_languages_fold_odd_frames_and_fractions_alike(jvm, tmp_path):
    store = jvm.probes.Stored(str(tmp_path), {}, MEGABYTE)
    table = jvm.io.sparkflame.model.Table()
    for index in range(100):
        jvm.probes.Tables.add(table, START, 0, 0, f'a "b"\\\n\x01;日本語 {index}', 400)
    store.add(table, START)
    store.finish(START)
    text = (tmp_path / "profile.folded").read_text()
    assert text == cli("merge", tmp_path).stdout
    assert sum(folded(text).values()) == 40
    assert all(stack.startswith('a "b"\\  ;日本語 ') for stack in folded(text))


def test_a_window_with_too_many_executors_keeps_its_total_and_its_straggler(jvm):
    own = jvm.io.sparkflame
    archive = own.store.Archive(own.config.Settings({}, ""), MEGABYTE)
    collector = own.driver.Collector(archive, own.driver.ExecutorTracker(), 10_000)
    for executor in range(40):
        message = own.wire.Message()
        message.table.addAll(jvm.probes.Tables.random(executor, START, 200, 5000, 3))
        if executor == 39:
            jvm.probes.Tables.add(message.table, START, 1, 99_999, "root;straggler", 60_000_000)
        collector.receive(own.wire.Encoder(str(executor)).encode(message))
    collector.seal(START, True, [])
    table = own.store.Segment.merge(archive.segments())
    assert table.size() <= archive.maxRows()
    assert jvm.probes.Tables.wall(table) == 40 * 200_000 + 60_000_000
    tasks = {row.labels.get(own.model.Label.TASK) for row in table.rows().toArray()}
    assert "99999" in tasks
    assert 0 < table.coverage.get(own.model.Coverage.Counter.COARSENED_US) <= 40 * 200_000


def test_a_crowded_run_keeps_its_stacks_and_each_stages_slowest_and_typical_tasks(jvm, tmp_path):
    store = jvm.probes.Stored(str(tmp_path), {}, 4 * MEGABYTE)
    own = jvm.io.sparkflame
    collector = own.driver.Collector(store.archive, own.driver.ExecutorTracker(), 10_000)
    for window in range(96):
        jvm.probes.Tables.crowd(collector, START, window)
        collector.seal(START + window * 10_000, False, [])
    store.finish(START + 96 * 10_000)
    profile = sparkflame.load(tmp_path)
    assert profile.coverage.counters["coarsened_us"] > 0.9 * 1000 * profile.total
    assert profile.coverage.counters["truncated_us"] == 0
    stages = profile.group("stage")
    assert sorted(stages) == list(range(16))
    for stage, part in stages.items():
        times = {task: each.total for task, each in part.group("task").items()}
        assert times[1_000_000 + stage] >= 3 * 40
        assert 2 * 40 in times.values()
