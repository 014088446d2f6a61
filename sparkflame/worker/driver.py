"""Samples the driver's own Python thread, for as long as anybody listens."""

from __future__ import annotations

import atexit
import os
import threading
from contextlib import suppress
from typing import Callable

from .channel import Channel
from .report import INPUT, RUNNING, Entry, Report
from .reporter import Reporter

Listener = Callable[[Report], None]

_SPARK_CLIENTS = ("(py4j/", "(grpc/")


class _Driver(Reporter):
    # The JVM writes the profile while the script waits in `stop`, so little may be held back.
    period = 0.25

    def __init__(self, interval: float, budget: float) -> None:
        super().__init__(interval, budget, self._tell_listeners)
        self.listeners: list[Listener] = []

    def task(self) -> int:
        return -1

    def _tell_listeners(self, report: Report) -> None:
        busy = report._replace(entries=[each for each in report.entries if _is_busy(each)])
        for listener in list(self.listeners):
            listener(busy)


def _is_busy(entry: Entry) -> bool:
    """A wait for Spark is not the script's time: the JVM's threads and the tasks have it."""
    if entry.state == RUNNING:
        return True
    in_client = any(client in frame for frame in entry.stack for client in _SPARK_CLIENTS)
    reads_results = entry.stack[-1].startswith("readinto ") and "(pyspark/" in "".join(
        entry.stack[-4:]
    )
    return not (in_client or reads_results or entry.state == INPUT)


# One sampler a thread serves nested listeners, since a thread has one signal to give.
_samplers: dict[tuple[int, int], _Driver] = {}


def listen(listener: Listener, interval: float, budget: float) -> Callable[[], None]:
    """Reports the calling thread from now on, until the function that it returns is called."""
    key = (os.getpid(), threading.get_ident())
    if key not in _samplers:
        started = _Driver(interval, budget)
        started.start()
        _samplers[key] = started
        # Python drops its handlers as it exits, and macOS's timer would then kill the process.
        atexit.register(started.retire)
    sampler = _samplers[key]
    sampler.report(last=False)
    sampler.listeners.append(listener)

    def stop_listening() -> None:
        if os.getpid() == key[0]:
            with suppress(OSError):  # The thread may have ended.
                sampler.report(last=False)
            sampler.listeners.remove(listener)
            if not sampler.listeners:
                atexit.unregister(sampler.retire)
                _samplers.pop(key).stop()

    return stop_listening


def sample_script(channel: Channel, interval: float, budget: float) -> None:
    def send(report: Report) -> None:
        if report.entries:
            channel.send(report, "driver", 0)

    atexit.register(listen(send, interval, budget))
