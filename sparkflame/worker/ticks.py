"""Tells native code from the interpreter, by how long a signal waited for its handler.

Linux fires CPU timers on its own steady tick, and Python runs a handler only between instructions.
So a handler that starts well after a tick has waited for native code.
"""

from __future__ import annotations

import sys
import time
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

NATIVE = "native"
INTERPRETER = "interpreter"

_CLOCK_MONOTONIC_COARSE = 6
_MOST_TRIES = 16
_LATE_SECONDS = 100e-6
# The tick's measured moment includes the kernel's own work, so a handler can seem early.
_EARLY_SECONDS = 150e-6


class Ticks(NamedTuple):
    period: float
    moment: float
    """Of any one tick, on the monotonic clock."""

    def code_at(self, now: float, cpu_since_due: float) -> str:
        waited = (now - self.moment + _EARLY_SECONDS) % self.period - _EARLY_SECONDS
        is_late = waited > _LATE_SECONDS or cpu_since_due > 2 * self.period
        return NATIVE if is_late else INTERPRETER


@lru_cache(maxsize=None)
def kernel_ticks() -> Ticks | None:
    """Takes a few milliseconds, once. None unless all cores tick together."""
    with suppress(OSError):
        if sys.platform == "linux" and not _are_skewed():
            period = time.clock_getres(_CLOCK_MONOTONIC_COARSE)
            for _ in range(_MOST_TRIES):
                if moment := _next_tick(period):
                    return Ticks(period, moment)
                # It got its core back at a tick. Waking just before the next, it will keep it.
                time.sleep(0.85 * period)
    return None


def _are_skewed() -> bool:
    with open("/proc/cmdline", "rb") as options:
        return b"skew_tick=1" in options.read()


def _next_tick(period: float) -> float | None:
    """None if this thread did not run just as it came."""
    before = time.clock_gettime(_CLOCK_MONOTONIC_COARSE)
    start = earlier = last_look = time.monotonic()
    while (now := time.clock_gettime(_CLOCK_MONOTONIC_COARSE)) == before:
        earlier, last_look = last_look, time.monotonic()
        if last_look > start + 3 * period:
            return None
    if now - before < period / 2:
        raise OSError("the coarse clock does not move in ticks")
    moment = time.monotonic()
    return moment if moment - earlier < _LATE_SECONDS else None
