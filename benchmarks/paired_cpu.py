"""What sampling adds to the CPU time of the job's own threads, for a fixed amount of work.

On a shared machine, a core's speed changes by tens of percent from second to second. So two
sessions do the same work at the same time on the same core, one with the profiler switched on. Then
they swap, since the JIT makes two JVMs differ by more than what is to be measured.

PAIR_SECONDS in the environment sets the time that is spent on each workload.
"""

from __future__ import annotations

import math
import os
import random
import statistics
import sys
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from itertools import chain
from pathlib import Path

import profilers
from cpu_clocks import Stopwatch
from harness import change, print_table
from sessions import Session, running

SHORT_RUNS = {
    "call-heavy UDF": "udf 20000",
    "pandas UDF": "pandas_udf 600000",
    "scan": "scan 1",
    "join": "join 200000",
    "tiny tasks": "tiny_tasks 200",
}
PAIR_SECONDS = float(os.environ.get("PAIR_SECONDS", 150))
WARM_UP_SECONDS = 25
# A switch is a Spark job, and the driver tidies up after it.
SETTLE_SECONDS = 0.1
DICE = random.Random(9)


def check_switch(session: Session) -> None:
    def activity() -> tuple[float, float]:
        for _ in range(3):
            session.run("udf 20000")
        return session.signal_seconds(), session.run("hook_seconds")

    session.run("turn off")
    before, off = activity(), activity()
    with profilers.sparkflame(session):
        on = activity()
    if off != before or any(old == new for old, new in zip(off, on)):
        raise SystemExit(f"the switch does not work: {before}, off {off}, on {on}")


def together(sessions: Sequence[Session], commands: Sequence[str]) -> None:
    for session, command in zip(sessions, commands):
        session.begin(command)
    for session in sessions:
        session.finish()


def crossed_pair(sessions: Sequence[Session], command: str) -> float:
    """The logarithm of on over off. The sessions keep their order, so that its effect cancels."""
    logs = []
    for states in DICE.sample([("on", "off"), ("off", "on")], 2):
        together(sessions, [f"turn {state}" for state in states])
        time.sleep(SETTLE_SECONDS)
        stopwatches = [Stopwatch(session) for session in sessions]
        together(sessions, [command] * 2)
        seconds = {state: each.elapsed().job for state, each in zip(states, stopwatches)}
        logs.append(math.log(seconds["on"] / seconds["off"]))
    return statistics.mean(logs)


def crossed_pairs(command: str, sessions: Sequence[Session]) -> list[float]:
    logs, began = [], time.monotonic()
    while (elapsed := time.monotonic() - began) < WARM_UP_SECONDS + PAIR_SECONDS:
        log = crossed_pair(sessions, command)
        if elapsed > WARM_UP_SECONDS:
            logs.append(log)
    return logs


def measure(home: Path, conf: dict[str, object]) -> None:
    cores = sorted(os.sched_getaffinity(0))[:2]
    with ExitStack() as stack, ThreadPoolExecutor(2 * len(cores)) as pool:
        sessions = [
            stack.enter_context(running(home / f"paired-{number}", conf, threads=1))
            for number in range(2 * len(cores))
        ]
        sessions[0].run("write_table")
        list(pool.map(check_switch, sessions))
        for session, core in zip(sessions, cores * 2):
            session.pin_to(core)
        couples = [sessions[index :: len(cores)] for index in range(len(cores))]
        rows = []
        for name, command in SHORT_RUNS.items():
            logs = list(chain.from_iterable(pool.map(partial(crossed_pairs, command), couples)))
            rows.append([name, change(logs), len(logs)])
            print(*rows[-1], file=sys.stderr)
    print_table(["workload", "added on the job's threads", "pairs"], rows)
