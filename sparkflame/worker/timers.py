"""Timers that signal a thread as it uses the CPU, and so interrupt none of its sleeps."""

from __future__ import annotations

import signal
import sys
import threading
import time


class ThreadTimer:
    """A POSIX timer on the calling thread's own CPU clock, aimed at that thread.

    It leaves the job's interval timers free, is not inherited by `fork` or `exec`, and sends a
    signal that is ignored by default, so losing the handler cannot kill the process.
    """

    signal_number = signal.SIGURG
    is_per_thread = True

    _SIGEV_THREAD_ID = 4

    def __init__(self) -> None:
        import ctypes

        # PyDLL keeps the GIL, which these quick calls have no need to give up.
        self._library = ctypes.PyDLL(None)
        if not hasattr(self._library, "timer_create"):
            self._library = ctypes.PyDLL("librt.so.1")
        self._times = ctypes.c_long * 4
        self._id = ctypes.c_void_p()
        event = (ctypes.c_int * 16)()
        after_value = ctypes.sizeof(ctypes.c_void_p) // ctypes.sizeof(ctypes.c_int)
        target = [int(self.signal_number), self._SIGEV_THREAD_ID, threading.get_native_id()]
        for index, value in enumerate(target, after_value):
            event[index] = value
        if self._library.timer_create(time.CLOCK_THREAD_CPUTIME_ID, event, ctypes.byref(self._id)):
            raise OSError("timer_create failed")

    def set(self, seconds: float) -> None:
        """Repeats at that interval; zero stops it."""
        period = divmod(int(seconds * 1e9), 10**9)
        self._library.timer_settime(self._id, 0, self._times(*period, *period), None)

    def close(self) -> None:
        self._library.timer_delete(self._id)


class ProcessTimer:
    """Where there are no POSIX timers, as on macOS: the interval timer that jobs use least."""

    signal_number = signal.SIGVTALRM
    is_per_thread = False

    def __init__(self) -> None:
        if any(signal.getitimer(signal.ITIMER_VIRTUAL)):
            raise OSError("the timer is in use")

    def set(self, seconds: float) -> None:
        signal.setitimer(signal.ITIMER_VIRTUAL, seconds, seconds)

    def close(self) -> None:
        self.set(0)


def cpu_timer() -> ThreadTimer | ProcessTimer:
    return ThreadTimer() if sys.platform == "linux" else ProcessTimer()
