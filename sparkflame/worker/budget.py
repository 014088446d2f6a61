"""Chooses how often a worker is sampled, so that the cost stays within its share of task time."""

from __future__ import annotations

import math

from .sampler import SIGNALS_PER_INTERVAL

# The parts of the budget that the signal and the watcher may take; the JVM has the rest.
_SIGNALS_PART = 0.22
_WATCHERS_PART = 0.16

# What a signal and a look are taken to cost until they have been measured.
_SIGNAL_SECONDS = 55e-6
_LOOK_SECONDS = 100e-6


class Budget:
    def __init__(self, interval: float, share: float) -> None:
        self._interval = interval
        self._share = share
        self.tick = max(interval / SIGNALS_PER_INTERVAL, _SIGNAL_SECONDS / share / _SIGNALS_PART)
        """CPU seconds between signals."""
        self.pause = max(interval, _LOOK_SECONDS / share / _WATCHERS_PART)
        """Seconds between the watcher's looks."""
        self._busy = self._signals = self._looks = 0.0

    def spend(self, busy: float, on_signals: float, on_looks: float) -> bool:
        """Takes time in tasks and its costs, and tells whether the periods changed."""
        self._busy += busy
        self._signals += on_signals
        self._looks += on_looks
        if self._busy < 1:
            return False
        self.pause = max(self._interval, self.pause * self._stretch(self._looks, _WATCHERS_PART))
        tick = self.tick * self._stretch(self._signals, _SIGNALS_PART)
        self.tick = max(self._interval / SIGNALS_PER_INTERVAL, tick)
        self._busy = self._signals = self._looks = 0.0
        return True

    def _stretch(self, cost: float, part: float) -> float:
        # Gently, since one second's cost is noisy.
        return math.sqrt(min(4, max(0.5, cost / (self._busy * self._share * part))))
