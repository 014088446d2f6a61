"""The signal that samples running code. It stops whenever the job wants it for itself."""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]
import os
import signal
from contextlib import suppress
from types import FrameType
from typing import Any, Callable

from .page_faults import PageFaults
from .patches import Patches
from .steps import Step, get, in_order, put, step, when
from .timers import ProcessTimer, ThreadTimer, cpu_timer
from .untraced import unless_traced

_SOONEST_SECONDS = 1e-4


class CpuSignal:
    def __init__(self, handler: Callable[[int, FrameType | None], None]) -> None:
        self.is_armed = False
        self.faults = PageFaults()
        """The signal's second source, beside the timer."""
        self._handler = unless_traced(handler)
        self._timer: ThreadTimer | ProcessTimer | None = None
        self._pid = os.getpid()
        self._patches = Patches()
        self._has_wakeup_file = False
        self._is_ended = False

    def start(self) -> None:
        """Does nothing without ctypes, without timers, off the main thread, or if it is taken."""
        with suppress(ImportError, AttributeError, OSError, ValueError):
            self._timer = cpu_timer()
            current = signal.getsignal(self._timer.signal_number)
            # A sampler that was stopped from another thread had to leave its handler.
            if current == signal.SIG_DFL or type(current).__name__ == type(self._handler).__name__:
                self._install(_signal.signal)
                # There is no way to read the wakeup file but to set it.
                self._set_wakeup_fd(signal.set_wakeup_fd, signal.set_wakeup_fd(-1))
                self._patches.wrap(signal, "set_wakeup_fd", self._set_wakeup_fd)
                # The public function looks this one up for each call.
                self._patches.wrap(_signal, "signal", self._set_handler)
                for name in ("execv", "execve") if isinstance(self._timer, ProcessTimer) else ():
                    self._patches.wrap(os, name, self._exec)

    def arm(self) -> None:
        """Starts the signal, unless the job has taken it."""
        is_wanted = not (self.is_armed or self._is_ended or self._has_wakeup_file)
        if is_wanted and self._is_ours() and os.getpid() == self._pid:
            self.is_armed = True
            self.fire_in(0)

    def fire_in(self, cpu_seconds: float) -> None:
        if self.is_armed and self._timer is not None:
            self._timer.set(max(cpu_seconds, _SOONEST_SECONDS))

    def follow_faults(self) -> None:
        if isinstance(self._timer, ThreadTimer):
            with suppress(ImportError, OSError):
                self.faults.open(self._timer.signal_number)

    def fire_after_faults(self, count: int) -> None:
        if self.is_armed:
            self.faults.arm(count)

    def has_timer_fired(self, cpu_seconds_left: float) -> bool:
        return isinstance(self._timer, ThreadTimer) and self._timer.has_fired(cpu_seconds_left)

    def disarm(self) -> None:
        # In a forked child, the timer's id could be that of a timer of the job's.
        was_armed, self.is_armed = self.is_armed, False
        if was_armed and self._timer is not None and os.getpid() == self._pid:
            next(self._timer.cancel_step())
            self.faults.disarm()

    def end_if_unsafe_step(self, has_other_threads: Step) -> Step:
        if self._timer is None:
            return step(None)
        is_unsafe = when(get(self, "is_armed"), self._timer.is_unsafe_step(has_other_threads))
        is_for_good = isinstance(self._timer, ThreadTimer)
        flags = put(self, "is_armed", False), put(self, "_is_ended", is_for_good)
        no_faults = self.faults.disarm_step() if is_for_good else step(None)
        return when(is_unsafe, in_order(self._timer.cancel_step(), no_faults, *flags))

    def close(self) -> None:
        """Gives the signal back. Only the main thread may; any other leaves an idle handler."""
        was_taken_in_c, self._is_ended = self._is_ended, True
        self.disarm()
        self._patches.undo()
        self.faults.close()
        if self._timer is not None:
            if self._is_ours() and not was_taken_in_c:
                with suppress(ValueError):
                    signal.signal(self._timer.signal_number, signal.SIG_DFL)
            self._timer.close()
            self._timer = None

    def _is_ours(self) -> bool:
        # The public `getsignal` spends most of its time looking for an enum's name.
        timer = self._timer
        return timer is not None and _signal.getsignal(timer.signal_number) is self._handler

    def _install(self, set_handler: Callable[..., Any]) -> None:
        if self._timer is not None:
            set_handler(self._timer.signal_number, self._handler)
            signal.siginterrupt(self._timer.signal_number, False)

    def _set_handler(self, original: Callable[..., Any], number: int, handler: Any) -> Any:
        """Stops the timer before the job's handler is in place, so that it gets no signal."""
        if self._timer is None or number != self._timer.signal_number:
            return original(number, handler)
        self.disarm()
        try:
            previous = original(number, handler)
            if handler is self._handler or handler == _signal.SIG_DFL:
                self._install(original)
        finally:
            self.arm()
        return _signal.SIG_DFL if previous is self._handler else previous

    def _exec(self, original: Callable[..., None], *arguments: Any, **options: Any) -> None:
        """A process's timer outlives `exec`, and its signal would kill the new program."""
        self.disarm()
        try:
            original(*arguments, **options)
        finally:
            self.arm()

    def _set_wakeup_fd(self, original: Callable[..., int], file: int, **options: Any) -> int:
        """Every signal writes a byte to the wakeup file, and ours would crowd out the job's."""
        previous = original(file, **options)
        self._has_wakeup_file = file != -1
        if self._has_wakeup_file:
            self.disarm()
        else:
            self.arm()
        return previous
