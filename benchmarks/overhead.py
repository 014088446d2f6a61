"""What the plugin costs a running job at its default settings, beside other profilers.

Takes the parts to run, of: own, stated, init, rivals, start (which is whole_job.py). The default is
the first four. PAIR_SECONDS in the environment sets the time spent on each workload's pairs.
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
from sessions import Session, running

import sparkflame
from sparkflame.jar import PLUGIN_CLASS, jar_path

Profiler = Callable[[Session], AbstractContextManager[None]]

# Noise drifts, so it cancels best between short runs.
WORKLOADS = {
    "scan": "scan 1",
    "join": "join 300000",
    "call-heavy UDF": "udf 50000",
    "pandas UDF": "pandas_udf 1500000",
    "tiny tasks": "tiny_tasks 500",
}
PAIR_SECONDS = float(os.environ.get("PAIR_SECONDS", 300))
WARM_UP_SECONDS = 12
SETTLE_SECONDS = 0.2
RIVALS_PAIRS = 6
INIT_SESSIONS = 5
DICE = random.Random(9)


def repeat(session: Session, command: str, seconds: float) -> None:
    while seconds > 0:
        seconds -= session.run(command)


def pair(session: Session, profiler: Profiler, measure: Callable[[], float]) -> float:
    """The logarithm of on over off, run in a random order."""
    seconds = {}
    for is_on in DICE.sample([True, False], 2):
        if is_on:
            with profiler(session):
                seconds[is_on] = measure()
        else:
            seconds[is_on] = measure()
    return math.log(seconds[True] / seconds[False])


def check_switch(session: Session) -> None:
    def activity() -> tuple[float, float]:
        for _ in range(3):
            session.run(WORKLOADS["call-heavy UDF"])
        return session.signal_seconds(), session.run("hook_seconds")

    before, off = activity(), activity()
    with profilers.sparkflame(session):
        on = activity()
    if off != before or any(old == new for old, new in zip(off, on)):
        raise SystemExit(f"the switch does not work: {before}, off {off}, on {on}")


def own_cell(session: Session, command: str) -> str:
    repeat(session, command, WARM_UP_SECONDS)
    logs, began = [], time.monotonic()
    while time.monotonic() - began < PAIR_SECONDS:
        seconds = {}
        for state in DICE.sample(["on", "off"], 2):
            # Switching is work too, so every run follows a switch and a pause.
            session.run(f"turn {state}")
            time.sleep(SETTLE_SECONDS)
            seconds[state] = session.cpu_seconds(command)
        logs.append(math.log(seconds["on"] / seconds["off"]))
    return f"{change(logs)} ({len(logs)})"


def own(home: Path, conf: dict[str, object]) -> None:
    """In one session, since the JIT makes each JVM differ by more than what is to be measured."""
    with running(home / "own", conf) as session:
        session.run("write_table")
        session.run("turn off")
        check_switch(session)
        rows = [[name, own_cell(session, command)] for name, command in WORKLOADS.items()]
    print_table(["workload", "added CPU time (pairs)"], rows)


def stated(home: Path, _: dict[str, object]) -> None:
    """What the profile itself says that it cost, in a warm session that is never switched."""
    with running(
        home / "stated", {"spark.jars": jar_path(), "spark.plugins": PLUGIN_CLASS}
    ) as session:
        session.run("write_table")
        rows = []
        for name, command in WORKLOADS.items():
            repeat(session, command, WARM_UP_SECONDS)
            before = counters(session)
            repeat(session, command, 30)
            spent = counters(session) - before
            costs = (spent[key] / spent["task_us"] for key in ("cost_us", "driver_cost_us"))
            rows.append([name, *(f"{cost:.2%}" for cost in costs)])
    print_table(["workload", "on the executor, of task time", "on the driver"], rows)


def counters(session: Session) -> Counter[str]:
    return sparkflame.load(session.home / "sparkflame-profiles").coverage.counters


def init(home: Path, conf: dict[str, object]) -> None:
    times = []
    for number in range(INIT_SESSIONS):
        with running(home / f"init-{number}", conf) as session:
            times.append(session.run("init_seconds"))
    print(f"The plugin's start takes {statistics.mean(times):.2f} s ± {margin(times):.2f}\n")


def rivals_cell(session: Session, command: str, profiler: Profiler) -> str:
    @contextmanager
    def settled(session: Session) -> Iterator[None]:
        """What a profiler costs as it starts in a JVM is not its steady cost."""
        with profiler(session):
            if profiler in profilers.FOR_JVMS.values():
                session.run(command)
            yield

    session.run(command)
    return change(
        [pair(session, settled, lambda: session.run(command)) for _ in range(RIVALS_PAIRS)]
    )


def rivals(home: Path, conf: dict[str, object]) -> None:
    """With our sampler on jmx and switched off, since a JVM takes only one async-profiler."""
    commands = ["scan", "join", "udf", "pandas_udf", WORKLOADS["tiny tasks"]]
    with running(home / "rivals", {**conf, "spark.sparkflame.sampler": "jmx"}) as session:
        session.run("write_table")
        session.run("turn off")
        rows = []
        for name, profiler in {**profilers.FOR_PYTHON, **profilers.FOR_JVMS}.items():
            rows.append([name])
            for command in commands:
                applies = "udf" in command or name in profilers.FOR_JVMS
                session.run("python_tasks")
                rows[-1].append(rivals_cell(session, command, profiler) if applies else "")
    print_table(["profiler", *WORKLOADS], rows)


def main() -> None:
    parts = {"own": own, "stated": stated, "init": init, "rivals": rivals}
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        compile_java(home / "switch", "overhead")
        switch = shutil.make_archive(str(home / "switch"), "zip", home / "switch")
        conf = {"spark.jars": f"{jar_path()},{switch}", "spark.plugins": "overhead.Switch"}
        for name in sys.argv[1:] or parts:
            whole_job.main() if name == "start" else parts[name](home, conf)


if __name__ == "__main__":
    main()
