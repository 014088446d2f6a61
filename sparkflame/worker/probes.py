"""What the operating system knows about a thread. Linux tells the most.

A method whose name ends in `_step` gives a step for the watcher; see `steps`.
"""

from __future__ import annotations

import os
import re
import sys
import threading
import time
from contextlib import suppress
from functools import partial
from itertools import repeat, starmap
from operator import getitem, gt, lt, mul, ne, sub
from typing import Callable

from . import libc
from .steps import Step, call, get, put, step


def thread_cpu(native_id: int) -> Callable[[], float]:
    """The clock's id is made from the thread's: a stale pthread id could crash the process."""
    return partial(time.clock_gettime, (~native_id << 3) | 6)


class Probe:
    """Looks at the thread that created it, knowing only the process's CPU clock."""

    cpu: Callable[[], float] = staticmethod(time.process_time)
    _LATE_SECONDS = 0.002

    def __init__(self) -> None:
        self._due = 0.0

    def queued(self) -> float | None:
        """Seconds that the thread has waited for a core."""
        return None

    def cpu_at_tick(self) -> float:
        """Its CPU time at the kernel's last tick, or when it last got a core; zero if unknown.

        Reading the CPU clock moves it too, so this comes first.
        """
        return 0

    def switches(self) -> tuple[int, int]:
        """How often the thread has gone to sleep, and how often it was preempted."""
        return 0, 0

    def clocks_step(self, idents: Step, own: int) -> Step:
        """The CPU clocks of these threads, which run Python code right now. Zero if unknown."""
        return call(map, mul, call(map, own.__eq__, idents), call(repeat, call(self.cpu)))

    def before_sleep_step(self, until: Step) -> Step:
        return put(self, "_due", until)

    def waited_for_gil_step(self) -> Step:
        """Whether the watcher had to wait for the GIL after its sleep."""
        return call(gt, call(sub, call(time.monotonic), get(self, "_due")), self._LATE_SECONDS)

    def read_state_step(self) -> Step:
        """May release the GIL, and creates no container."""
        return step(None)

    def is_blocked_step(self, cpu: Step, elapsed: Step) -> Step:
        return call(lt, cpu, call(mul, elapsed, 0.9))

    def close(self) -> None:
        pass


class LinuxProbe(Probe):
    _STAT_BYTES = 64

    def __init__(self) -> None:
        import ctypes
        import resource

        super().__init__()
        native_id = threading.get_native_id()
        self.cpu = thread_cpu(native_id)
        self._sleeps = call(getattr, call(resource.getrusage, resource.RUSAGE_THREAD), "ru_nvcsw")
        self._sleeps_before = 0
        self._folder = f"/proc/self/task/{native_id}"
        self._stat = os.open(f"{self._folder}/stat", os.O_RDONLY)
        self._stat_text = ctypes.create_string_buffer(self._STAT_BYTES)
        self._read = (self._stat, self._stat_text, *map(ctypes.c_long, (self._STAT_BYTES, 0)))
        has_schedstat = os.path.exists(f"{self._folder}/schedstat")
        self._schedstat = (
            os.open(f"{self._folder}/schedstat", os.O_RDONLY) if has_schedstat else None
        )
        self._ran_text = ctypes.create_string_buffer(self._STAT_BYTES)
        # With the GIL held, so that no other thread runs in the middle of a signal's handler.
        self._read_ran = partial(
            libc.function("pread"), self._schedstat, self._ran_text, *self._read[2:]
        )

    def queued(self) -> float | None:
        if self._schedstat is None:
            return None
        return int(os.pread(self._schedstat, 128, 0).split()[1]) / 1e9

    def cpu_at_tick(self) -> float:
        if self._schedstat is None or self._read_ran() <= 0:
            return 0
        return int(self._ran_text.raw.partition(b" ")[0]) / 1e9

    def switches(self) -> tuple[int, int]:
        with open(f"{self._folder}/status", "rb") as status:
            counts = re.findall(rb"ctxt_switches:\s+(\d+)", status.read())
        return (int(counts[0]), int(counts[1])) if len(counts) == 2 else (0, 0)

    def clocks_step(self, idents: Step, own: int) -> Step:
        # These ids are not stale: a thread with Python frames cannot end while we hold the GIL.
        return call(map, time.clock_gettime, call(map, time.pthread_getcpuclockid, idents))

    def before_sleep_step(self, until: Step) -> Step:
        return put(self, "_sleeps_before", self._sleeps)

    def waited_for_gil_step(self) -> Step:
        # The sleep is one voluntary switch; waiting for the GIL is another.
        return call(gt, call(sub, self._sleeps, get(self, "_sleeps_before")), 1)

    def read_state_step(self) -> Step:
        # Releasing the GIL wakes a thread that waited for nothing else.
        return starmap(libc.function("pread", releases_gil=True), step(self._read))

    def is_blocked_step(self, cpu: Step, elapsed: Step) -> Step:
        parts = call(bytes.rpartition, get(self._stat_text, "raw"), b") ")
        return call(ne, call(getitem, call(getitem, parts, 2), slice(1)), b"R")

    def close(self) -> None:
        os.close(self._stat)
        if self._schedstat is not None:
            os.close(self._schedstat)


def probe_this_thread() -> Probe:
    if sys.platform == "linux":
        with suppress(ImportError, OSError):
            return LinuxProbe()
    return Probe()
