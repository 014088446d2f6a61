"""What the sampler finds: single sightings, and the reports that they add up to."""

from __future__ import annotations

import re
from types import CodeType
from typing import NamedTuple

from .frames import MAX_DEPTH, names_of, short_path

RUNNING = "running"
WAITING = "waiting"
INPUT = "input"
OUTPUT = "output"

_SPARK_IO = re.compile(r"pyspark/(.*serializers|.*messages?\b.*|worker(_util)?|daemon)\.py")
_READS = re.compile(r"_?(read|load|get_|from_stream)")
_WRITES = re.compile(r"_?(write|dump|send|report_times|worker$)")


class Sighting:
    """One look at one thread. Weights are in seconds."""

    __slots__ = ("blocked", "codes", "cpu", "line", "task", "time", "wall")

    def __init__(
        self,
        time: float,
        task: int | None,
        codes: list[CodeType],
        line: int,
        wall: float,
        cpu: float,
        blocked: bool,
    ) -> None:
        self.time = time
        self.task = task
        self.codes = codes
        self.line = line
        self.wall = wall
        self.cpu = cpu
        self.blocked = blocked


class Entry(NamedTuple):
    stack: tuple[str, ...]
    line: int
    state: str
    samples: int
    wall: float
    cpu: float


class Report(NamedTuple):
    task: int
    start: float
    """Seconds since the epoch, as is `end`."""
    end: float
    entries: list[Entry]
    stacks_cut: int
    cost: float = 0
    approximate: bool = False
    """Running code was seen only where it gave up the GIL."""
    last: bool = False


def blocked_state(codes: list[CodeType]) -> str:
    """Tells a worker's waits for the JVM from the job's own."""
    for code in codes:
        path = short_path(code.co_filename)
        if _SPARK_IO.fullmatch(path):
            if _READS.match(code.co_name):
                return INPUT
            return OUTPUT if _WRITES.match(code.co_name) else WAITING
        if path != "pyarrow/ipc.py":
            break
    return WAITING


def make_report(task: int, start: float, end: float, sightings: list[Sighting]) -> Report:
    # Hashing a code object reads all of it; its identity is enough while it is held here.
    groups: dict[tuple[object, ...], list[Sighting]] = {}
    for each in sightings:
        groups.setdefault((each.line, each.blocked, *map(id, each.codes)), []).append(each)
    entries = []
    stacks_cut = 0
    for group in groups.values():
        first = group[0]
        state = blocked_state(first.codes) if first.blocked else RUNNING
        wall = sum([each.wall for each in group])
        cpu = sum([each.cpu for each in group])
        stack = names_of(first.codes)
        if stack:
            entries.append(Entry(stack, first.line or 0, state, len(group), wall, cpu))
        if len(first.codes) > MAX_DEPTH:
            stacks_cut += len(group)
    return Report(task, start, end, entries, stacks_cut)
