"""When stages ran."""

from __future__ import annotations

import math
from collections.abc import Iterable

from sparkflame.model.workload import Entry


def spans_of(stages: Iterable[Entry]) -> list[tuple[float, float]]:
    """The stretches in which at least one of them ran, in order."""
    spans: list[tuple[float, float]] = []
    for start, end in sorted((stage["start"], stage["end"]) for stage in stages):
        if spans and start <= spans[-1][1]:
            spans[-1] = spans[-1][0], max(end, spans[-1][1])
        else:
            spans.append((start, end))
    return spans


def overlap(spans: Iterable[tuple[float, float]], since: float, until: float) -> float:
    return sum(max(0, min(end, until) - max(start, since)) for start, end in spans)


def covered(stages: Iterable[Entry]) -> float:
    return overlap(spans_of(stages), -math.inf, math.inf)
