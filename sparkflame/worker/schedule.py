"""When samples of running code are due, on the thread's CPU clock."""

from __future__ import annotations

import _random


class Schedule:
    """Cuts CPU time into ticks, with one sample due at a random point in each.

    A steady loop therefore cannot fall in step with the samples. A sample weighs whole ticks,
    since the exact time since the last one would favour long calls, which delay the signal.
    """

    def __init__(self, cpu: float) -> None:
        # A generator of its own leaves the job's random numbers alone.
        self._random = _random.Random().random
        self._tick = 0.0
        self._tick_end = self.due = cpu

    def take(self, cpu: float, next_tick: float) -> float:
        """The weight, in seconds, of the samples that are due by then."""
        seconds = 0.0
        while self.due <= cpu:
            skipped = max(0.0, (cpu - self._tick_end) // next_tick * next_tick)
            seconds += self._tick + skipped
            start = self._tick_end + skipped
            self._tick, self._tick_end = next_tick, start + next_tick
            self.due = start + next_tick * self._random()
        return seconds
