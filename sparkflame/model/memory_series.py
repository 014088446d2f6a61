"""The memory of executors and the driver over time: the `memory` record of docs/format.md."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np


class Point(NamedTuple):
    """The highest figures of one process in a span of time, in bytes."""

    application: str | None
    role: str
    executor: str
    start: int
    end: int
    heap: int
    live: int
    heap_limit: int
    jvm: int
    native: int
    python: int
    worker: int
    total: int
    used: int
    limit: int
    enforced: int


_TEXTS = Point._fields[:3]
_NUMBERS = Point._fields[3:]


class _Part(NamedTuple):
    """One segment's points. Few commands need them, so they stay packed."""

    processes: tuple[tuple[Any, ...], ...]
    numbers: bytes


@dataclass
class MemorySeries:
    parts: dict[_Part, None] = field(default_factory=dict)
    """An ordered set, since the pieces of a split profile all hold the same parts."""

    @staticmethod
    def of_record(record: Mapping[str, Any], application: str | None) -> MemorySeries:
        numbers = np.array([record[name] for name in _NUMBERS], np.int64).T
        columns = {"application": [application] * len(numbers), **record}
        processes = tuple(zip(*(columns[name] for name in _TEXTS)))
        if numbers.shape != (len(processes), len(_NUMBERS)) or numbers.min(initial=0) < 0:
            raise ValueError("its memory over time has columns that do not fit")
        for own, role, executor in set(processes):
            if {type(own or ""), type(role), type(executor)} != {str}:
                raise TypeError("its memory over time has a name that is no text")
        return MemorySeries({_Part(processes, numbers.tobytes()): None})

    def points(self) -> list[Point]:
        """In the order of time."""
        points = []
        for processes, numbers in self.parts:
            rows = np.frombuffer(numbers, np.int64).reshape(-1, len(_NUMBERS)).tolist()
            points += [Point(*process, *row) for process, row in zip(processes, rows)]
        return sorted(points, key=lambda point: (point.start, point.end))

    def records(self) -> Iterator[dict[str, Any]]:
        if points := self.points():
            yield {"kind": "memory", **dict(zip(Point._fields, zip(*points)))}
