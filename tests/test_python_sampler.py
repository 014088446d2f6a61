"""The worker code by itself: on every Python that is installed, and on macOS's code path."""

import inspect
import json
import os
import stat
import subprocess
import sys

import pytest
from support.pythons import installed_pythons

from sparkflame.jar import jar_path
from sparkflame.worker import frames
from sparkflame.worker.channel import Channel
from sparkflame.worker.report import Entry, Report

SCRIPT = """
import json, sys, time
sys.path.insert(0, sys.argv[1])
sys.platform = sys.argv[2]
from _sparkflame import driver

def runs():
    until = time.process_time() + 0.02
    while time.process_time() < until:
        sum(range(500))

def sleeps():
    time.sleep(0.02)

reports = []
stop = driver.listen(reports.append, 0.005, 1)
for _ in range(40):
    runs()
    sleeps()
stop()
entries = [entry for report in reports for entry in report.entries]
print(json.dumps({
    name: [sum(getattr(e, metric) for e in entries if e.stack[-1].startswith(name))
           for metric in ("wall", "cpu")]
    for name in ("runs", "sleeps")
}))
"""


@pytest.mark.parametrize("platform", [sys.platform, "darwin"])
@pytest.mark.parametrize("python", installed_pythons())
def test_running_and_sleeping_are_told_apart(python, platform):
    command = [python, "-S", "-c", SCRIPT, f"{jar_path()}/python", platform]
    seen = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    assert seen["runs"][1] == pytest.approx(0.8, rel=0.25)
    assert seen["sleeps"][0] > 0.4
    assert seen["sleeps"][1] < 0.1


SLOW_REPORT = """
import time
from sparkflame.worker.driver import _Driver

def run(seconds):
    until = time.thread_time() + seconds
    while time.thread_time() < until:
        pass

wakes = []
class SlowOnce(_Driver):
    def on_wake(self, now):
        wakes.append(now)
        run(0.03 if len(wakes) == 1 else 0)

sampler = SlowOnce(0.01, 1, None)
sampler.start()
run(0.2)
sampler.stop()
print(len(wakes))
"""


def test_signals_go_on_after_one_fell_into_a_report():
    assert int(subprocess.check_output([sys.executable, "-c", SLOW_REPORT])) > 10


@pytest.mark.parametrize(
    ("filename", "short"),
    [
        (
            "/yarn/container_1/venv/lib/python3.11/site-packages/pandas/core/frame.py",
            "pandas/core/frame.py",
        ),
        ("/yarn/container_1/pyspark.zip/pyspark/worker.py", "pyspark/worker.py"),
        ("/opt/spark/python/pyspark/rdd.py", "pyspark/rdd.py"),
        (json.decoder.__file__, "json/decoder.py"),
        ("/on/the/driver/job.py", "job.py"),
        ("/tmp/ipykernel_4711/1234567.py", "<cell>"),
        ("<ipython-input-3-8f2d>", "<cell>"),
        ("<frozen importlib._bootstrap>", "<frozen importlib._bootstrap>"),
    ],
)
def test_a_path_is_the_same_everywhere(filename, short):
    assert frames.short_path(filename) == short


REPORT = Report(7, 1.0, 2.0, [Entry(("a (x.py:1)", "ü b (y.py:2)"), 5, "running", 2, 0.5, 0.25)], 0)


@pytest.mark.parametrize("platform", [sys.platform, "darwin"])
def test_a_program_that_the_script_turns_into_gets_no_signal(platform):
    start = SCRIPT.partition("def runs")[0] + "driver.listen(lambda _: None, 0.001, 1)\n"
    script = (
        start + "import os; os.execl(sys.executable, sys.executable, '-c', 'sum(range(10**7))')"
    )
    assert (
        subprocess.run([sys.executable, "-c", script, f"{jar_path()}/python", platform]).returncode
        == 0
    )


def test_a_stack_ends_at_its_root_or_is_cut_at_the_limit():
    def descend(depth, root):
        return descend(depth - 1, root) if depth else frames.trace_of(sys._getframe(), root)[::4]

    root = sys._getframe()
    assert descend(2, root) == ("descend",) * 3 + (root.f_code.co_name,)
    assert len(descend(2, None)) == 3 + len(inspect.stack())
    assert len(descend(frames.MAX_DEPTH + 5, root)) == frames.MAX_DEPTH + 1


