"""Charges the growth of this process's resident memory to the code that was running.

A trace is not charged again for sizes to which it has already taken the process in the same task.
So a line that takes and frees one buffer a thousand times counts as that buffer.
"""

from __future__ import annotations

import math
import os
import sys
from contextlib import suppress
from operator import add, ge, getitem, gt, mul, setitem, sub

from . import libc
from .cpu_signal import CpuSignal
from .frames import Trace
from .steps import Step, call, get, in_order, pack, put, when

_MIB = 1 << 20
_SMALLEST_RISE = _MIB // 4
_LARGE_RISE = 32 * _MIB
_CLEAR_RISE = 8 * _MIB
_MAX_TRACES = 2000
_FEWEST_FAULTS, _USUAL_FAULTS, _MOST_FAULTS = 2, 64, 16_384
_STATM_BYTES = 64


class Growth:
    """Sizes are in bytes. The watcher's steps read and write its attributes too."""

    def __init__(self, cpu_signal: CpuSignal) -> None:
        import ctypes
        import resource

        self.rises: list[tuple[Trace, int]] = []
        self.size = 0
        self.peak = 0
        """The highest size since the last report."""
        self.size_to_report = 0
        """At this size a report is due at once, since the process may soon be killed."""
        self.by_timer = 0
        """Small rises that were charged to whatever a timer found running."""

        self._signal = cpu_signal
        self._page = resource.getpagesize()
        self._usage = call(resource.getrusage, resource.RUSAGE_SELF)
        self._statm = os.open("/proc/self/statm", os.O_RDONLY)
        self._text = ctypes.create_string_buffer(_STATM_BYTES)
        self._whole_file = tuple(map(ctypes.c_long, (_STATM_BYTES, 0)))
        self._highs: dict[Trace, int] = {}
        self._spikes: dict[Trace, int] = {}
        self._touched = self._before_spike = 0
        self._charged = sys.maxsize
        """Growth up to this size has been dealt with."""
        self._top = self._watched = self._watched_top = self._rise = 0
        self._trace: Trace = ()
        self._read = self._read_step()
        self._charge = self._charge_step(get(self, "_trace"), get(self, "_top"))
        self._reported = self.reported_step()

        usage = next(self._usage)
        self._faults, self._highest_ever = usage.ru_minflt + usage.ru_majflt, _high_water_mark()
        is_inherited = usage.ru_maxrss << 10 > self._highest_ever + _MIB
        self._parents_highest = usage.ru_maxrss * is_inherited
        self._period: float = _USUAL_FAULTS
        self._faults_charged = self._faults
        self._armed_at = 0.0
        self._has_tried_faults = False
        self._size_at_look = self.take()[1]

    def look(self, after_long_call: bool) -> bool:
        """Call it at each signal. Tells whether page faults sent that signal."""
        usage = next(self._usage)
        faults = usage.ru_minflt + usage.ru_majflt - self._faults
        self._top = 0
        # Without a fault nothing can have grown, and freeing much memory takes long.
        if not (faults or after_long_call):
            return False
        self._faults += faults
        self._touched = (self._size_at_look + faults * self._page) * after_long_call
        self._before_spike = max(self._size_at_look, self._watched_top)
        next(self._read)
        self._size_at_look, self._watched_top = self.size, 0
        highest = self._highest(usage.ru_maxrss)
        self._top = max(self.size, highest if highest > self._highest_ever else 0)
        self._highest_ever, self.peak = highest, max(self.peak, self._top)
        return self._signal.faults.has_fired()

    def charge(
        self, trace: Trace, has_faulted: bool, was_native: bool, cpu: float, tick: float
    ) -> None:
        """Call it after `look`, with the thread's CPU clock and the time between its samples."""
        faults = self._signal.faults
        if self._top:
            self._add_spike(trace)
        pending = self._top - self._charged
        # A huge page is one fault, so a line that takes much may cause very few.
        is_huge = pending > 2 * (self._faults - self._faults_charged) * self._page + _MIB
        if has_faulted or not self._has_tried_faults:
            least: float = _SMALLEST_RISE
        elif faults.is_open and not is_huge:
            # Other threads and system calls also take memory, and send no signal.
            least = min(_LARGE_RISE, 4 * max(self._period, _USUAL_FAULTS) * self._page)
        else:
            # Native calls are the likeliest to take memory, so growth waits for one.
            least = _SMALLEST_RISE if was_native else _LARGE_RISE
        self._rise = 0
        if pending >= least:
            self._charge_to(trace)
            if not faults.is_open and not (was_native and pending >= _CLEAR_RISE):
                self.by_timer += max(0, self._rise)
        if not faults.is_open:
            return
        if is_huge and not has_faulted:
            self._arm(_FEWEST_FAULTS, cpu)
        elif has_faulted:
            # Memory that is only taken and freed again deserves fewer signals.
            ratio = tick * (2 if self._rise > 0 else 12) / max(cpu - self._armed_at, 1e-6)
            period = self._period * math.sqrt(min(4, max(1 / 16, ratio)))
            self._arm(min(period, _USUAL_FAULTS if self._rise >= _CLEAR_RISE else period), cpu)
        elif pending >= least or not faults.is_armed or self._is_stale(cpu, tick):
            self._arm(min(self._period, _USUAL_FAULTS), cpu)

    def _highest(self, max_rss: int) -> int:
        """A script starts with the figure of the JVM that launched it. The true one is dearer."""
        return max_rss << 10 if max_rss > self._parents_highest else _high_water_mark()

    def _is_stale(self, cpu: float, tick: float) -> bool:
        return self._period > _USUAL_FAULTS and cpu - self._armed_at > 32 * tick

    def _charge_to(self, trace: Trace) -> None:
        self._trace, self._faults_charged = trace, self._faults
        next(self._charge)
        # Next time, the signal may be handled only once this function has returned.
        self._highs[trace[4:]] = max(self._top, self._highs.get(trace[4:], 0))
        if not self._has_tried_faults:
            # Only once something grows, since the kernel can take milliseconds to set it up.
            self._has_tried_faults = True
            self._signal.follow_faults()

    def _arm(self, period: float, cpu: float) -> None:
        self._period, self._armed_at = min(_MOST_FAULTS, max(_FEWEST_FAULTS, period)), cpu
        # An odd number does not keep step with blocks of a round size.
        self._signal.fire_after_faults(int(self._period) | 1)

    def _add_spike(self, trace: Trace) -> None:
        """The kernel keeps only the highest spike. Its repeats show in the pages they touch."""
        if self._top - self.size >= _CLEAR_RISE and len(self._spikes) < _MAX_TRACES:
            self._spikes[trace] = self._top
        self._top = max(self._top, min(self._touched, self._spikes.get(trace, 0)))
        if self._top > self.size:
            self._charged = max(self._charged, self._before_spike)
            self.peak = max(self.peak, self._top)

    def watch_step(self, trace: Step, is_in_native: Step, has_rested: Step) -> Step:
        """Gives whether the process grew. A thread at rest is charged for what others take."""
        size, watched = get(self, "size"), get(self, "_watched")
        has_grown = call(ge, call(sub, size, watched), _CLEAR_RISE)
        is_pending = call(ge, call(sub, size, get(self, "_charged")), _CLEAR_RISE)
        is_its_own = when(is_in_native, True, when(has_rested, has_grown))
        charge = in_order(
            self._charge_step(trace, size),
            put(self, "_watched_top", call(max, get(self, "_watched_top"), size)),
        )
        work = in_order(
            put(self, "_watched", size),
            self._read_step(),
            put(self, "peak", call(max, get(self, "peak"), size)),
            when(when(is_pending, is_its_own), charge),
        )
        return when(work, has_grown, has_grown)

    def is_urgent_step(self) -> Step:
        return call(ge, get(self, "size"), get(self, "size_to_report"))

    def reported_step(self) -> Step:
        size = get(self, "size")
        step_up = call(max, _LARGE_RISE, call(mul, size, 1 / 16))
        return in_order(
            put(self, "size_to_report", call(add, size, step_up)),
            put(self, "peak", size),
            call(self.rises.clear),
        )

    def take(self) -> tuple[list[tuple[Trace, int]], int, int]:
        """The rises, the size and the peak, for a report."""
        next(self._read)
        highest = self._highest(next(self._usage).ru_maxrss)
        peak = max(self.peak, self.size, highest if highest > self._highest_ever else 0)
        rises = self.rises[:]
        next(self._reported)
        if len(self._highs) > _MAX_TRACES:
            self.start_over()
        return rises, self.size, peak

    def charge_the_rest(self) -> None:
        """At a task's end, growth that still waits for a signal goes to the line that last grew."""
        next(self._read)
        if self._trace in self._highs and self.size - self._charged >= _MIB:
            self._top = self.size
            next(self._charge)

    def start_over(self) -> None:
        self._highs.clear()

    def close(self) -> None:
        os.close(self._statm)

    def _read_step(self) -> Step:
        read = call(libc.function("pread"), self._statm, self._text, *self._whole_file)
        # Should the job close the file, whatever is read instead must not raise.
        pages = call(getitem, call(bytes.split, call(add, get(self._text, "raw"), b" x x")), 1)
        size = put(self, "size", call(mul, call(int, pages), self._page))
        return in_order(
            when(call(gt, read, 0), when(call(bytes.isdigit, pages), size)),
            put(self, "_charged", call(min, get(self, "_charged"), get(self, "size"))),
        )

    def _charge_step(self, trace: Step, top: Step) -> Step:
        floor = call(max, get(self, "_charged"), call(self._highs.get, trace, 0))
        rise = get(self, "_rise")
        keep = in_order(
            call(self.rises.append, pack(trace, rise)), call(setitem, self._highs, trace, top)
        )
        return in_order(
            put(self, "_rise", call(sub, top, floor)),
            when(call(gt, rise, 0), keep),
            put(self, "_charged", get(self, "size")),
        )


def _high_water_mark() -> int:
    with suppress(OSError, IndexError), open("/proc/self/status", "rb", buffering=0) as status:
        return int(status.read(4096).partition(b"VmHWM:")[2].split(None, 1)[0]) << 10
    return 0


def follow_growth(cpu_signal: CpuSignal) -> Growth | None:
    """Only Linux tells a process its size cheaply."""
    if sys.platform == "linux":
        with suppress(ImportError, OSError):
            return Growth(cpu_signal)
    return None
