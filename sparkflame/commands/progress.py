"""Shows how far a long read has got."""

from __future__ import annotations

import sys
import time

from sparkflame.commands.console import say

_QUIET_SECONDS = 2


class Progress:
    """Says nothing for a quick read. A terminal gets one changing line, and a log a few lines."""

    def __init__(self, total: int) -> None:
        self._total = total
        self._done = 0
        self._due = time.monotonic() + _QUIET_SECONDS
        self._is_showing = False

    def advance(self, size: int) -> None:
        self._done += size
        if time.monotonic() >= self._due:
            text = f"read {self._done / 1e6:,.0f} of {max(self._total, self._done) / 1e6:,.0f} MB"
            self._is_showing = sys.stderr.isatty()
            self._due = time.monotonic() + (0.2 if self._is_showing else 10)
            if self._is_showing:
                print(f"\rsparkflame: {text}", end="", file=sys.stderr, flush=True)
            else:
                say(text)

    def close(self) -> None:
        if self._is_showing:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)
