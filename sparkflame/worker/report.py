"""Single samples, and the reports that they add up to."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple, Tuple

from . import set_up
from .frames import Trace, stack_of

RUNNING = "running"
WAITING = "waiting"
INPUT = "input"
"""The thread waits for the JVM to send it something."""
OUTPUT = "output"
"""The thread waits for the JVM to take its results."""
JOINING = "joining"
"""The thread waits for other threads, or for work from them. A report calls this `WAITING`."""

StateRules = Tuple[Tuple[str, str], ...]
"""States, each with a pattern for the start of a stack that has one frame a line, leaf first."""

_ARROW = r"(?:.* \(pyarrow/ipc\.py:.*\n)*"
_IN_SPARK_IO = r" \(pyspark/(?:.*serializers|.*messages?\b.*|worker(?:_util)?|daemon)\.py:"
_THREADING = r"threading|queue|concurrent/futures/thread|multiprocessing/pool"
WORKER_STATES: StateRules = (
    (INPUT, _ARROW + r"_?(?:read|load|get_|from_stream)\S*" + _IN_SPARK_IO),
    (OUTPUT, _ARROW + r"_?(?:(?:write|dump|send|report_times)\S*|worker)" + _IN_SPARK_IO),
    # A pool's manager polls for its workers.
    (JOINING, rf".* \((?:{_THREADING})\.py:|(?:.*\n){{0,4}}_handle_workers "),
)


class Sample:
    """One thread at one moment. Weights are in seconds."""

    __slots__ = ("blocked", "code", "cpu", "task", "time", "trace", "wall")

    def __init__(
        self,
        time: float,
        task: int | None,
        trace: Trace,
        wall: float,
        cpu: float,
        blocked: bool,
        code: str = "",
    ) -> None:
        self.time = time
        self.task = task
        self.trace = trace
        self.wall = wall
        self.cpu = cpu
        self.blocked = blocked
        self.code = code


class Entry(NamedTuple):
    stack: tuple[str, ...]
    line: int
    state: str
    samples: int
    wall: float
    cpu: float
    source: str = ""
    code: str = ""
    """Native or interpreter, where that is known."""
    memory: int = 0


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
    note: str = ""
    """A sentence for the user about what could not be sampled."""
    size: int = 0
    """The process's resident bytes, as is `peak`; zero if they were not measured."""
    peak: int = 0


@lru_cache(maxsize=500)
def blocked_state(trace: Trace, rules: StateRules) -> str:
    text = "\n".join(reversed(stack_of(trace).frames))
    return next((state for state, pattern in rules if re.match(pattern, text)), WAITING)


def make_report(
    task: int, start: float, end: float, samples: list[Sample], rules: StateRules = WORKER_STATES
) -> Report:
    groups: dict[tuple[Trace, bool, str], list[Sample]] = {}
    for each in samples:
        groups.setdefault((each.trace, each.blocked, each.code), []).append(each)
    entries = []
    stacks_cut = 0
    # In the order in which they were last seen, so that a killed process leaves its last stack.
    for (trace, blocked, code), group in sorted(groups.items(), key=lambda x: x[1][-1].time):
        frames, line, is_cut, source = stack_of(trace)
        state = blocked_state(trace, rules) if blocked else RUNNING
        wall = sum([each.wall for each in group])
        cpu = sum([each.cpu for each in group])
        source += set_up.SET_UP if set_up.is_at(trace) else ""
        if frames:
            stored = WAITING if state == JOINING else state
            entries.append(Entry(frames, line, stored, len(group), wall, cpu, source, code))
        stacks_cut += len(group) if is_cut else 0
    return Report(task, start, end, entries, stacks_cut)


def memory_entries(rises: list[tuple[Trace, int]]) -> list[Entry]:
    sums: dict[Trace, int] = {}
    for trace, rise in rises:
        sums[trace] = sums.get(trace, 0) + rise
    stacks = zip(map(stack_of, sums), sums.values())
    return [
        Entry(stack.frames, stack.line, RUNNING, 0, 0, 0, stack.source, memory=rise)
        for stack, rise in stacks
        if stack.frames
    ]
