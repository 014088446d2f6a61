"""The thread that samples blocked time. It runs only steps, and no Python bytecode; see `steps`.

It stores snapshots, and the sampled thread makes sense of them later. When that thread stays
silent, because it is blocked or inside one long call, the watcher hands them to the JVM as they
are, where `RawSamples.java` reads them.
"""

from __future__ import annotations

import _thread
import marshal
import os
import signal
import sys
import time
from collections import deque
from itertools import chain, cycle, islice, repeat, starmap, takewhile
from operator import add, delitem, getitem, gt, is_not, lt, mul, not_, sub
from types import FrameType
from typing import Any, Callable, NamedTuple

from . import libc
from .budget import Budget
from .cpu_signal import CpuSignal
from .frames import Trace, traces_step
from .growth import Growth
from .probes import Probe
from .steps import Step, call, get, in_order, pack, put, step, when, without_collector

SILENCE_SECONDS = 3.0

AUDIT_HOOK = "the job has an audit hook"

# A snapshot costs more than a signal. The watcher slows down while it finds nothing to sample.
_QUIET_SECONDS = 1.0
_QUIET_PAUSE = 0.35

# A thread that has run for less than this since the last snapshot took no memory itself.
_AT_REST_SECONDS = 0.001

# With nobody to take them, every other snapshot is dropped at this number, and the pause doubles.
_MAX_SNAPSHOTS = 2000

# Spread evenly between 0.5 and 1.5, by the golden ratio.
_JITTER = [0.5 + index * 0.6180339887 % 1 for index in range(89)]

_MARSHAL_VERSION = 3


class Snapshot(NamedTuple):
    time: float
    task: int | None
    elapsed: float
    """Since the watcher last woke."""
    waited_for_gil: bool
    had_signal: bool
    blocked: bool
    threads: dict[int, tuple[float, Trace]]
    """Each thread's CPU clock and trace."""


class Handover(NamedTuple):
    """The clocks up to which samples have been reported, by either thread."""

    time: float
    process_cpu: float
    watcher_cpu: float
    snapshot: tuple[Any, ...]


def why_unsafe() -> str:
    """Why the watcher cannot run in this process, or nothing if it can."""
    if not getattr(sys, "_is_gil_enabled", lambda: True)():
        return "this Python runs without the GIL"
    # An audit hook is Python code, and would run on the watcher. Python has no list of them, but
    # it reads an event's format, which here is broken, only if there is one.
    try:
        libc.function("PySys_Audit")(b"sparkflame", b"(")
    except SystemError:
        return AUDIT_HOOK
    except (ImportError, AttributeError, OSError):
        pass
    return ""


