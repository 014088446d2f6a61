"""Chooses how often a worker is sampled, so that the cost stays within its share of task time."""

from __future__ import annotations

import math
import os
from typing import Any

SIGNALS_PER_INTERVAL = 2


def _share(name: str) -> float:
    # The loader reads it from a folder or from the jar alike.
    loader: Any = __spec__.loader
    table = loader.get_data(os.path.join(os.path.dirname(__file__), "budget.tsv")).decode()
    return next(float(row.split()[1]) for row in table.splitlines() if row.startswith(name))


_SIGNALS_PART = _share("python_signals")
_WATCHERS_PART = _share("python_watcher")

# What a signal and a snapshot are taken to cost until they have been measured.
_SIGNAL_SECONDS = 55e-6
_SNAPSHOT_SECONDS = 100e-6


class Budget:
    def __init__(self, interval: float, share: float) -> None:
        self._interval = interval
        self._share = share
        self.tick = max(interval / SIGNALS_PER_INTERVAL, _SIGNAL_SECONDS / share / _SIGNALS_PART)
        """CPU seconds between signals."""
        self.pause = max(interval, _SNAPSHOT_SECONDS / share / _WATCHERS_PART)
        """Seconds between the watcher's snapshots."""
        self._busy = self._signals = self._snapshots = 0.0

    def spend(self, busy: float, on_signals: float, on_snapshots: float) -> bool:
        """Takes time in tasks and its costs, and tells whether the periods changed."""
        self._busy += busy
        self._signals += on_signals
        self._snapshots += on_snapshots
        if self._busy < 1:
            return False
        self.pause = max(
            self._interval, self.pause * self._stretch(self._snapshots, _WATCHERS_PART)
        )
        tick = self.tick * self._stretch(self._signals, _SIGNALS_PART)
        self.tick = max(self._interval / SIGNALS_PER_INTERVAL, tick)
        self._busy = self._signals = self._snapshots = 0.0
        return True

    def _stretch(self, cost: float, part: float) -> float:
        # Gently, since one second's cost is noisy.
        return math.sqrt(min(4, max(0.5, cost / (self._busy * self._share * part))))
