"""What the operating system knows about a thread. Linux tells the most."""

from __future__ import annotations

import os
import re
import sys
import threading
import time
from functools import partial
from typing import Callable


def thread_cpu(native_id: int) -> Callable[[], float]:
    """The clock's id is made from the thread's: a stale pthread id could crash the process."""
    return partial(time.clock_gettime, (~native_id << 3) | 6)


class Probe:
    """Looks at the thread that created it, knowing only the process's CPU clock."""

    cpu: Callable[[], float] = staticmethod(time.process_time)
    is_exact = False

    _LATE_SECONDS = 0.002

    def queued(self) -> float | None:
        """Seconds that the thread has waited for a core."""
        return None

    def switches(self) -> tuple[int, int]:
        """How often the thread has gone to sleep, and how often it was preempted."""
        return 0, 0

    def sleep(self, lock: threading.Lock, seconds: float) -> bool:
        """Sleeps the caller, and tells whether it then had to wait for the GIL."""
        due = time.monotonic() + seconds
        lock.acquire(timeout=seconds)
        return time.monotonic() - due > self._LATE_SECONDS

    def is_blocked(self, cpu_share: float) -> bool:
        return cpu_share < 0.9

    def close(self) -> None:
        pass


class LinuxProbe(Probe):
    is_exact = True

    def __init__(self) -> None:
        import resource

        native_id = threading.get_native_id()
        self.cpu = thread_cpu(native_id)
        self._usage = partial(resource.getrusage, resource.RUSAGE_THREAD)
        self._folder = f"/proc/self/task/{native_id}"
        self._stat = os.open(f"{self._folder}/stat", os.O_RDONLY)
        has_schedstat = os.path.exists(f"{self._folder}/schedstat")
        self._schedstat = (
            os.open(f"{self._folder}/schedstat", os.O_RDONLY) if has_schedstat else None
        )

    def queued(self) -> float | None:
        if self._schedstat is None:
            return None
        return int(os.pread(self._schedstat, 128, 0).split()[1]) / 1e9

    def switches(self) -> tuple[int, int]:
        with open(f"{self._folder}/status", "rb") as status:
            counts = re.findall(rb"ctxt_switches:\s+(\d+)", status.read())
        return (int(counts[0]), int(counts[1])) if len(counts) == 2 else (0, 0)

    def sleep(self, lock: threading.Lock, seconds: float) -> bool:
        # The sleep is one voluntary switch; waiting for the GIL is another.
        before = self._usage().ru_nvcsw
        lock.acquire(timeout=seconds)
        return self._usage().ru_nvcsw - before > 1

    def is_blocked(self, cpu_share: float) -> bool:
        # The read lets go of the GIL, which wakes a thread that waited for nothing else.
        return os.pread(self._stat, 64, 0).rpartition(b") ")[2][:1] != b"R"

    def close(self) -> None:
        os.close(self._stat)
        if self._schedstat is not None:
            os.close(self._schedstat)


def probe_this_thread() -> Probe:
    return (
        LinuxProbe() if sys.platform == "linux" and os.path.exists("/proc/self/task") else Probe()
    )
