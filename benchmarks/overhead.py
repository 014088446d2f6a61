"""What the plugin costs a running job at its default settings, beside other profilers.

Takes the parts to run, of: direct, init, alternating, start (which is whole_job.py). The default is
the first three.
"""

from __future__ import annotations

import math
import os
import random
import shutil
import statistics
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Callable

import profilers
import whole_job
from harness import change, compile_java, margin, print_table
from sessions import DRIVER, EXECUTOR, Session, running

from sparkflame.jar import jar_path

Profiler = Callable[[Session], AbstractContextManager[None]]

CORES = len(os.sched_getaffinity(0))
WORKLOADS = ("scan", "join", "udf", "pandas_udf", "tiny_tasks")
DIRECT_SECONDS = 45
ALTERNATING_SECONDS = 200
RIVALS_PAIRS = 6
INIT_SESSIONS = 5

# Noise drifts, so it cancels best between short runs.
SHORT_RUNS = {"tiny_tasks": "tiny_tasks 500"}

DICE = random.Random(9)


class Meter:
    """The profiler's seconds so far. An executor's pause counts once for each core."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self._watchers: dict[int, float] = {}

    def read(self) -> Counter[str]:
        session = self.session
        self._watchers.update(session.watcher_seconds())
        return Counter(
            {
                "executor's threads": session.thread_seconds(EXECUTOR),
                "task hooks": session.run("hook_seconds"),
                "pauses": CORES * sum(session.pauses()),
                "Python's watcher": sum(self._watchers.values()),
                "Python's signals": session.signal_seconds(),
                "driver": session.thread_seconds(DRIVER) + sum(session.pauses(DRIVER)),
            }
        )

    def shares(self, workload: str) -> list[str]:
        self.session.run(SHORT_RUNS.get(workload, workload))
        before, seconds, known = self.read(), 0.0, len(self.session.pauses())
        while seconds < DIRECT_SECONDS:
            seconds += self.session.run(workload)
        after = self.read()
        shares = [(after[part] - before[part]) / seconds / CORES for part in after]
        pauses = self.session.pauses()[known:]
        sizes = [f"{pick(pauses) * 1e3:.1f} ms" for pick in (statistics.median, max)]
        return [*(f"{share:.2%}" for share in (*shares, sum(shares))), str(len(pauses)), *sizes]


def warm_up(session: Session) -> None:
    session.run("write_table")
    for workload in (*WORKLOADS[:-1], "tiny_tasks 3000", "scan", "join", "join"):
        session.run(workload)


def direct(home: Path, conf: dict[str, object]) -> None:
    with running(home / "direct", conf) as session:
        warm_up(session)
        meter = Meter(session)
        meter.read()
        rows = [[workload, *meter.shares(workload)] for workload in WORKLOADS]
        spent = meter.read()
        session.stop()
    with running(home / "wide", conf, threads=16) as wide:
        wide.run("scan")
        rows.append(["scan, 16 task threads", *Meter(wide).shares("scan")])
        wide.stop()
    print_table(["workload", *spent, "all", "ticks", "median pause", "longest"], rows)

    counters = session.counters()
    on_driver, pauses = spent.pop("driver"), spent.pop("pauses")
    on_executors = f"{sum(spent.values()):.2f} s, and pauses of at most {pauses:.2f} s"
    print_table(
        ["whole session", "measured", "manifest"],
        [
            ["executors", on_executors, f"{counters['cost_us'] / 1e6:.2f} s"],
            ["driver", f"{on_driver:.2f} s", f"{counters['driver_cost_us'] / 1e6:.2f} s"],
        ],
    )


def init(home: Path, conf: dict[str, object]) -> None:
    times = []
    for number in range(INIT_SESSIONS):
        with running(home / f"init-{number}", conf) as session:
            times.append(session.run("init_seconds"))
    print(f"The plugin's start takes {statistics.mean(times):.2f} s ± {margin(times):.2f}\n")


def pair(session: Session, workload: str, profiler: Profiler) -> float:
    """The logarithm of on over off, run in a random order."""
    seconds = {}
    for is_on in DICE.sample([True, False], 2):
        if is_on:
            with profiler(session):
                seconds[is_on] = session.run(SHORT_RUNS.get(workload, workload))
        else:
            seconds[is_on] = session.run(SHORT_RUNS.get(workload, workload))
    return math.log(seconds[True] / seconds[False])


def check_switch(session: Session) -> None:
    def activity() -> tuple[int, float, float]:
        for _ in range(3):
            session.run("udf")
        return len(session.pauses()), session.signal_seconds(), session.run("hook_seconds")

    before, off = activity(), activity()
    with profilers.sparkflame(session):
        on = activity()
    if off != before or any(old == new for old, new in zip(off, on)):
        raise SystemExit(f"the switch does not work: {before}, off {off}, on {on}")


def own_cell(session: Session, workload: str) -> str:
    pair(session, workload, profilers.sparkflame)
    logs, began = [], time.monotonic()
    while time.monotonic() - began < ALTERNATING_SECONDS:
        logs.append(pair(session, workload, profilers.sparkflame))
    return f"{change(logs)} ({len(logs)})"


def rivals_cell(session: Session, workload: str, profiler: Profiler) -> str:
    @contextmanager
    def settled(session: Session) -> Iterator[None]:
        """What a profiler costs as it starts in a JVM is not its steady cost."""
        with profiler(session):
            if profiler in profilers.FOR_JVMS.values():
                session.run(SHORT_RUNS.get(workload, workload))
            yield

    return change([pair(session, workload, settled) for _ in range(RIVALS_PAIRS)])


def alternating(home: Path, conf: dict[str, object]) -> None:
    """In one session, since the JIT makes each JVM differ by more than what is to be measured."""
    with running(home / "alternating", conf) as session:
        warm_up(session)
        session.run("turn off")
        check_switch(session)
        rows = [["sparkflame (pairs)", *(own_cell(session, each) for each in WORKLOADS)]]
        # These come last, since they leave the JVM changed.
        for name, profiler in {**profilers.FOR_PYTHON, **profilers.FOR_JVMS}.items():
            rows.append([name])
            for each in WORKLOADS:
                applies = "udf" in each or name in profilers.FOR_JVMS
                session.run(SHORT_RUNS.get(each, each) if applies else "python_tasks")
                rows[-1].append(rivals_cell(session, each, profiler) if applies else "")
    print_table(["profiler", *WORKLOADS], rows)


def main() -> None:
    parts = {
        "direct": direct,
        "init": init,
        "alternating": alternating,
        "start": lambda *_: whole_job.main(),
    }
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        compile_java(home / "switch", "overhead")
        switch = shutil.make_archive(str(home / "switch"), "zip", home / "switch")
        conf = {"spark.jars": f"{jar_path()},{switch}", "spark.plugins": "overhead.Switch"}
        for name in sys.argv[1:] or ("direct", "init", "alternating"):
            parts[name](home, conf)


if __name__ == "__main__":
    main()
