"""Samples the thread that starts it.

Running time is sampled by a signal from the thread's CPU clock, since a watching thread gets the
GIL only where it is given up. Blocked time is sampled by a watching thread, since a wall-clock
signal would cut sleeps short. All Python code here runs on the sampled thread.
"""

from __future__ import annotations

import sys
import threading
import time
from types import FrameType, TracebackType
from typing import Any, Callable

from . import set_up
from .budget import Budget
from .cpu_signal import CpuSignal
from .frames import MAX_DEPTH, Trace, is_own, trace_of
from .growth import follow_growth
from .helpers import helper_samples
from .origins import origin_of
from .patches import Patches
from .probes import probe_this_thread
from .report import Sample
from .schedule import Schedule
from .steps import Step, step
from .watcher import AUDIT_HOOK, Snapshot, Watcher, why_unsafe

# The kernel checks CPU timers on its own tick, so a signal comes about this late, and one that
# is later than the second figure is held up.
_TIMER_LAG = 0.002
_OVERDUE_SECONDS = 0.012

# Python runs a handler only between instructions, so one that starts this long after the tick has
# waited for native code. It is CPU time, since a thread often loses its core at that very tick.
_NATIVE_SECONDS = 100e-6
_NATIVE, _INTERPRETER = "native", "interpreter"

# What the kernel and the interpreter spend on a signal, which its handler cannot time.
_DELIVERY_SECONDS = 25e-6


