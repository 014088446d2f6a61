"""Samples the driver's own Python thread, for as long as anybody listens."""

from __future__ import annotations

import atexit
import os
import threading
from contextlib import suppress
from typing import Callable

from .channel import Channel
from .report import INPUT, WORKER_STATES, Report
from .reporter import Reporter
from .steps import Step, step

Listener = Callable[[Report], None]

_IN_CLIENT = r"(?s:.*) \((?:py4j|grpc)/"
_READS_RESULTS = r"readinto (?:.*\n){0,3}.* \(pyspark/"


class _Driver(Reporter):
    # The JVM may write the profile at any time, so little may be held back.
    period = 0.25
    states = ((INPUT, f"{_IN_CLIENT}|{_READS_RESULTS}"), WORKER_STATES[0])

    def __init__(
        self, interval: float, budget: float, channel: Channel | None, with_memory: bool = True
    ) -> None:
        super().__init__(interval, budget, self._tell_listeners, with_memory=with_memory)
        self.listeners: list[Listener] = []
        self._channel = channel

    def task(self) -> int:
        return -1

    def task_step(self) -> Step:
        return step(-1)

    def send_raw_step(self, data: Step) -> Step:
        return self._channel.send_raw_step(data) if self._channel else step(None)

    def listeners_changed(self) -> None:
        """Raw samples reach only the JVM, so they are sent only while nobody else listens."""
        self.watcher.header = None
        if self.growth:
            self.growth.start_over()
        if self._channel and len(self.listeners) == 1:
            self.allow_raw_samples("driver", 0)

    def _tell_listeners(self, report: Report) -> None:
        # A wait for Spark is not the script's time: the JVM's threads and the tasks have it.
        busy = report._replace(entries=[each for each in report.entries if each.state != INPUT])
        for listener in list(self.listeners):
            listener(busy)


# One sampler a thread serves nested listeners, since a thread has one signal to give.
_samplers: dict[tuple[int, int], _Driver] = {}


def listen(
    listener: Listener,
    interval: float,
    budget: float,
    channel: Channel | None = None,
    with_memory: bool = True,
) -> Callable[[], None]:
    """Reports the calling thread from now on, until the function that it returns is called.

    A listener that writes to a channel names it, so that the watcher can write there too.
    """
    key = (os.getpid(), threading.get_ident())
    if key not in _samplers:
        started = _Driver(interval, budget, channel, with_memory)
        started.start()
        _samplers[key] = started
    sampler = _samplers[key]
    sampler.report(last=False)
    sampler.listeners.append(listener)
    sampler.listeners_changed()

    def stop_listening() -> None:
        if os.getpid() == key[0] and listener in sampler.listeners:
            atexit.unregister(stop_listening)
            with suppress(OSError):  # The thread may have ended.
                if sampler.growth:
                    sampler.growth.charge_the_rest()
                sampler.report(last=False)
            sampler.listeners.remove(listener)
            sampler.listeners_changed()
            if channel:
                sampler.watcher.header = None
            if not sampler.listeners:
                _samplers.pop(key).stop()

    # Python drops its handlers as it exits, and macOS's timer would then kill the process.
    atexit.register(stop_listening)
    return stop_listening
