"""Samples the thread that starts it.

Running time is sampled by a signal from the thread's CPU clock, since a watching thread gets the
GIL only where it is given up. Blocked time is sampled by a watching thread, since a wall-clock
signal would cut sleeps short. A signal weighs the timer's whole ticks, since exact time would
favour long calls.
"""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]
import _thread
import signal
import sys
import threading
import time
from collections import deque
from contextlib import suppress
from types import CodeType, FrameType
from typing import Any

from .frames import codes_of, is_own
from .helpers import Helpers, stacks_of
from .probes import probe_this_thread
from .report import Sighting
from .timers import ProcessTimer, ThreadTimer, cpu_timer
from .untraced import unless_traced

# The kernel checks CPU timers on its own tick, so a signal comes about this late.
_TIMER_LAG = 0.002

# Not a round number, so that it stays out of step with the kernel's tick and the job's loops.
SIGNALS_PER_INTERVAL = 1.93

# The watcher costs more than the signal; it slows down while it finds nothing that is its to see.
_QUIET_SECONDS = 1.0
_QUIET_PAUSE = 0.35

# What the kernel and the interpreter spend on a signal, which its handler cannot time.
_DELIVERY_SECONDS = 40e-6

# A handler that took longer than this lost its core meanwhile.
_PREEMPTED_SECONDS = 1e-3

GOLDEN_RATIO = 0.6180339887


