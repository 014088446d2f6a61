"""Where the readers of other tools' formats put their samples."""

from __future__ import annotations

import re
import sys
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Callable

import numpy as np

from sparkflame.frames import normalise
from sparkflame.model import ProfileBuilder, Stack
from sparkflame.model.terms import BARE, LAST_MOMENT, TIME
from sparkflame.readers.limits import MAX_VALUE, Unreadable, check_depth, check_frames

LabelPairs = tuple[tuple[str, "str | int"], ...]

NO_STACK = ("[no stack]",)
"""For formats whose totals include samples with no frames."""

_WINDOW = 10_000_000
USUAL_INTERVAL = 20_000
_TASK_THREAD = re.compile(
    r"(Executor task launch worker) for task"
    r" (?:\S+ in stage (\d{1,18})\S* \(TID (\d{1,18})\)|(\d{1,18}))"
)


@dataclass(frozen=True)
class ReadOptions:
    raw: bool = False
    interval: float | None = None
    """The microseconds that one bare count stands for."""
    unit: float | None = None
    """The microseconds in the unit of a folded file's numbers."""


@lru_cache(maxsize=10_000)
def thread_labels(name: str, state: str | None = None) -> LabelPairs:
    """Spark names a task's thread after the task; before 3.1, with no stage."""
    task = _TASK_THREAD.fullmatch(name)
    labels: LabelPairs = (("thread", name),) if name else ()
    if task and task[4]:
        labels = (("thread", task[1]), ("task", int(task[4])))
    elif task:
        labels = (("thread", task[1]), ("stage", int(task[2])), ("task", int(task[3])))
    return (*labels, ("state", state)) if state else labels


class _Names(dict[str, str]):
    """Works out each frame's name once, and holds one copy of it."""

    def __init__(self, rename: Callable[[str], str]) -> None:
        self._rename = rename

    def __missing__(self, frame: str) -> str:
        name = self[frame] = self._rename(frame.strip())
        return name


class Sink:
    """Adds up one file's samples, so that memory follows what is distinct in it."""

    def __init__(self, name: str, options: ReadOptions) -> None:
        self.size: Callable[[], int] = lambda: sys.maxsize
        """The bytes of content that have been read so far."""
        self.name = name
        self.options = options
        self.builder = ProfileBuilder()
        self.left_out: Counter[str] = Counter()
        """Counts of what is not in the profile, by a description of it."""
        self._name_of = _Names(str if options.raw else normalise).__getitem__
        self._sums: dict[str, dict[tuple[int, LabelPairs, int, int], list[float]]] = {}
        self._frames = 0
        self._skipped = 0
        self._first_skipped = 0

    def stack(self, frames: Iterable[str]) -> int | None:
        """The id of these frames, root first; None if there are none."""
        stack = self.names(frames)
        return self.id_of(stack) if stack else None

    def names(self, frames: Iterable[str]) -> Stack:
        return tuple(filter(None, map(self._name_of, frames)))

    def id_of(self, stack: Stack) -> int:
        check_depth(len(stack))
        self._frames += len(stack)
        check_frames(self._frames, self.size())
        return self.builder.stack_id(stack)

    def add(
        self,
        stack: int | None,
        metric: str,
        value: float,
        count: float = 1,
        labels: LabelPairs = (),
        time: float = 0,
        line: int = 0,
    ) -> None:
        """The value is in the metric's stored unit, and the time in microseconds of the epoch."""
        if stack is None:
            self.left_out["samples with no stack"] += 1
            return
        if not (0 <= value < MAX_VALUE and 0 <= count < MAX_VALUE):
            raise ValueError(f"it has a value of {value}, from {count} samples")
        time = time if 0 < time < LAST_MOMENT else 0
        if metric == BARE and self.options.interval:
            metric, value = TIME, value * self.options.interval
        key = (stack, labels, int(time // _WINDOW), line)
        sums = self._sums.setdefault(metric, {}).setdefault(key, [0, 0])
        sums[0] += value
        sums[1] += count

    def add_number(self, stack: int | None, number: float, labels: LabelPairs = ()) -> None:
        """Adds a folded file's number, which is a count unless the user declared a unit."""
        if self.options.unit is None:
            self.add(stack, BARE, number, number, labels)
        else:
            micros = number * self.options.unit
            if self.options.interval is None:
                self.mark_uncounted()
            self.add(
                stack, TIME, micros, micros / (self.options.interval or USUAL_INTERVAL), labels
            )

    def mark_uncounted(self) -> None:
        """Its counts are estimates, from which no error and no significance may follow."""
        self.builder.coverage.counters["uncounted_inputs"] = 1

    def skip(self, line_number: int, lines: int = 1) -> None:
        self._skipped += lines
        self._first_skipped = self._first_skipped or line_number

    def note(self, text: str) -> None:
        self.builder.coverage.notes.append(f"{self.name}: {text}")

    def _keep_one_kind(self) -> None:
        """Bare counts cannot stand beside values with a unit; the fewer samples give way."""
        counts = {
            name: sum(count for _, count in sums.values()) for name, sums in self._sums.items()
        }
        mostly_bare = 2 * counts[BARE] > sum(counts.values())
        for name in [name for name in counts if (name == BARE) != mostly_bare]:
            kind = "samples" if name == BARE else f"{name}, since it cannot stand beside samples"
            self.left_out[f"{kind} with no unit; --interval would give them one"] = round(
                counts[name]
            )
            del self._sums[name]

    def finish(self, expected: str) -> ProfileBuilder:
        """Takes what the file should have had, to name it if there was none."""
        skipped = f"{self._skipped:,} line{'s' * (self._skipped > 1)}"
        if not self._sums:
            detail = f"; {skipped} could not be read, the first being line {self._first_skipped}"
            raise Unreadable(f"has no {expected}{detail if self._skipped else ''}")
        if BARE in self._sums and len(self._sums) > 1:
            self._keep_one_kind()
        if self._skipped:
            self.note(f"skipped {skipped}, starting at line {self._first_skipped}")
        for what, count in self.left_out.items():
            self.note(f"left out {what} ({count:,})")
        for metric, sums in self._sums.items():
            stacks, labels, windows, lines = zip(*sums)
            distinct = {pairs: number for number, pairs in enumerate(set(labels))}
            label_ids = self.builder.label_ids(map(dict, distinct))
            start = np.array(windows, np.int64) * _WINDOW
            value, count = np.array(list(sums.values()), np.float64).T
            self.builder.add_rows(
                {
                    "stack": np.array(stacks),
                    "labels": label_ids[list(map(distinct.__getitem__, labels))],
                    "start": start,
                    "end": np.where(start > 0, start + _WINDOW, 0),
                    "line": np.array(lines, np.int64),
                    "count": count,
                    metric: value,
                }
            )
        return self.builder
