"""What is known of the memory of the processes, and in the time, that a profile selects."""

from __future__ import annotations

from collections import defaultdict
from functools import cached_property
from typing import Any, NamedTuple, Optional

import numpy as np

from sparkflame.analysis.explain.case import Case
from sparkflame.analysis.explain.finding import SECOND, Finding
from sparkflame.analysis.explain.timeline import key_of, overlap, spans_of
from sparkflame.analysis.sources import hottest_source, line_of
from sparkflame.model.memory_series import Point
from sparkflame.model.workload import Entry

MB = 1 << 20
GB = 1 << 30

LOOK = SECOND
"""A JVM looks at memory this often, so its figures lag by as much."""

Process = tuple[Optional[str], str, str]
"""An application, a role and an executor."""


class Peaks(NamedTuple):
    """In bytes; None where nothing was measured."""

    python_worker_peak: int | None = None
    executor_peak: int | None = None
    heap_peak: int | None = None
    driver_peak: int | None = None
    limit: int | None = None

    def in_words(self) -> str:
        titles = ("a Python worker", "an executor", "an executor's heap", "the driver")
        parts = [f"{title} {memory(peak)}" for title, peak in zip(titles, self) if peak]
        whose = "An executor's" if self.executor_peak else "Its"
        limit = f" {whose} limit is {memory(self.limit)}." if self.limit else ""
        return f"Memory at its peak: {', '.join(parts)}.{limit}" if parts else ""


def memory(count: float) -> str:
    """In the units of Spark's settings."""
    return f"{count / GB:,.1f} GB" if count >= 2 * GB else f"{count / MB:,.0f} MB"


def is_local(point: Point) -> bool:
    return point.role != "driver" and point.executor == "driver"


def owner(point: Point) -> str:
    """The word for its process in Spark's settings."""
    return "driver" if point.role == "driver" or is_local(point) else "executor"


def title(point: Point) -> str:
    return "the driver" if owner(point) == "driver" else f"executor {point.executor}"


def room(point: Point) -> int:
    """What its limit leaves for all that is outside the heap."""
    return point.limit - point.heap_limit


def of_limit(point: Point) -> str:
    return memory(point.used) + (f" of its {memory(point.limit)}" if point.limit else "")


def is_outside_heap_full(point: Point, share: float) -> bool:
    """A heap fills whatever it is given, so a full container alone says nothing."""
    return point.used >= share * point.limit > 0 and point.python + point.native >= share * room(
        point
    )


def holder(worker: Entry, state: Entry) -> str | None:
    """The line that took most of the worker's memory, in that task or in earlier ones."""
    own, earlier = state["held"][:1], worker["growth"][:1]
    is_own = own and 4 * own[0]["taken_bytes"] >= state["size_bytes"]
    lines = own if is_own else earlier or own
    source: str | None = lines[0]["source"] if lines else state.get("source")
    return source


def finding(
    kind: str, share: float, of: str, summary: str, advice: str, **evidence: Any
) -> Finding:
    known = {"stage": None, "function": None, "source": None, **evidence}
    known["line"] = line_of(known["source"] or "")
    return Finding(kind, min(1, share), {"summary": summary, **known}, advice, of)


class MemoryUse:
    def __init__(self, case: Case) -> None:
        self.profile = case.whole
        self.stages = case.stages
        workload = self.profile.workload
        # The driver's own samples belong to no stage, and are measured against all of them.
        self.work = case.stages or list(workload.stages.values())
        self.batches = case.batches if case.stages else list(workload.batches.values())
        self._stage_keys = set(map(key_of, self.stages))
        self._sources: dict[tuple[str | None, int], str | None] = {}
        self.is_whole = not self.profile.filters
        self.workers = [x for x in workload.workers.values() if self._has(x, x["peak"])]
        self.failures = [x for x in workload.failures.values() if self._has(x, x)]
        self.series: dict[Process, list[Point]] = defaultdict(list)
        for point in self._selected(workload.memory.points()):
            self.series[point[:3]].append(point)
        self.points = [point for own in self.series.values() for point in own]

    def _has(self, entry: Entry, state: Entry) -> bool:
        """A killed executor may have left no sample, so without filters everything counts."""
        if self.is_whole or "stage" not in state:
            return self.is_whole or self.profile.shows_driver
        is_its = (entry["application"], state["stage"]) in self._stage_keys
        return is_its and (entry["application"], entry["executor"]) in self._executors

    @cached_property
    def _executors(self) -> set[tuple[Any, Any]]:
        used = np.unique(self.profile.visible().columns["labels"]).tolist()
        label_sets = map(self.profile.label_sets.__getitem__, used)
        return {(labels.get("application"), labels.get("executor")) for labels in label_sets}

    def _selected(self, points: list[Point]) -> list[Point]:
        if self.is_whole:
            return points
        columns = self.profile.visible().columns
        since, until = columns["start"].min(initial=2**62), columns["end"].max(initial=0)
        applications = {application for application, _ in self._executors}
        spans = spans_of(self.stages) or [(since, until)]
        return [
            point
            for point in points
            if (
                point.application in applications
                if point.role == "driver"
                else self.stages and (point.application, point.executor) in self._executors
            )
            and overlap(spans, max(since, point.start), min(until, point.end))
        ]

    def peaks(self) -> Peaks:
        executors = [point for point in self.points if point.role != "driver"]
        drivers = [point for point in self.points if point.role == "driver"]
        largest = max(executors or drivers, key=lambda point: point.total, default=None)
        return Peaks(
            max((point.worker for point in executors), default=None),
            max((point.total for point in executors), default=None),
            max((point.heap for point in executors), default=None),
            max((point.total for point in drivers), default=None),
            (largest.limit or None) if largest else None,
        )

    def last_points(self, process: Process, until: float, length: float) -> list[Point]:
        """Those of the last stretch of that length in which anything came."""
        before = [point for point in self.series.get(process, ()) if point.start <= until]
        return [point for point in before if point.end >= min(until, before[-1].end) - length]

    def workers_of(self, application: str | None, executor: str) -> list[Entry]:
        wanted = application, executor
        return [x for x in self.workers if (x["application"], x["executor"]) == wanted]

    def source_of_work(self, application: str | None, stage: int) -> str | None:
        """The line that its samples show most, or else the line that made the stage."""
        key = application, stage
        if key not in self._sources:
            part = self.profile.filter(application=application, stage=stage)
            hottest = hottest_source(part.filter(metric=part.metrics[0]))
            self._sources[key] = hottest or part.workload.stages.get(key, {}).get("source")
        return self._sources[key]

    def source_of_growth(self, point: Point) -> str | None:
        """The line under which that process's Python grew most."""
        if "memory" not in self.profile.metrics:
            return None
        part = self.profile.filter(metric="memory", role=point.role)
        return hottest_source(part.filter(application=point.application, executor=point.executor))
