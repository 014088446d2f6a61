"""Whether Python code runs slower while it is sampled, also between the signals.

Each case runs fixed batches in this process, with the sampler on and off in turn.
"""

from __future__ import annotations

import io
import logging
import math
import random
import statistics
import sys
import time
from typing import Callable

from harness import change, print_table

from sparkflame.worker import driver

SECONDS = float(sys.argv[1]) if sys.argv[1:] else 30
BATCHES = 150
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


def row(batch: Callable[[], None]) -> list[object]:
    dice, totals, medians = random.Random(1), [], []
    end = time.monotonic() + SECONDS
    while time.monotonic() < end:
        times = {is_on: turn(batch, is_on) for is_on in dice.sample([True, False], 2)}
        totals.append(math.log(sum(times[True]) / sum(times[False])))
        medians.append(math.log(statistics.median(times[True]) / statistics.median(times[False])))
    return [batch.__name__, change(totals), change(medians), len(totals)]


class Discard(io.StringIO):
    def write(self, text: str) -> int:
        return len(text)


if __name__ == "__main__":
    LOG.addHandler(logging.StreamHandler(Discard()))
    print_table(["job", "all batches", "the median batch", "pairs"], [row(calls), row(logs)])
