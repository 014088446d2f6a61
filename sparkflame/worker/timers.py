"""Timers that signal a thread as it uses the CPU, and so interrupt none of its sleeps."""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]
import signal
import sys
import threading
import time
from operator import getitem, ne

from . import libc
from .steps import Step, call, when

# The handler sets the timer again each time. Should it not run, the timer repeats this slowly.
_REPEAT_SECONDS = 0.25


class ThreadTimer:
    """A POSIX timer on the calling thread's own CPU clock, aimed at that thread.

    It leaves the job's interval timers free, is not inherited by `fork` or `exec`, and sends a
    signal that is ignored by default, so losing the handler cannot kill the process.
    """

    signal_number = signal.SIGURG

    _SIGEV_THREAD_ID = 4

    def __init__(self) -> None:
        import ctypes

        self._set = libc.function("timer_settime")
        self._times = (ctypes.c_long * 4)(0, int(_REPEAT_SECONDS * 1e9))
        self._never = (ctypes.c_long * 4)()
        self._action = (ctypes.c_void_p * 32)()
        self._id = ctypes.c_void_p()
        event = (ctypes.c_int * 16)()
        after_value = ctypes.sizeof(ctypes.c_void_p) // ctypes.sizeof(ctypes.c_int)
        target = [int(self.signal_number), self._SIGEV_THREAD_ID, threading.get_native_id()]
        for index, value in enumerate(target, after_value):
            event[index] = value
        create = libc.function("timer_create")
        if create(time.CLOCK_THREAD_CPUTIME_ID, event, ctypes.byref(self._id)):
            raise OSError("timer_create failed")

    def set(self, seconds: float) -> None:
        """Signals after that much CPU time."""
        self._times[2], self._times[3] = divmod(int(seconds * 1e9), 10**9)
        self._set(self._id, 0, self._times, None)

    def has_fired(self, seconds_left: float) -> bool:
        """Takes the CPU time that it had to go, had it not fired and started over."""
        left = type(self._times)()
        libc.function("timer_gettime")(self._id, left)
        return bool(left[2] + left[3] / 1e9 > max(0, seconds_left) + 1e-3)

    def cancel_step(self) -> Step:
        return call(self._set, self._id, 0, self._never, None)

    def is_unsafe_step(self, has_other_threads: Step) -> Step:
        """Whether C code has taken the signal since this call, which Python would not know."""
        read = call(libc.function("sigaction"), int(self.signal_number), None, self._action)
        handler = when(read, None, call(getitem, self._action, 0))
        return call(ne, handler, next(handler))

    def close(self) -> None:
        libc.function("timer_delete")(self._id)


class ProcessTimer:
    """Where there are no POSIX timers, as on macOS: the interval timer that jobs use least."""

    signal_number = signal.SIGVTALRM

    def __init__(self) -> None:
        if any(signal.getitimer(signal.ITIMER_VIRTUAL)):
            raise OSError("the timer is in use")

    def set(self, seconds: float) -> None:
        signal.setitimer(signal.ITIMER_VIRTUAL, seconds, _REPEAT_SECONDS)

    def cancel_step(self) -> Step:
        return call(_signal.setitimer, signal.ITIMER_VIRTUAL, 0)

    def is_unsafe_step(self, has_other_threads: Step) -> Step:
        """It also counts other threads' time, and could then wake the sampled thread."""
        return has_other_threads

    def close(self) -> None:
        pass


def cpu_timer() -> ThreadTimer | ProcessTimer:
    return ThreadTimer() if sys.platform == "linux" else ProcessTimer()
