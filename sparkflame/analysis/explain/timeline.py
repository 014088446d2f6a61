"""When stages ran, and how much of the elapsed time each one accounts for."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from sparkflame.model.workload import Entry, Key

Span = tuple[float, float]

_EDGES = ("start", "end")


def key_of(entry: Entry) -> Key:
    return entry["application"], entry["id"]


def spans_of(stages: Iterable[Entry]) -> list[Span]:
    """The stretches in which at least one of them ran, in order."""
    spans: list[Span] = []
    for start, end in sorted((each["start"], each["end"]) for each in stages):
        if spans and start <= spans[-1][1]:
            spans[-1] = spans[-1][0], max(end, spans[-1][1])
        else:
            spans.append((start, end))
    return spans


def overlap(spans: Sequence[Span], since: float, until: float) -> float:
    """Takes stretches that are in order, and apart."""
    inside = spans[max(0, bisect_left(spans, (since,)) - 1) : bisect_left(spans, (until,))]
    return sum(max(0, min(end, until) - max(start, since)) for start, end in inside)


def clipped(entries: Iterable[Entry], since: float, until: float) -> list[Entry]:
    """What lies in that range, with a stage's times reduced in proportion."""
    kept = []
    for entry in entries:
        start, end = max(since, entry["start"]), min(until, entry["end"])
        if (start, end) == (entry["start"], entry["end"]):
            kept.append(entry)
        elif end > start:
            share = (end - start) / (entry["end"] - entry["start"])
            total = {
                name: value * share
                for name, value in entry.get("total", {}).items()
                if name.endswith("_us")
            }
            kept.append({**entry, "start": start, "end": end, "submitted": start, "total": total})
    return kept


def covered(stages: Iterable[Entry]) -> float:
    return overlap(spans_of(stages), -math.inf, math.inf)


def cores_of(stage: Entry) -> int:
    """An older profile has only the most tasks that ran at once."""
    return int(max(1, stage.get("cores") or stage["slots"]))


def occupied(stage: Entry) -> float:
    """The time for which its tasks held cores, from their launch to their result."""
    return float(max(stage["total"].get(name, 0) for name in ("occupied_us", "wall_us")))


def _busy_cores(stage: Entry) -> float:
    # The figures of a stage that still runs leave out its running tasks.
    length = max(1, stage["end"] - stage["start"])
    # A task that was lost with its executor is in no total.
    mean = max(occupied(stage) / length, min(stage["slots"], stage.get("wasted_us", 0) / length))
    return float(max(mean, stage["slots"] if stage.get("running") else 0, 1e-9))


def _stretches(stages: Sequence[Entry]) -> Iterator[tuple[float, list[Entry]]]:
    """The length of each stretch between two edges of stages, and the stages that run in it."""
    edges = sorted((stage[edge], index) for index, stage in enumerate(stages) for edge in _EDGES)
    running: set[int] = set()
    for (time, index), (following, _) in zip(edges, edges[1:]):
        running ^= {index}
        if running and following > time:
            yield following - time, [stages[each] for each in running]


class StageTimes:
    """Stages that run together share the elapsed time, by the cores that each keeps busy."""

    def __init__(self, stages: Iterable[Entry]) -> None:
        self.elapsed: dict[Key, float] = defaultdict(float)
        self.idle: dict[Key, float] = defaultdict(float)
        """Of that, the part for which the cluster's cores had nothing to do."""
        by_application = defaultdict(list)
        for stage in stages:
            by_application[stage["application"]].append(stage)
        for own in by_application.values():
            for length, running in _stretches(own):
                busy = sum(map(_busy_cores, running))
                idle = max(0, 1 - busy / max(map(cores_of, running)))
                for stage in running:
                    part = length * _busy_cores(stage) / busy
                    self.elapsed[key_of(stage)] += part
                    self.idle[key_of(stage)] += part * idle
