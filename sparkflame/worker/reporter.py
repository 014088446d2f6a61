"""Turns a sampler's sightings into reports."""

from __future__ import annotations

import threading
import time
from collections import deque
from types import FrameType
from typing import Any, Callable, NamedTuple

from .budget import Budget
from .report import RUNNING, Entry, Report, Sighting, make_report
from .sampler import Sampler

# Work between tasks that lies further apart than this is reported apart.
_GAP_SECONDS = 0.25

_OTHER_THREADS = "[native or short-lived threads]"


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

    def __init__(
        self,
        interval: float,
        budget: float,
        send: Callable[[Report], None],
        root: FrameType | None = None,
        with_helpers: bool = False,
    ) -> None:
        super().__init__(interval, root, with_helpers)
        self._shortest = interval
        self._budget = Budget(interval, budget)
        self.tick, self.pause = self._budget.tick, self._budget.pause
        self._send = send
        self._with_helpers = with_helpers
        self._reporting = threading.Lock()
        self._clocks = self._read_clocks()
        self._reported_task: int | None = None
        self._unseen_blocked = 0.0
        self._switches = (0, 0)

    def on_wake(self, now: float) -> None:
        if now - self._clocks.time >= self.period:
            self.report(last=False)

    def report(self, last: bool) -> None:
        """Sends all that is known. Work from before a task was announced is that task's too."""
        task = self.task()
        if task is None or not (self.sightings or self._reported_task == task):
            return
        with self._reporting:
            if task != self.task():
                return
            before, now = self._clocks, self._read_clocks()
            self._clocks = now
            own = [Sighting(*fields) for fields in _drain(self.sightings)]
            helpers = _drain(self.helper_sightings)
            continues = self._reported_task == task
            self._reported_task = None if last else task
            self._weigh(own, helpers, before, now, continues)
            to_epoch = time.time() - now.time
            for burst in _bursts([each for each in own if each.task is None]):
                start = burst[0].time - burst[0].wall
                self._send(make_report(task, start + to_epoch, burst[-1].time + to_epoch, burst))
            known = [each for each in own + helpers if each.task == task]
            first = min([each.time - each.wall for each in known], default=now.time)
            start = before.time if continues else first
            report = make_report(task, start + to_epoch, now.time + to_epoch, known)
            self._add_other_threads(report, helpers, before, now)
            on_signals = now.signal_cost - before.signal_cost
            on_looks = now.watcher_cpu - before.watcher_cpu
            cost = on_signals + on_looks
            self._send(report._replace(cost=cost, approximate=self.approximate, last=last))
            self.approximate = False
            if last:
                # This call ran on the sampled thread, outside both of the other measures.
                self.signal_cost += self.probe.cpu() - now.cpu
            in_tasks = on_looks - (now.idle_cost - before.idle_cost)
            if self._budget.spend(now.time - start, on_signals, in_tasks):
                self.pause = self._budget.pause
                self.set_tick(self._budget.tick)

    def _read_clocks(self) -> _Clocks:
        probe = self.probe
        return _Clocks(
            time.monotonic(),
            probe.cpu(),
            probe.queued(),
            time.process_time(),
            self.watcher_cost,
            self.signal_cost,
            self.idle_cost,
        )

    def _weigh(
        self,
        own: list[Sighting],
        helpers: list[Sighting],
        before: _Clocks,
        now: _Clocks,
        continues: bool,
    ) -> None:
        """Wall time is running, waiting for a core, or blocked; the clocks know how much."""
        cpu = now.cpu - before.cpu
        queued = (now.queued or 0) - (before.queued or 0)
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
            self._unseen_blocked = 0 if sampled else min(measured, 3 * self.pause)
            for each in blocked if sampled else ():
                each.wall *= measured / sampled

    def _preempted_share(self) -> float:
        before, self._switches = self._switches, self.probe.switches()
        slept, preempted = (after - earlier for after, earlier in zip(self._switches, before))
        return preempted / (slept + preempted) if slept else 1

    def _add_other_threads(
        self, report: Report, helpers: list[Sighting], before: _Clocks, now: _Clocks
    ) -> None:
        known = now.cpu - before.cpu + now.watcher_cpu - before.watcher_cpu
        rest = now.process_cpu - before.process_cpu - known - sum([each.cpu for each in helpers])
        if self._with_helpers and rest > self._shortest:
            report.entries.append(Entry((_OTHER_THREADS,), 0, RUNNING, 0, 0, rest))


def _drain(queue: deque[Any]) -> list[Any]:
    return [queue.popleft() for _ in range(len(queue))]


def _bursts(sightings: list[Sighting]) -> list[list[Sighting]]:
    bursts: list[list[Sighting]] = []
    for each in sightings:
        if not bursts or each.time - each.wall - bursts[-1][-1].time > _GAP_SECONDS:
            bursts.append([])
        bursts[-1].append(each)
    return bursts
