"""Turns a sampler's samples into reports."""

from __future__ import annotations

import time
from itertools import groupby
from types import FrameType
from typing import Any, Callable, NamedTuple

from .budget import Budget
from .frames import naming_rules
from .growth import Growth
from .report import (
    RUNNING,
    WAITING,
    WORKER_STATES,
    Entry,
    Report,
    Sample,
    make_report,
    memory_entries,
)
from .sampler import Sampler
from .watcher import SILENCE_SECONDS, Handover, Snapshot

# Work between tasks that lies further apart than this is reported apart.
_GAP_SECONDS = 0.25

_WORTH_SAYING_SECONDS = 0.2
_NOTABLE_WAITS = 0.03
_WORTH_SAYING_BYTES = 200 << 20
_ROUGH_MEMORY = (
    "this kernel lets Python's sampler count no page faults, so memory that grew in small steps"
    " was charged to the lines that ran most, which may not be those that took it"
)

_OTHER_THREADS = "[native or short-lived threads]"
_UNWATCHED = "[blocked, not sampled]"


class _Clocks(NamedTuple):
    time: float
    cpu: float
    queued: float | None
    process_cpu: float
    watcher_cpu: float
    signal_cost: float
    idle_cost: float


class Reporter(Sampler):
    period = 1.5
    states = WORKER_STATES

    def __init__(
        self,
        interval: float,
        budget: float,
        send: Callable[[Report], None],
        root: FrameType | None = None,
        with_helpers: bool = False,
        with_memory: bool = True,
    ) -> None:
        super().__init__(Budget(interval, budget), root, with_helpers, with_memory)
        self._shortest = interval
        self._send = send
        self._clocks = self._read_clocks()
        self._reported_task: int | None = None
        self._unseen_blocked = 0.0
        self._switches = (0, 0)
        self._note_handover(self.watcher.handover[3])

    def allow_raw_samples(self, worker: str, port: int) -> None:
        """Lets the watcher send samples to the JVM while this thread is silent."""
        self.watcher.header = (worker, port, self._ident, naming_rules(), self.states)

    def on_wake(self, now: float) -> None:
        is_urgent = self.growth is not None and self.growth.size >= self.growth.size_to_report
        if is_urgent or now - self._clocks.time >= self.period:
            self.report(last=False)

    def report(self, last: bool) -> None:
        """Sends all that is known. Work from before a task was announced is that task's too."""
        task = self.task()
        if task is not None and not self.watcher.is_paused and not self._is_stopped:
            try:
                self.watcher.is_paused = True
                if self._has_news(task):
                    self._report(task, last)
            finally:
                self.watcher.is_paused = False

    def _has_news(self, task: int) -> bool:
        has_begun = self._reported_task == task or self.watcher.handover[0] > self._clocks.time
        has_grown = self.growth and self.growth.rises
        return has_begun or bool(self.signal_samples or self.watcher.snapshots or has_grown)

    def _report(self, task: int, last: bool) -> None:
        before, now = self._clocks_at_handover(), self._read_clocks()
        continues = self._reported_task == task or before is not self._clocks
        self._clocks = now
        own, helpers, snapshot = self.take_samples()
        self._reported_task = None if last else task
        self._note_handover(snapshot)
        self._weigh(own, helpers, before, now, continues)
        to_epoch = time.time() - now.time

        def report_of(samples: list[Sample], start: float, end: float) -> Report:
            return make_report(task, start + to_epoch, end + to_epoch, samples, self.states)

        for burst in _bursts([each for each in own if each.task is None]):
            self._send(report_of(burst, burst[0].time - burst[0].wall, burst[-1].time))
        known = sorted((each for each in own + helpers if each.task == task), key=_time_of)
        start = before.time if continues else min(map(_start_of, known), default=now.time)
        busy = now.time - start
        # After a long silence, each part must fall into its own window.
        parts = [
            list(part)
            for _, part in groupby(known, lambda each: (now.time - each.time) // SILENCE_SECONDS)
        ]
        for part in parts[:-1]:
            self._send(report_of(part, start, part[-1].time))
            start = part[-1].time
        report = report_of(parts[-1] if parts else [], start, now.time)
        self._add_other_threads(report, helpers, before, now)
        if self.why_unwatched:
            report = self._with_unwatched_time(report)
        if self.growth:
            if last:
                self.growth.charge_the_rest()
            report = _with_memory(report, self.growth)
        on_signals = now.signal_cost - before.signal_cost
        on_snapshots = now.watcher_cpu - before.watcher_cpu
        cost = on_signals + on_snapshots
        approximate = self.unsignalled_seconds > _WORTH_SAYING_SECONDS
        self._send(report._replace(cost=cost, approximate=approximate, last=last))
        self.unsignalled_seconds = 0
        if last:
            self.watcher.expects_waits, self._unseen_blocked = False, 0
            # This call ran outside the signal's handler, which measures the others.
            self.signal_cost += self.probe.cpu() - now.cpu
        self.budget.spend(busy, on_signals, on_snapshots - (now.idle_cost - before.idle_cost))

    def _read_clocks(self) -> _Clocks:
        return _Clocks(
            time.monotonic(),
            self.probe.cpu(),
            self.probe.queued(),
            time.process_time(),
            self.watcher.cost,
            self.signal_cost,
            self.watcher.idle_cost,
        )

    def _note_handover(self, snapshot: tuple[Any, ...]) -> None:
        clocks = self._clocks
        self.watcher.handover = (clocks.time, clocks.process_cpu, clocks.watcher_cpu, snapshot)

    def _clocks_at_handover(self) -> _Clocks:
        """The clocks at the last report, which may have been the watcher's."""
        handover = Handover(*self.watcher.handover)
        if handover.time <= self._clocks.time:
            return self._clocks
        cpu = Snapshot(*handover.snapshot).threads[self._ident][0]
        return self._clocks._replace(
            time=handover.time,
            cpu=cpu,
            queued=None,
            process_cpu=handover.process_cpu,
            watcher_cpu=handover.watcher_cpu,
        )

    def _weigh(
        self,
        own: list[Sample],
        helpers: list[Sample],
        before: _Clocks,
        now: _Clocks,
        continues: bool,
    ) -> None:
        """Wall time is running, waiting for a core, or blocked; the clocks know how much."""
        cpu = now.cpu - before.cpu
        queued = 0 if now.queued is None or before.queued is None else now.queued - before.queued
        if continues and queued > 0.02 * cpu and any(each.blocked for each in own):
            # The wait for a core after a sleep is a part of that sleep.
            queued *= self._preempted_share()
        stretch = 1 + queued / cpu if cpu > 0 else 1
        for each in own:
            if not each.blocked:
                each.wall = each.cpu * stretch
        if continues and now.queued is not None:
            blocked = [each for each in own if each.blocked] + helpers
            sampled = sum([each.wall for each in blocked])
            measured = max(0, now.time - before.time - cpu - queued) + self._unseen_blocked
            self._unseen_blocked = 0 if sampled else min(measured, self.period)
            self.watcher.expects_waits = measured > _NOTABLE_WAITS * (now.time - before.time)
            for each in blocked if sampled else ():
                each.wall *= measured / sampled

    def _preempted_share(self) -> float:
        before, self._switches = self._switches, self.probe.switches()
        slept, preempted = (after - earlier for after, earlier in zip(self._switches, before))
        return preempted / (slept + preempted) if slept else 1

    def _add_other_threads(
        self, report: Report, helpers: list[Sample], before: _Clocks, now: _Clocks
    ) -> None:
        known = now.cpu - before.cpu + now.watcher_cpu - before.watcher_cpu
        rest = now.process_cpu - before.process_cpu - known - sum([each.cpu for each in helpers])
        if self._with_helpers and rest > self._shortest:
            report.entries.append(Entry((_OTHER_THREADS,), 0, RUNNING, 0, 0, rest))

    def _with_unwatched_time(self, report: Report) -> Report:
        """With no watcher, the clocks still know how long the thread did not run."""
        rest = report.end - report.start - sum([each.wall for each in report.entries])
        if self._with_helpers and rest > 0:
            report.entries.append(Entry((_UNWATCHED,), 0, WAITING, 0, rest, 0))
        return report._replace(
            note=f"Python's waits and extra threads were not sampled, as {self.why_unwatched}"
        )


def _with_memory(report: Report, growth: Growth) -> Report:
    rises, size, peak = growth.take()
    report.entries.extend(memory_entries(rises))
    is_rough = growth.by_timer > _WORTH_SAYING_BYTES
    return report._replace(size=size, peak=peak, note=report.note or _ROUGH_MEMORY * is_rough)


def _time_of(sample: Sample) -> float:
    return sample.time


def _start_of(sample: Sample) -> float:
    return sample.time - sample.wall


def _bursts(samples: list[Sample]) -> list[list[Sample]]:
    bursts: list[list[Sample]] = []
    for each in samples:
        if not bursts or _start_of(each) - bursts[-1][-1].time > _GAP_SECONDS:
            bursts.append([])
        bursts[-1].append(each)
    return bursts
