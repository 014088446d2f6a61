"""The threads that a UDF starts."""

from __future__ import annotations

import threading
from types import CodeType, FrameType

from .frames import codes_of, short_path
from .probes import thread_cpu
from .report import Sighting

_WAITS_FOR_THREADS = (
    "threading.py",
    "queue.py",
    "concurrent/futures/thread.py",
    "multiprocessing/pool.py",
)


def _waits_for_threads(codes: list[CodeType]) -> bool:
    path = short_path(codes[0].co_filename)
    # A pool's manager polls for its workers.
    in_pool = any(code.co_name == "_handle_workers" for code in codes[:5])
    return in_pool or path in _WAITS_FOR_THREADS


def stacks_of(frames: dict[int, FrameType]) -> dict[int, tuple[list[CodeType], int]]:
    return {ident: (codes_of(frame, None), frame.f_lineno) for ident, frame in frames.items()}


class Helpers:
    """Their stacks continue the main thread's, which is what waits for them."""

    def __init__(self, has_thread_clocks: bool) -> None:
        self._has_thread_clocks = has_thread_clocks
        self._charged: dict[int, float] = {}

    def sightings(
        self, stacks: dict[int, tuple[list[CodeType], int]], main: Sighting
    ) -> list[Sighting]:
        """Busy helpers share the main thread's wall time if it only waits for them."""
        native_ids = {thread.ident: thread.native_id for thread in threading.enumerate()}
        self._charged = {key: self._charged.get(key, 0) for key in native_ids.values() if key}
        found = []
        for ident, (codes, line) in stacks.items():
            if not _waits_for_threads(codes):
                cpu = self._take_cpu(native_ids.get(ident))
                blocked = self._has_thread_clocks and cpu < 0.05 * main.wall
                stack = codes + main.codes
                found.append(Sighting(main.time, main.task, stack, line, 0, cpu, blocked))
        if found and main.blocked and _waits_for_threads(main.codes):
            for each in found:
                each.wall = main.wall / len(found)
            main.wall = 0
        return found

    def _take_cpu(self, native_id: int | None) -> float:
        if native_id is None or not self._has_thread_clocks:
            return 0
        try:
            clock = thread_cpu(native_id)()
        except OSError:
            return 0  # It has just ended.
        owed = max(0, clock - self._charged[native_id])
        self._charged[native_id] = clock
        return owed
