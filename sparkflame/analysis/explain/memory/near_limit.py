"""Processes that nearly ran out of memory, or that a cluster manager would have killed."""

from __future__ import annotations

from collections.abc import Iterator

from sparkflame.analysis.explain.finding import Finding
from sparkflame.analysis.explain.memory import remedies
from sparkflame.analysis.explain.memory.use import (
    LOOK,
    MemoryUse,
    finding,
    holder,
    is_local,
    is_outside_heap_full,
    memory,
    of_limit,
    owner,
    room,
    title,
)
from sparkflame.analysis.explain.timeline import overlap
from sparkflame.model.memory_series import Point
from sparkflame.model.workload import Entry

_NEAR = 0.9


def find(use: MemoryUse) -> Iterator[Finding]:
    found = [*_container(use), *_heap(use), *_worker(use)]
    yield from sorted(found, key=lambda each: -each.share)[:2]


def _is_in_danger(point: Point) -> bool:
    if point.enforced:
        # Spark's own off-heap memory is meant to be filled.
        is_meant = point.python < point.native <= room(point) - point.python
        return is_outside_heap_full(point, _NEAR) and not is_meant
    # With no limit in force, only a worker that could not fit anywhere is worth a word.
    return (
        owner(point) == "executor" and point.used > point.limit > 0 and point.worker > room(point)
    )


def _container(use: MemoryUse) -> Iterator[Finding]:
    points = filter(_is_in_danger, use.points)
    point = max(points, key=lambda each: (each.used / each.limit, each.python), default=None)
    if point is None:
        return
    cause, parts, advice = remedies.for_container(point)
    workers = [] if point.role == "driver" else use.workers_of(point.application, point.executor)
    worker = max(workers, key=lambda each: each["peak"]["size_bytes"], default=None)
    if worker and cause == remedies.PYTHON:
        place = _place_of_peak(worker)
    elif cause == remedies.PYTHON:
        place = {"source": use.source_of_growth(point)}
    else:
        place = _place_at(use, point)
    summary = f"{title(point).capitalize()} used {of_limit(point)}{_during(place)}: {parts}"
    if not point.enforced:
        summary += " Nothing holds it to that limit here, but YARN or Kubernetes may kill it."
    share = point.used / point.limit
    yield _finding(
        share, "its limit", summary, advice, cause, point.used, {**place, **_process(point)}
    )


def _heap(use: MemoryUse) -> Iterator[Finding]:
    points = (point for point in use.points if point.live >= _NEAR * point.heap_limit > 0)
    # In local mode, the executor's points are the ones that a task explains.
    point = max(
        points, key=lambda each: (is_local(each), each.live / each.heap_limit), default=None
    )
    if point:
        place = _place_at(use, point)
        summary = (
            f"After a collection, {title(point)} still had {memory(point.live)} of its heap of"
            f" {memory(point.heap_limit)} in use{_during(place)}."
        )
        advice = remedies.for_heap(owner(point), point.role != "driver")
        share = point.live / point.heap_limit
        yield _finding(
            share,
            "the heap",
            summary,
            advice,
            remedies.HEAP,
            point.live,
            {**place, **_process(point)},
        )


def _worker(use: MemoryUse) -> Iterator[Finding]:
    workers = (x for x in use.workers if x["address_bytes"] >= _NEAR * x["address_limit_bytes"] > 0)
    worker = max(workers, key=lambda each: each["address_bytes"], default=None)
    if worker:
        used, limit = worker["address_bytes"], worker["address_limit_bytes"]
        place = _place_of_peak(worker)
        summary = (
            f"A Python worker took {memory(used)} of the {memory(limit)} of address space that it"
            f" may have{_during(place)}."
        )
        advice, place = remedies.FOR_WORKER_LIMIT, {**place, "executor": worker["executor"]}
        yield _finding(used / limit, "its limit", summary, advice, remedies.PYTHON, used, place)


def _process(point: Point) -> Entry:
    return {"role": point.role, "executor": point.executor}


def _place_of_peak(worker: Entry) -> Entry:
    peak = worker["peak"]
    return {"source": holder(worker, peak), "stage": peak["stage"], "task": peak["task"]}


def _place_at(use: MemoryUse, point: Point) -> Entry:
    """The stage that ran for most of that time; for the driver, the last one before it."""
    stages = [x for x in use.stages if x["application"] == point.application]
    since = point.start - LOOK

    def closeness(stage: Entry) -> tuple[float, int]:
        return overlap([(stage["start"], stage["end"])], since, point.end), stage["end"]

    stage = max((x for x in stages if x["start"] <= point.end), key=closeness, default=None)
    if stage is None or point.role == "driver":
        return {"source": stage and stage.get("source")}
    return {"source": use.source_of_work(point.application, stage["id"]), "stage": stage["id"]}


def _during(place: Entry) -> str:
    task = f"task {place['task']}" if "task" in place else None
    stage = None if place.get("stage") is None else f"stage {place['stage']}"
    return ", in " + " of ".join(filter(None, (task, stage))) if task or stage else ""


def _finding(
    share: float,
    of: str,
    summary: str,
    advice: str,
    cause: str,
    size: int,
    place: Entry,
) -> Finding:
    evidence = {"cause": cause, "died": False, "size_bytes": size, **place}
    return finding("out-of-memory", share, of, f"Nothing failed. {summary}", advice, **evidence)
