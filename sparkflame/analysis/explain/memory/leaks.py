"""A reused worker, or the driver, that grows from task to task or from batch to batch."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from statistics import median
from typing import Any, NamedTuple

from sparkflame.analysis.explain.finding import Finding
from sparkflame.analysis.explain.memory.remedies import HEAP, PYTHON
from sparkflame.analysis.explain.memory.use import MB, MemoryUse, finding, memory
from sparkflame.model.memory_series import Point
from sparkflame.model.workload import Entry

_LEAST_GROWTH = 100 * MB
_FEWEST_STEPS = 3
_MOST_DRIVER_STEPS = 8
_MOST_WORKERS = 100

# Spark's own record of jobs and queries grows too, up to its limits.
_LEAST_OF_HEAP = 0.25
_HEAP_STEP = 32 * MB

_LET_GO = "Look for a global list, dict or cache that this line adds to, and bound it or clear it."


class _Rise(NamedTuple):
    """From one turn to a later one; a turn is a task or a batch."""

    turns: int
    first: int
    last: int
    by_turn: float
    """The median, since a first turn also loads code."""

    @property
    def grown(self) -> int:
        return self.last - self.first

    def in_words(self, turn: str, turns: str) -> str:
        return (
            f"grew from {memory(self.first)} to {memory(self.last)} in {self.turns:,} {turns},"
            f" about {self.by_turn / MB:,.1f} MB a {turn}"
        )

    def finding(self, summary: str, advice: str, **evidence: Any) -> Finding:
        figures = {"size_bytes": self.last, "grown_bytes": self.grown}
        share = self.grown / self.last
        return finding("memory-leak", share, "its memory", summary, advice, **figures, **evidence)


def steady_rise(sizes: Sequence[Sequence[int]], least: float = _LEAST_GROWTH) -> _Rise | None:
    """Takes turns, each with the size after it. A few large steps, as imports make, are no leak."""
    rises = []
    for start in range(len(sizes) - _FEWEST_STEPS):
        for end in range(start + _FEWEST_STEPS, len(sizes)):
            run = sizes[start : end + 1]
            steps = [after[1] - before[1] for before, after in zip(run, run[1:])]
            rates = [(b[1] - a[1]) / max(1, b[0] - a[0]) for a, b in zip(run, run[1:])]
            rise = _Rise(run[-1][0] - run[0][0], run[0][1], run[-1][1], median(rates))
            even = rise.grown / len(steps)
            is_steady = min(median(steps), even) * len(steps) >= least
            is_steady &= sum(step >= even / 4 for step in steps) >= max(3, 0.75 * len(steps))
            is_kept = min(size for _, size in sizes[end:]) >= rise.first + rise.grown / 2
            # A cache that is full stops growing.
            has_stopped = sizes[-1][0] - run[-1][0] >= max(4, rise.turns)
            if (
                is_steady
                and is_kept
                and not has_stopped
                and min(steps[0], steps[-1]) >= even / 4
                and rise.turns > 0
            ):
                rises.append(rise)
    return max(rises, key=lambda rise: rise.grown, default=None)


def find(use: MemoryUse) -> Iterator[Finding]:
    yield from _in_workers(use)
    for (_, role, _), points in use.series.items():
        if role == "driver":
            yield from _in_driver(use, points)


def _in_workers(use: MemoryUse) -> Iterator[Finding]:
    grown = (x for x in use.workers if x["peak"]["size_bytes"] >= _LEAST_GROWTH)
    largest = sorted(grown, key=lambda each: -each["peak"]["size_bytes"])[:_MOST_WORKERS]
    # A worker may serve two stages by turns, of which one leaks.
    rises = ((steady_rise(x["sizes"]) or steady_rise(x["sizes"][::2]), x) for x in largest)
    leaking = [(rise, worker) for rise, worker in rises if rise]
    if not leaking:
        return
    rise, worker = max(leaking, key=lambda each: each[0].grown)
    # A line that frees what it takes is charged anew in each task, for far more or far less.
    lines = [x for x in worker["growth"] if x["taken_bytes"] > 0 and x["tasks"] >= _FEWEST_STEPS]
    line = min(lines, key=lambda x: abs(math.log(x["taken_bytes"] / rise.grown)), default=None)
    others = f" So did at least {len(leaking) - 1} more." if len(leaking) > 1 else ""
    yield rise.finding(
        f"A Python worker that Spark reuses {rise.in_words('task', 'tasks')}.{others}",
        f"{_LET_GO} Until then, spark.python.worker.reuse=false gives each task a new worker.",
        cause=PYTHON,
        source=line and line["source"],
        executor=worker["executor"],
    )


def _in_driver(use: MemoryUse, points: list[Point]) -> Iterator[Finding]:
    turns = _repeated_work(use, points[0].application)
    words = ("batch", "batches") if use.batches else ("stage", "stages of the same line")
    stride = max(1, math.ceil((len(turns) - 1) / _MOST_DRIVER_STEPS))
    ends = [point.end for point in points]
    after = [
        (number, points[min(len(ends) - 1, bisect_left(ends, turns[number]["end"]))])
        for number in range(len(turns))[::-stride][::-1]
    ]
    source = next(filter(None, (x.get("source") for x in [*turns[-1:], *use.work[::-1]])), None)
    if rise := steady_rise([(number, point.python) for number, point in after]):
        # A stream's callbacks run on other threads, while the script only waits.
        yield rise.finding(
            f"The driver's Python {rise.in_words(*words)}.",
            "Look for a list, dict or cache that the stream's foreachBatch function or listener"
            " adds to, and bound it or clear it."
            if use.batches
            else _LET_GO,
            cause=PYTHON,
            source=source if use.batches else use.source_of_growth(points[0]) or source,
            role="driver",
        )
    # The figure moves notably only when the old generation is collected.
    collected = {x.live // _HEAP_STEP * _HEAP_STEP: number for number, x in reversed(after)}
    least = max(_LEAST_GROWTH, _LEAST_OF_HEAP * points[0].heap_limit)
    is_local = (points[0].application, "executor", "driver") in use.series
    sizes = sorted((number, live) for live, number in collected.items())
    if not is_local and (rise := steady_rise(sizes, least)):
        yield rise.finding(
            f"After collections, the driver's heap {rise.in_words(*words)}.",
            "Look for what each round leaves behind: DataFrames that are cached or built on the"
            " last round's, temporary views, broadcasts and accumulators. checkpoint() cuts a"
            " growing plan short.",
            cause=HEAP,
            source=source,
            role="driver",
        )


def _repeated_work(use: MemoryUse, application: str | None) -> list[Entry]:
    """The batches of a stream, or else the stages of the line that ran most often."""
    alike: dict[object, list[Entry]] = defaultdict(list)
    for entry in use.batches or use.work:
        if entry["application"] == application:
            alike[entry.get("stream") or entry.get("source") or entry.get("name")].append(entry)
    most = max(alike.values(), key=len, default=[])
    return sorted(most, key=lambda entry: entry["end"])