class Sampler:
    """Subclasses say which task is running, and are called now and then to report."""

    def __init__(self, interval: float, root: FrameType | None, with_helpers: bool) -> None:
        self.tick = interval / SIGNALS_PER_INTERVAL
        """CPU seconds between signals."""
        self.pause = interval
        """Seconds between the watcher's looks."""
        self.probe = probe_this_thread()
        self.sightings: deque[tuple[Any, ...]] = deque(maxlen=20_000)
        """The fields of the sampled thread's sightings. Running ones have no wall time yet."""
        self.helper_sightings: deque[Sighting] = deque(maxlen=20_000)
        self.signal_cost = 0.0
        self.watcher_cost = 0.0
        self.idle_cost = 0.0
        """The part of the watcher's cost that fell between tasks."""
        self.approximate = False

        self._root = root
        self._ident = threading.get_ident()
        self._helpers = Helpers(self.probe.is_exact) if with_helpers else None
        self._charged = self.probe.cpu()
        self._in_native: tuple[list[CodeType], int] | None = None
        self._last_news = time.monotonic()
        self._timer: ThreadTimer | ProcessTimer | None = None
        self._handler = unless_traced(self._on_signal)
        self._armed = False
        self._was_behind = False
        self._has_wakeup_file = False
        self._set_wakeup_fd: Any = None
        self._is_stopping = False
        self._stopping = threading.Lock()
        self._stopped = threading.Lock()

    def task(self) -> int | None:
        raise NotImplementedError

    def on_wake(self, now: float) -> None:
        raise NotImplementedError

    def start(self) -> None:
        # Any of these leaves the watcher to do it all: no ctypes, no timers, not the main thread.
        with suppress(ImportError, AttributeError, OSError, ValueError):
            self._timer = cpu_timer()
            current = signal.getsignal(self._timer.signal_number)
            # A sampler that was stopped from another thread had to leave its handler.
            if current == signal.SIG_DFL or type(current).__name__ == type(self._handler).__name__:
                signal.signal(self._timer.signal_number, self._handler)
                signal.siginterrupt(self._timer.signal_number, False)
        self._give_way_to_event_loops()
        self.arm()
        self._stopping.acquire()
        self._stopped.acquire()
        # A thread that `threading` does not list, and that never takes the job's signals.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
        stack_size = _thread.stack_size(512 << 10)
        try:
            _thread.start_new_thread(self._watch, ())
        finally:
            _thread.stack_size(stack_size)
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)

    def _give_way_to_event_loops(self) -> None:
        """Every signal writes a byte to the wakeup file, and ours would crowd out the job's."""
        if not self._owns_signal():
            return
        original = self._set_wakeup_fd = signal.set_wakeup_fd

        def set_wakeup_fd(file: int, **options: Any) -> int:
            previous = original(file, **options)
            self._has_wakeup_file = file != -1
            if self._has_wakeup_file:
                self._disarm()
            else:
                self.arm()
            return previous

        # There is no way to read it but to set it.
        current = original(-1)
        self._has_wakeup_file = current != -1
        if self._has_wakeup_file:
            original(current)
        signal.set_wakeup_fd = set_wakeup_fd

    def retire(self) -> None:
        """Ends the sampling for good, from any thread and without waiting."""
        self._is_stopping = True
        self._disarm()

    def stop(self) -> None:
        """Ends the sampling, and gives back the signal and all else that it held."""
        self.retire()
        self._stopping.release()
        ended = self._stopped.acquire(timeout=2)
        if self._set_wakeup_fd is not None:
            signal.set_wakeup_fd = self._set_wakeup_fd
        if self._timer is not None:
            if self._owns_signal():
                self._timer.close()
                with suppress(ValueError):  # Only the main thread may; the handler is idle anyway.
                    signal.signal(self._timer.signal_number, signal.SIG_DFL)
            elif self._timer.is_per_thread:
                self._timer.close()
            self._timer = None
        if ended:
            self.probe.close()

    def arm(self) -> None:
        """Starts the signal, unless the job has taken it."""
        if not (self._armed or self._is_stopping or self._has_wakeup_file) and self._owns_signal():
            self._armed = True
            self.set_tick(self.tick)

    def set_tick(self, tick: float) -> None:
        self.tick = tick
        if self._armed and self._timer is not None:
            self._timer.set(tick)

    def _disarm(self) -> None:
        # A process has one interval timer, which the job has set if it took the signal.
        if self._armed and self._timer and (self._timer.is_per_thread or self._owns_signal()):
            self._timer.set(0)
        self._armed = False

    def _owns_signal(self) -> bool:
        # The public `getsignal` spends most of its time looking for an enum's name.
        return (
            self._timer is not None
            and _signal.getsignal(self._timer.signal_number) is self._handler
        )

    def _on_signal(self, _number: int, frame: FrameType | None) -> None:
        # It runs from cold caches, so it only notes what it sees, and calls as little as it can.
        # Nothing else is caught: the job's own handlers may raise from within this one.
        try:
            now = time.monotonic()
            if frame is not None:
                # Python checks for signals only at calls and loops, so after a long native
                # operator it may have left the frame that the watcher saw.
                codes, line = self._in_native or (codes_of(frame, self._root), frame.f_lineno)
                self._in_native = None
                tick = self.tick
                ticks = (self.probe.cpu() - _TIMER_LAG - self._charged) // tick
                seconds = tick * ticks if ticks > 1 else tick
                self._charged += seconds
                self.sightings.append((now, self.task(), codes, line, 0, seconds, False))
            spent = time.monotonic() - now
            self.signal_cost += _DELIVERY_SECONDS + (spent if spent < _PREEMPTED_SECONDS else 0)
        except (RecursionError, MemoryError):
            pass

    def _watch(self) -> None:
        try:
            phase = 0.0
            before, cpu_before = time.monotonic(), self.probe.cpu()
            while True:
                # Even jitter that leaves the job's random numbers alone.
                phase = (phase + GOLDEN_RATIO) % 1
                is_quiet = before - self._last_news > _QUIET_SECONDS
                pause = (max(self.pause, _QUIET_PAUSE) if is_quiet else self.pause) * (0.5 + phase)
                contended = self.probe.sleep(self._stopping, pause)
                if self._is_stopping:
                    return
                now, cpu = time.monotonic(), self.probe.cpu()
                self._look(now, now - before, cpu, cpu - cpu_before, contended)
                before, cpu_before = now, cpu
                cost = time.thread_time()
                if self.task() is None:
                    self.idle_cost += cost - self.watcher_cost
                self.watcher_cost = cost
                self.on_wake(now)
        except Exception:
            self.retire()  # The JVM counts the time that then has no Python frames.
        finally:
            self._stopped.release()

    def _look(self, now: float, elapsed: float, cpu: float, used: float, contended: bool) -> None:
        frames = sys._current_frames()
        frame: FrameType | None = frames.pop(self._ident)
        del frames[threading.get_ident()]
        in_handler = frame is not None and is_own(frame.f_code)
        while frame is not None and is_own(frame.f_code):
            frame = frame.f_back
        if frame is None:
            return
        codes, line = codes_of(frame, self._root), frame.f_lineno
        sighting = Sighting(now, self.task(), codes, line, elapsed, 0, False)
        has_company = bool(frames)
        helpers = {} if self._helpers is None else stacks_of(frames)
        # A frame that is held while the GIL is away would keep the job's variables alive.
        del frame, frames
        # A process's timer also counts other threads, and could then wake this one.
        is_shared = has_company and not (self._timer and self._timer.is_per_thread)
        if is_shared or not self._owns_signal():
            self._disarm()
        # After a wait for the GIL, this is where it was given up and not where the time went.
        if not contended or has_company:
            sighting.blocked = self.probe.is_blocked(used / elapsed)
        if not (in_handler or sighting.blocked):
            self._catch_up(sighting, cpu, contended)
        if helpers and self._helpers is not None and sighting.task is not None:
            self.helper_sightings.extend(self._helpers.sightings(helpers, sighting))
        if sighting.task is not None:
            if sighting.blocked:
                self.sightings.append((now, sighting.task, codes, line, sighting.wall, 0, True))
            if sighting.blocked or helpers or not contended:
                self._last_news = now

    def _catch_up(self, seen: Sighting, cpu: float, contended: bool) -> None:
        """Charges running time that the signal's handler cannot: a long native call, or all."""
        due = (cpu - _TIMER_LAG - self._charged) // self.tick
        # A signal that is pending will take one tick.
        ticks = due - 1 if self._armed else due
        if ticks > 0:
            seconds = ticks * self.tick
            self._charged += seconds
            self.sightings.append((seen.time, seen.task, seen.codes, seen.line, 0, seconds, False))
            self._last_news = seen.time
            self.approximate |= not self._armed or (contended and self._was_behind)
        self._was_behind = ticks > 0 and contended
        if self._armed and ticks > 0 and not contended:
            self._in_native = (seen.codes, seen.line)
