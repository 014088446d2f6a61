"""What the plugin costs a running job at its default settings, beside other profilers.

Takes the parts to run, of: steady, paired, init, rivals, start (which is whole_job.py). The default
is the first four.
"""

from __future__ import annotations

import math
import random
import shutil
import statistics
import sys
import tempfile
import warnings
from collections import Counter
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Callable

import paired_cpu
import profilers
import whole_job
from cpu_clocks import Stopwatch
from harness import change, compile_java, margin, print_table
from sessions import Session, running

import sparkflame
from sparkflame.jar import PLUGIN_CLASS, jar_path

Profiler = Callable[[Session], AbstractContextManager[None]]

WORKLOADS = {
    "scan": "scan",
    "join": "join",
    "call-heavy UDF": "udf",
    "pandas UDF": "pandas_udf",
    "tiny tasks": "tiny_tasks 2000",
}
WARM_UP_SECONDS = 12
STEADY_SPANS = 5
SPAN_SECONDS = 10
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


def steady_row(session: Session, command: str) -> list[str]:
    repeat(session, command, WARM_UP_SECONDS)
    before = counters(session)
    shares = []
    for _ in range(STEADY_SPANS):
        stopwatch = Stopwatch(session)
        repeat(session, command, SPAN_SECONDS)
        used = stopwatch.elapsed()
        shares.append(used.profiler / (used.job + used.runtime))
    spent = counters(session) - before
    return [
        f"{statistics.mean(shares):.2%} ± {100 * margin(shares):.2f}",
        *(f"{spent[key] / spent['task_us']:.1%}" for key in ("cost_us", "driver_cost_us")),
    ]


def steady(home: Path, _: dict[str, object]) -> None:
    """The profiler's own threads work once a window, so this session is never switched."""
    conf = {"spark.jars": jar_path(), "spark.plugins": PLUGIN_CLASS}
    with running(home / "steady", conf) as session:
        session.run("write_table")
        rows = [[name, *steady_row(session, command)] for name, command in WORKLOADS.items()]
    print_table(["workload", "the profiler's threads", "stated: executor", "stated: driver"], rows)


def counters(session: Session) -> Counter[str]:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # The profile is not finished.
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
    commands = [*list(WORKLOADS.values())[:-1], "tiny_tasks 500"]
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
    parts = {"steady": steady, "paired": paired_cpu.measure, "init": init, "rivals": rivals}
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        compile_java(home / "switch", "overhead")
        switch = shutil.make_archive(str(home / "switch"), "zip", home / "switch")
        conf = {"spark.jars": f"{jar_path()},{switch}", "spark.plugins": "overhead.Switch"}
        for name in sys.argv[1:] or parts:
            whole_job.main() if name == "start" else parts[name](home, conf)


if __name__ == "__main__":
    main()