class Watcher:
    """Its steps read and write its attributes, which the sampled thread shares."""

    def __init__(
        self,
        probe: Probe,
        cpu_signal: CpuSignal,
        signal_samples: list[Any],
        budget: Budget,
        growth: Growth | None,
    ) -> None:
        self.cost = 0.0
        self.idle_cost = 0.0
        """The part of the cost that fell between tasks."""
        self.snapshots: list[tuple[Any, ...]] = []
        self.thinning = 1
        self.is_paused = False
        self.last_signal = 0.0
        self.seen_cpu = 0.0
        """The sampled thread's CPU time in the last snapshot."""
        self.expects_waits = False
        """The clocks show blocked time, though the last snapshots may have missed it."""
        self.handover: tuple[Any, ...] = (0.0, 0.0, 0.0, (0.0, None, 0.0, False, False, False, {}))
        """A `Handover`, as a plain tuple for `marshal`."""
        self.header: tuple[Any, ...] | None = None
        """What the JVM needs to read raw samples. With None, it gets none."""

        self._budget = budget
        self._growth = growth
        self._probe = probe
        self._signal = cpu_signal
        self._signal_samples = signal_samples
        self._ident = _thread.get_ident()
        self._pid = os.getpid()
        self._stopping = _thread.allocate_lock()
        self._stopped = _thread.allocate_lock()

        self._now = self._last_news = time.monotonic()
        self._elapsed = self._cpu_before = self._sleep = 0.0
        self._task: int | None = None
        self._idents: list[int] = []
        self._threads: dict[int, tuple[float, Trace]] = {}
        self._waited = self._has_company = self._is_urgent = False
        self._is_blocked = False
        self._sleep_arguments = (True, 0.0)
        self._reported: tuple[Any, ...] = ()

    def start(
        self, task: Step, root: FrameType | None, all_threads: bool, send: Callable[[Step], Step]
    ) -> None:
        """`send` makes the step that passes raw samples on."""
        is_wanted = when(get(self, "is_paused"), False, call(is_not, get(self, "_task"), None))
        # After a wait for the GIL, the thread was running, unless another thread held the GIL.
        may_be_blocked = when(get(self, "_waited"), get(self, "_has_company"), True)
        has_snapshot = get(self, "_threads")
        work = in_order(
            without_collector(
                self._wake_step(task), when(is_wanted, self._take_step(root, all_threads))
            ),
            when(has_snapshot, when(may_be_blocked, self._probe.read_state_step())),
            without_collector(
                when(
                    has_snapshot,
                    in_order(
                        self._keep_step(may_be_blocked),
                        self._memory_step(),
                        self._hand_over_step(send),
                    ),
                ),
                self._rest_step(),
            ),
        )
        sleeps = takewhile(not_, starmap(self._stopping.acquire, get(self, "_sleep_arguments")))
        self._stopping.acquire()
        self._stopped.acquire()
        try:
            _start_thread(chain(map(is_not, sleeps, work), islice(call(self._stopped.release), 1)))
        except RuntimeError:
            self._stopped.release()
            raise

    def stop(self) -> bool:
        """Tells whether the thread has ended."""
        if os.getpid() != self._pid:
            return True  # A forked child never had it.
        if self._stopping.locked():
            self._stopping.release()
        ended = self._stopped.acquire(timeout=2)
        if ended:
            self._stopped.release()
        return ended

    def _wake_step(self, task: Step) -> Step:
        return in_order(
            put(self, "_waited", self._probe.waited_for_gil_step()),
            put(self, "_elapsed", call(sub, call(time.monotonic), get(self, "_now"))),
            put(self, "_now", call(add, get(self, "_now"), get(self, "_elapsed"))),
            put(self, "_task", task),
            put(self, "_threads", None),
            put(self, "_idents", call(list, call(sys._current_frames))),
            put(self, "_has_company", call(gt, call(len, get(self, "_idents")), 1)),
            self._signal.end_if_unsafe_step(get(self, "_has_company")),
        )

    def _take_step(self, root: FrameType | None, all_threads: bool) -> Step:
        idents = call(filter, None if all_threads else self._ident.__eq__, get(self, "_idents"))
        frames = call(map, getitem, call(repeat, call(sys._current_frames)), idents)
        values = call(zip, self._probe.clocks_step(idents, self._ident), traces_step(frames, root))
        return put(self, "_threads", call(dict, call(zip, idents, values)))

    def _keep_step(self, may_be_blocked: Step) -> Step:
        now, elapsed = get(self, "_now"), get(self, "_elapsed")
        own = call(dict.get, get(self, "_threads"), self._ident, (0.0, ()))
        used = call(sub, get(self, "seen_cpu"), get(self, "_cpu_before"))
        blocked = when(may_be_blocked, self._probe.is_blocked_step(used, elapsed), False)
        had_signal = get(self._signal, "is_armed")
        head = now, get(self, "_task"), elapsed, get(self, "_waited"), had_signal
        signals_flow = call(lt, call(sub, now, get(self, "last_signal")), _QUIET_SECONDS / 2)
        thin_out = in_order(
            call(delitem, self.snapshots, slice(None, None, 2)),
            put(self, "thinning", call(add, get(self, "thinning"), get(self, "thinning"))),
        )
        return in_order(
            when(call(gt, call(len, self.snapshots), _MAX_SNAPSHOTS), thin_out),
            put(self, "_cpu_before", get(self, "seen_cpu")),
            put(self, "seen_cpu", call(getitem, own, 0)),
            put(self, "_is_blocked", blocked),
            call(
                self.snapshots.append, pack(*head, get(self, "_is_blocked"), get(self, "_threads"))
            ),
            when(when(may_be_blocked, False, signals_flow), None, put(self, "_last_news", now)),
        )

    def _memory_step(self) -> Step:
        """While the thread runs Python code, its signals see to its memory."""
        if self._growth is None:
            return step(None)
        is_blocked = get(self, "_is_blocked")
        is_unsignalled = when(get(self, "_waited"), call(not_, get(self._signal, "is_armed")), True)
        trace = call(getitem, call(dict.get, get(self, "_threads"), self._ident, (0.0, ())), 1)
        has_grown = self._growth.watch_step(
            trace,
            when(is_blocked, False, is_unsignalled),
            call(lt, call(sub, get(self, "seen_cpu"), get(self, "_cpu_before")), _AT_REST_SECONDS),
        )
        return in_order(
            when(has_grown, put(self, "_last_news", get(self, "_now"))),
            put(self, "_is_urgent", when(is_unsignalled, self._growth.is_urgent_step())),
        )

    def _hand_over_step(self, send: Callable[[Step], Step]) -> Step:
        now, handover = get(self, "_now"), get(self, "handover")
        oldest = call(getitem, call(getitem, self.snapshots, 0), 0)
        is_silent = call(gt, call(sub, now, oldest), SILENCE_SECONDS)
        is_due = when(get(self, "_is_urgent"), True, is_silent)
        latest, growth = call(getitem, self.snapshots, -1), self._growth
        raw = pack(
            get(self, "header"),
            call(sub, call(time.time), call(time.monotonic)),
            get(self, "_reported"),
            handover,
            self._signal_samples,
            self.snapshots,
            growth and pack(growth.rises, get(growth, "size"), get(growth, "peak")),
        )
        hand_over = in_order(
            put(self, "_reported", handover),
            put(
                self, "handover", pack(now, call(time.process_time), call(time.thread_time), latest)
            ),
            send(call(marshal.dumps, raw, _MARSHAL_VERSION)),
            call(self._signal_samples.clear),
            call(self.snapshots.clear),
            growth.reported_step() if growth else step(None),
        )
        return when(
            get(self, "is_paused"), None, when(get(self, "header"), when(is_due, hand_over))
        )

    def _rest_step(self) -> Step:
        cpu, pause, sleep = call(time.thread_time), get(self._budget, "pause"), get(self, "_sleep")
        idle_cost = call(add, get(self, "idle_cost"), call(sub, cpu, get(self, "cost")))
        has_no_news = call(
            gt, call(sub, get(self, "_now"), get(self, "_last_news")), _QUIET_SECONDS
        )
        is_quiet = when(get(self, "expects_waits"), False, has_no_news)
        usual = call(
            mul, when(is_quiet, call(max, pause, _QUIET_PAUSE), pause), get(self, "thinning")
        )
        return in_order(
            when(get(self, "_threads"), None, put(self, "idle_cost", idle_cost)),
            put(self, "cost", cpu),
            put(self, "_sleep", call(mul, usual, cycle(_JITTER))),
            put(self, "_sleep_arguments", pack(True, sleep)),
            self._probe.before_sleep_step(call(add, call(time.monotonic), sleep)),
        )


def _start_thread(program: Step) -> None:
    """A thread that `threading` does not list, and that never takes the job's signals."""
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
    stack_size = _thread.stack_size(512 << 10)
    try:
        _thread.start_new_thread(deque(maxlen=0).extend, (program,))
    finally:
        _thread.stack_size(stack_size)
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
