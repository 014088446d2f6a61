"""A session's CPU time by the kernel's clocks, divided by whose threads used it."""

from __future__ import annotations

import re
import time
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from sessions import DRIVER, Session

_HELPER = re.compile(r'^"dispatcher-\S*PluginEndpoint".* nid=(\w+)', re.MULTILINE)
_RUNTIME = re.compile(r"C[12] Compiler|GC Thread|G1 |VM |Sweeper")


class CpuSeconds(NamedTuple):
    job: float
    """Spark's threads and Python's. Our signal handlers, task hooks and listener run on these."""
    runtime: float
    """The JVM's compilers and collectors, which work in bursts."""
    profiler: float


class Stopwatch:
    """Counts from its making. A thread that ends meanwhile counts as the job's."""

    def __init__(self, session: Session) -> None:
        self._pids = session.pids(".")
        self._runtime, self._profiler = [], []
        for pid in self._pids:
            for thread in Path(f"/proc/{pid}/task").glob("*"):
                with suppress(OSError):
                    name = (thread / "comm").read_text()
                    if name.startswith(("sparkflame-", "Async-profiler")) or int(
                        thread.name
                    ) in _helper_threads(session):
                        self._profiler.append(thread)
                    elif _RUNTIME.match(name):
                        self._runtime.append(thread)
        self._profiler += session.watcher_threads().values()
        self._start = self._read()

    def _read(self) -> list[dict[object, float]]:
        found: list[dict[object, float]] = [{}, {}, {}]
        for pid in self._pids:
            with suppress(OSError):
                found[0][pid] = time.clock_gettime((~pid << 3) | 2)
        for seconds, threads in zip(found[1:], (self._runtime, self._profiler)):
            for thread in threads:
                with suppress(OSError, IndexError):
                    seconds[thread] = int((thread / "schedstat").read_text().split()[0]) / 1e9
        return found

    def elapsed(self) -> CpuSeconds:
        whole, runtime, profiler = (
            sum(seconds - before.get(key, 0) for key, seconds in now.items())
            for before, now in zip(self._start, self._read())
        )
        return CpuSeconds(whole - runtime - profiler, runtime, profiler)


@cache
def _helper_threads(session: Session) -> set[int]:
    """The driver's thread that receives reports. The kernel knows only the start of its name."""
    return {int(each, 0) for each in _HELPER.findall(session.jcmd(DRIVER, "Thread.print"))}