def test_java_reads_whole_reports_and_skips_a_cut_one(jvm, tmp_path):
    reader = jvm.io.sparkflame.python.Channel(jvm.java.io.File(str(tmp_path)).toPath(), "python")
    channel = Channel(str(tmp_path))
    channel.send(REPORT, "1.1", 99)
    os.truncate(tmp_path / "reports", 40)
    channel.send(REPORT, "2.1", 99)
    (report,) = reader.read()
    (sample,) = report.samples
    assert (report.worker, report.port, report.task) == ("2.1", 99, 7)
    assert (sample.stack.frame(1), sample.line, sample.wall) == ("ü b (y.py:2)", 5, 5e8)
    assert stat.S_IMODE((tmp_path / "reports").stat().st_mode) == 0o600

    received = 0
    for _ in range(30):
        for _ in range(1000):
            channel.send(REPORT, "2.1", 99)
        received += reader.read().size()
    assert received == 30_000
    assert sum(path.stat().st_size for path in tmp_path.iterdir()) < 2_500_000


def test_an_absent_reader_neither_blocks_nor_fills_the_disk(tmp_path):
    large = REPORT._replace(entries=[REPORT.entries[0]._replace(stack=("x" * 1_000_000,))])
    for _ in range(40):
        Channel(str(tmp_path)).send(large, "1.1", 0)
    assert (tmp_path / "reports").stat().st_size < 18_000_000
    Channel(str(tmp_path / "gone")).send(large, "1.1", 0)
    assert not (tmp_path / "gone").exists()


SILENT = """
import logging, sys, threading, time
sys.path.insert(0, sys.argv[1])
from _sparkflame import channel, reporter, steps, watcher
watcher.SILENCE_SECONDS = 0.3
way = channel.Channel(sys.argv[2])

class Worker(reporter.Reporter):
    task, task_step = lambda self: 1 << 40, lambda self: steps.step(1 << 40)
    send_raw_step = lambda self, data: way.send_raw_step(data)

def burn(seconds):
    until = time.thread_time() + seconds
    while time.thread_time() < until:
        sum(range(500))

def before():
    burn(0.3)

def in_thread():
    burn(1)

def joins():
    thread = threading.Thread(target=in_thread)
    thread.start()
    thread.join()

class Slow(logging.Handler):
    def emit(self, record):
        time.sleep(1)

def logs():
    logging.getLogger().addHandler(Slow())
    logging.warning("slowly")

send = lambda report: way.send(report, "1.1", 0)
worker = Worker(0.005, 1, send, with_helpers=True)
worker.period = 100
worker.allow_raw_samples("1.1", 0)
worker.start()
before(), joins(), logs()
if sys.argv[3] == "wakes":
    worker.report(last=True)
"""


@pytest.mark.parametrize("python", installed_pythons())
def test_a_silent_threads_samples_reach_the_jvm_once_and_with_the_same_names(jvm, tmp_path, python):
    def entries(ending):
        folder = tmp_path / ending
        folder.mkdir()
        command = [python, "-S", "-c", SILENT, f"{jar_path()}/python", folder, ending]
        assert subprocess.run(command, capture_output=True, check=True).stderr == b""
        reader = jvm.io.sparkflame.python.Channel(jvm.java.io.File(str(folder)).toPath(), "python")
        reports = list(reader.read())
        assert {report.task for report in reports} == {1 << 40}
        return [
            (";".join(map(s.stack.frame, range(s.stack.depth()))), s.wall / 1e9, s.cpu / 1e9)
            for report in reports
            for s in report.samples
        ]

    def total(found, function, column):
        return sum(entry[column] for entry in found if f"{function} (" in entry[0])

    found = entries("wakes")
    assert total(found, "before", 2) == pytest.approx(0.3, abs=0.05)
    assert total(found, "in_thread", 2) == pytest.approx(1, abs=0.1)
    assert total(found, "in_thread", 1) > 0.8
    assert total(found, "emit", 1) == pytest.approx(1, abs=0.15)
    (in_log,) = {stack for stack, *_ in found if "emit (" in stack}
    assert ";logs (<string>:32);[line 34];warning (logging/__init__.py:" in in_log
    if python == sys.executable:
        assert total(entries("is killed"), "emit", 1) > 0.5
