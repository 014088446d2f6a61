"""Wraps the function that PySpark's daemon calls in a worker, once for each task."""

from __future__ import annotations

import os
import socket
import sys
from contextlib import suppress
from types import FrameType
from typing import Any

from .channel import Channel
from .report import Report
from .reporter import Reporter
from .steps import Step, call, get

# The wrapper's frame, and the calls that lead into the signal's handler.
_FRAMES_ADDED = 5

_M_ARENA_MAX = -8


def wrap_workers(channel: Channel, interval: float, budget: float, with_memory: bool) -> None:
    """Waits for the daemon to fork, so that it works under any daemon module that calls Spark's."""
    daemon = os.getpid()

    def after_fork() -> None:
        # The daemon forks from `manager`, which then looks up `worker` among its globals.
        caller = sys._getframe().f_back
        is_worker = caller is not None and caller.f_code.co_name == "manager"
        if caller and is_worker and os.getppid() == daemon and "worker" in caller.f_globals:
            with suppress(Exception):
                if channel.is_open():
                    worker = _Worker(channel, interval, budget, with_memory, caller)
                    worker.install(caller.f_globals)

    os.register_at_fork(after_in_child=after_fork)


class _Worker(Reporter):
    def __init__(
        self, channel: Channel, interval: float, budget: float, with_memory: bool, root: FrameType
    ) -> None:
        super().__init__(interval, budget, self._send_report, root, True, with_memory)
        self._channel = channel
        self._contexts: Any = sys.modules["pyspark.taskcontext"].TaskContext
        self._pid = os.getpid()
        self._port = 0
        self._runs = 0
        self._ending_task: int | None = None

    def install(self, daemon_globals: dict[str, Any]) -> None:
        _spare_address_space()
        self.start()
        self._remember_ending_tasks()
        original = daemon_globals["worker"]

        def worker(connection: socket.socket, *arguments: Any, **options: Any) -> Any:
            self._begin(connection)
            try:
                return original(connection, *arguments, **options)
            finally:
                self._end()

        daemon_globals["worker"] = worker
        sys.setrecursionlimit(sys.getrecursionlimit() + _FRAMES_ADDED)

    def task(self) -> int | None:
        context = self._contexts._taskContext
        task: int | None = self._ending_task if context is None else context._taskAttemptId
        return task

    def task_step(self) -> Step:
        context = get(self._contexts, "_taskContext")
        return call(getattr, context, "_taskAttemptId", get(self, "_ending_task"))

    def send_raw_step(self, data: Step) -> Step:
        return self._channel.send_raw_step(data)

    def _remember_ending_tasks(self) -> None:
        """Spark clears the context before the task's last work, and before it returns."""
        set_context = self._contexts._setTaskContext.__func__

        def remember(owner: Any, context: Any) -> None:
            if context is None:
                self._ending_task = self.task()
            set_context(owner, context)

        self._contexts._setTaskContext = classmethod(remember)

    def _begin(self, connection: socket.socket) -> None:
        self._runs += 1
        with suppress(Exception):
            # The port is how the JVM knows which of a task's workers this is.
            if self._runs == 1 and connection.family != socket.AF_UNIX:
                self._port = connection.getpeername()[1]
            self._allow_raw_samples()
            if self.growth:
                self.growth.start_over()
            if self._channel.is_open():
                self.signal.arm()
            else:
                self.stop()

    def _end(self) -> None:
        # A process that the job forked may return through here too.
        if os.getpid() == self._pid:
            with suppress(Exception):
                self.report(last=True)
        self._ending_task = None

    def _send_report(self, report: Report) -> None:
        self._channel.send(report, f"{self._pid}.{self._runs}", self._port)
        self._allow_raw_samples()
        if not self._channel.is_open():
            self.signal.disarm()
            self.watcher.stop()

    def _allow_raw_samples(self) -> None:
        """Again and again, since the job's files join `sys.path` as a task starts."""
        self.allow_raw_samples(f"{self._pid}.{self._runs}", self._port)


def _spare_address_space() -> None:
    """Under spark.executor.pyspark.memory, a new thread's 64 MB malloc arena would count."""
    if int(os.environ.get("PYSPARK_EXECUTOR_MEMORY_MB", "0")) > 0:
        with suppress(ImportError, AttributeError):
            import ctypes

            ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)
