"""Whether Python code runs slower while it is sampled, also between the signals.

Two processes run the same batches at the same time on one core, so that a change in its speed
reaches both. One has the sampler on, and then they swap.
"""

from __future__ import annotations

import io
import logging
import math
import os
import statistics
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from typing import Callable

from harness import change, print_table

from sparkflame.worker import driver

SECONDS = float(sys.argv[1]) if sys.argv[1:] else 30
BATCHES = 600
LOG = logging.getLogger("benchmark")


def tiny(value: int) -> int:
    return value + 1


def calls() -> None:
    for step in range(10_000):
        tiny(step)


def logs() -> None:
    for step in range(50):
        LOG.warning("row %d", step)


def turn(batch: Callable[[], None], is_on: bool) -> list[float]:
    """The sampled thread's CPU time for each batch. Most batches get no signal."""
    stop = driver.listen(lambda _: None, 0.02, 0.01) if is_on else lambda: None
    times = []
    for _ in range(BATCHES):
        start = time.thread_time()
        batch()
        times.append(time.thread_time() - start)
    stop()
    return times


def log_ratio(
    measure: Callable[[list[float]], float], times: dict[bool, list[list[float]]]
) -> float:
    return statistics.mean(
        math.log(measure(on) / measure(off)) for on, off in zip(times[True], times[False])
    )


def row(batch: Callable[[], None], processes: list[ProcessPoolExecutor]) -> list[object]:
    totals, medians = [], []
    end = time.monotonic() + SECONDS
    while time.monotonic() < end:
        times: dict[bool, list[list[float]]] = {True: [], False: []}
        for states in ((True, False), (False, True)):
            turns = [each.submit(turn, batch, is_on) for each, is_on in zip(processes, states)]
            for is_on, running in zip(states, turns):
                times[is_on].append(running.result())
        totals.append(log_ratio(sum, times))
        medians.append(log_ratio(statistics.median, times))
    return [batch.__name__, change(totals), change(medians), len(totals)]


class Discard(io.StringIO):
    def write(self, text: str) -> int:
        return len(text)


def log_to_nowhere() -> None:
    LOG.addHandler(logging.StreamHandler(Discard()))


if __name__ == "__main__":
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    with (
        ProcessPoolExecutor(1, initializer=log_to_nowhere) as one,
        ProcessPoolExecutor(1, initializer=log_to_nowhere) as other,
    ):
        rows = [row(batch, [one, other]) for batch in (calls, logs)]
    print_table(["job", "all batches", "the median batch", "pairs"], rows)
