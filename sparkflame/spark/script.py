"""Samples the Python thread that runs a block."""

from __future__ import annotations

import socket
import sys
from collections import defaultdict
from typing import Callable

import numpy as np

from sparkflame.errors import SparkflameError
from sparkflame.model import Profile, ProfileBuilder, Stack
from sparkflame.spark.settings import pace, wants_memory
from sparkflame.times import parse_duration
from sparkflame.worker import driver, script_lines
from sparkflame.worker.report import RUNNING, Report

_APPROXIMATE = (
    "the driver's Python was sampled from a thread alone, which overstates calls that"
    " release the GIL: it ran off the main thread, or under a debugger or profiler"
)

_OWN_LABELS = ("state", "source", "code")

_Key = tuple[int, tuple[str, ...], Stack, int]
"""A window's start, the values of `_OWN_LABELS`, a stack and its leaf's line."""


def follow_lines() -> Callable[[], None]:
    """Has the JVM told which line it works for, until the function that it returns is called."""
    # Under `sparkflame submit`, the jar's copy does so already.
    stop: Callable[[], None] = sys.modules.get("_sparkflame.script_lines", script_lines).follow()
    return stop


class ScriptSampler:
    def __init__(self, application: str, settings: dict[str, str]) -> None:
        self._labels = {
            "application": application,
            "role": "driver",
            "executor": "driver",
            "host": socket.gethostname(),
            "thread": "python script",
        }
        try:
            self._window = int(parse_duration(settings.get("window", "")))
        except SparkflameError:
            self._window = 10_000_000
        self._sums: dict[_Key, list[float]] = defaultdict(lambda: [0, 0, 0, 0])
        self._with_memory = wants_memory(settings.get("metrics", ""))
        self._notes: set[str] = set()
        self._stop: Callable[[], None] = lambda: None
        if settings.get("python", "").lower() != "false":
            # Under `sparkflame submit`, the jar's copy already samples this thread.
            listen = sys.modules.get("_sparkflame.driver", driver).listen
            interval, budget = pace(lambda key: settings.get(key, ""))
            self._stop = listen(self._add, interval, budget, with_memory=self._with_memory)

    def _add(self, report: Report) -> None:
        start = int((report.start + report.end) / 2 * 1e6) // self._window * self._window
        self._notes.update(filter(None, [report.note, _APPROXIMATE * report.approximate]))
        for entry in report.entries:
            state = RUNNING if entry.state == RUNNING else "waiting"
            sums = self._sums[start, (state, entry.source, entry.code), entry.stack, entry.line]
            values = entry.samples, entry.wall * 1e6, entry.cpu * 1e6, entry.memory
            for index, value in enumerate(values):
                sums[index] += round(value)

    def stop(self) -> Profile:
        self._stop()
        builder = ProfileBuilder()
        builder.coverage.notes += sorted(self._notes)
        if self._sums:
            starts, own_labels, stacks, lines = zip(*self._sums)
            labels = (
                self._labels | {name: value for name, value in zip(_OWN_LABELS, own) if value}
                for own in own_labels
            )
            count, wall, cpu, memory = np.array(list(self._sums.values())).T
            keys = {"stack": builder.stack_ids(stacks), "labels": builder.label_ids(labels)}
            times = {"start": np.array(starts), "end": np.array(starts) + self._window}
            values = {"line": np.array(lines), "count": count, "wall": wall, "cpu": cpu}
            values |= {"memory": memory} if self._with_memory else {}
            builder.add_rows({**keys, **times, **values})
        return builder.build()