class Sampler:
    """Subclasses say which task is running, and report when they are asked to."""

    def __init__(
        self, budget: Budget, root: FrameType | None, with_helpers: bool, with_memory: bool
    ) -> None:
        self.budget = budget
        self.probe = probe_this_thread()
        self.signal_samples: list[tuple[float, int | None, Trace, float, str]] = []
        """The time, task, trace, CPU seconds and kind of code of each sample of running code."""
        self.signal_cost = 0.0
        self.unsignalled_seconds = 0.0
        """Running time that only the watcher saw, at places where the GIL was released."""
        self.why_unwatched = ""
        self.signal = CpuSignal(self._on_signal)
        self.growth = follow_growth(self.signal) if with_memory else None
        self.watcher = Watcher(self.probe, self.signal, self.signal_samples, budget, self.growth)

        self._tells_code = self.probe.cpu_at_tick() > 0
        self._root = root
        self._with_helpers = with_helpers
        self._ident = threading.get_ident()
        self._schedule = Schedule(self.probe.cpu())
        self._patches = Patches()
        self._was_behind = False
        self._in_handler = False
        self._is_stopped = False

    def task(self) -> int | None:
        raise NotImplementedError

    def task_step(self) -> Step:
        """`task`, for the watcher."""
        raise NotImplementedError

    def send_raw_step(self, data: Step) -> Step:
        return step(None)

    def on_wake(self, now: float) -> None:
        raise NotImplementedError

    def start(self) -> None:
        self.signal.start()
        self.why_unwatched = why_unsafe()
        if not self.why_unwatched:
            self._patches.wrap(sys, "addaudithook", self._add_audit_hook)
            try:
                self.watcher.start(
                    self.task_step(), self._root, self._with_helpers, self.send_raw_step
                )
            except RuntimeError:
                self.why_unwatched = "no further thread could be started"

    def stop(self) -> None:
        """Ends the sampling, and gives back the signal and all else that it held."""
        if not self._is_stopped:
            self._is_stopped = True
            has_ended = self.watcher.stop()
            self.signal.close()
            self._patches.undo()
            if has_ended:
                self.probe.close()
                if self.growth:
                    self.growth.close()

    def _add_audit_hook(self, original: Callable[..., None], hook: Any) -> None:
        self.why_unwatched = AUDIT_HOOK
        self.watcher.stop()
        original(hook)

    def _on_signal(self, _number: int, frame: FrameType | None) -> None:
        # It runs from cold caches, so it only notes what it sees, and calls as little as it can.
        if self._in_handler:
            self.signal.fire_in(0)  # The signal fell into a report, and its sample is still due.
            return
        if not self.signal.is_armed:
            return
        try:
            self._in_handler = True
            self.watcher.last_signal = now = time.monotonic()
            cpu_at_tick = self.probe.cpu_at_tick()
            cpu, schedule, growth = self.probe.cpu(), self._schedule, self.growth
            since_due = cpu - schedule.due
            is_overdue = since_due > _OVERDUE_SECONDS
            has_faulted = growth is not None and growth.look(is_overdue)
            # Python checks for signals only at calls and loops, so after a long native operator
            # it may have left the line that the watcher saw.
            trace = self._catch_up() if is_overdue else ()
            seconds = 0.0
            # Page faults say nothing about time, and must not draw a sample to their line.
            if not has_faulted or is_overdue or self.signal.has_timer_fired(-since_due):
                until = max(cpu - _TIMER_LAG, min(cpu, schedule.due))
                seconds = schedule.take(until, self.budget.tick)
                self.signal.fire_in(schedule.due - cpu)
            if not self.watcher.is_paused:
                code = self._code(cpu, cpu_at_tick)
                was_native = is_overdue or code == _NATIVE
                trace = trace or (origin_of if was_native or has_faulted else trace_of)(
                    frame, self._root
                )
                if seconds:
                    self.signal_samples.append((now, self.task(), trace, seconds, code))
                if growth:
                    growth.charge(trace, has_faulted, was_native, cpu, self.budget.tick)
                # A deep stack may leave no room for a report's calls.
                if len(trace) <= 4 * MAX_DEPTH:
                    if self._with_helpers:
                        set_up.learn(trace, frame)
                    self.on_wake(now)
            if not self._is_stopped:
                self.signal_cost += _DELIVERY_SECONDS + self.probe.cpu() - cpu
        except (RecursionError, MemoryError):
            pass
        except Exception as error:
            if not is_own_error(error):
                raise
            self.signal.disarm()  # The JVM counts the time that then has no Python frames.
        finally:
            self._in_handler = False

    def _code(self, cpu: float, cpu_at_tick: float) -> str:
        if not cpu_at_tick:
            return ""
        # A watcher that got the GIL just now was held up by the same call, and has moved the mark.
        is_late = cpu - cpu_at_tick > _NATIVE_SECONDS
        return _NATIVE if is_late or cpu - self.watcher.seen_cpu < _NATIVE_SECONDS else _INTERPRETER

    def _catch_up(self) -> Trace:
        """Charges running time that no signal could to where the watcher saw the thread.

        Returns the trace of the latest long native call, if the signal only waited for that.
        """
        in_native: Trace = ()
        latest = Snapshot(*self.watcher.handover[3])
        handed_over = latest.threads.get(self._ident)
        if handed_over and handed_over[0] - self._schedule.due > _OVERDUE_SECONDS:
            self._schedule.take(handed_over[0], self.budget.tick)
            in_native = () if latest.waited_for_gil or latest.blocked else handed_over[1]
        for when, task, _, waited, had_signal, blocked, threads in self.watcher.snapshots[:]:
            cpu, trace = threads.get(self._ident, (0, ()))
            is_behind = cpu - self._schedule.due > (_OVERDUE_SECONDS if had_signal else 0)
            if is_behind and not blocked:
                seconds = self._schedule.take(cpu, self.budget.tick)
                code = _NATIVE if self._tells_code and not waited else ""
                self.signal_samples.append((when, task, trace, seconds, code))
                if not had_signal or (waited and self._was_behind):
                    self.unsignalled_seconds += seconds
                in_native = () if waited else trace
            self._was_behind = is_behind and waited
        return in_native

    def take_samples(self) -> tuple[list[Sample], list[Sample], tuple[Any, ...]]:
        """The sampled thread's samples, those of its helpers, and the last snapshot used.

        Running samples have no wall time yet.
        """
        self._catch_up()
        own = [
            Sample(when, task, trace, 0, seconds, False, code)
            for when, task, trace, seconds, code in _drain(self.signal_samples)
        ]
        helpers = []
        previous = Snapshot(*self.watcher.handover[3])
        thinning, self.watcher.thinning = self.watcher.thinning, 1
        for each in map(Snapshot._make, _drain(self.watcher.snapshots)):
            if self._ident in each.threads:
                wall = each.time - previous.time if thinning > 1 and previous.time else each.elapsed
                main = Sample(
                    each.time, each.task, each.threads[self._ident][1], wall, 0, each.blocked
                )
                if len(each.threads) > 1:
                    helpers += helper_samples(each, previous, self._ident, main)
                if each.blocked:
                    own.append(main)
            previous = each
        return own, helpers, tuple(previous)


def is_own_error(error: BaseException) -> bool:
    """The job's own signal handlers may raise from within our code, and must get through."""
    traceback: TracebackType | None = error.__traceback__
    while traceback and traceback.tb_next:
        traceback = traceback.tb_next
    return traceback is not None and is_own(traceback.tb_frame.f_code)


def _drain(shared: list[Any]) -> list[Any]:
    taken = shared[:]
    del shared[: len(taken)]
    return taken
