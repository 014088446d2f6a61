"""The selected time of each query and stage, beside what Spark said of it."""

from __future__ import annotations

from collections import defaultdict
from datetime import datetime, timezone
from typing import Any, NamedTuple

import numpy as np

from sparkflame.model import METRICS, Profile
from sparkflame.model.workload import Entry


class QueryTime(NamedTuple):
    application: str | None
    query: int
    description: str | None
    source: str | None
    start: datetime | None
    end: datetime | None
    time: float
    share: float
    samples: int


class StageTime(NamedTuple):
    application: str | None
    stage: int
    query: int | None
    name: str | None
    source: str | None
    start: datetime | None
    end: datetime | None
    tasks: int | None
    time: float
    share: float
    samples: int


def query_times(profile: Profile) -> list[QueryTime]:
    rows = []
    for key, figures in _figures(profile, "query").items():
        entry = profile.workload.queries.get(key, {})
        about = entry.get("description"), entry.get("source")
        rows.append(QueryTime._make((*key, *about, *_span(entry), *figures)))
    return rows


def stage_times(profile: Profile) -> list[StageTime]:
    rows = []
    for key, figures in _figures(profile, "stage").items():
        entry = profile.workload.stages.get(key, {})
        about = entry.get("query"), entry.get("name"), entry.get("source")
        tasks = entry.get("total", {}).get("tasks")
        rows.append(StageTime._make((*key, *about, *_span(entry), tasks, *figures)))
    return rows


def _span(entry: Entry) -> tuple[datetime | None, datetime | None]:
    start, end = (
        datetime.fromtimestamp(entry[edge] / 1e6, timezone.utc) if entry else None
        for edge in ("start", "end")
    )
    return start, end


def _figures(profile: Profile, label: str) -> dict[tuple[Any, Any], tuple[float, float, int]]:
    """Time, share and samples by application and the label's value, the largest first."""
    columns = profile.visible().columns
    values = np.bincount(columns["labels"], columns[profile.metric]).tolist()
    counts = np.bincount(columns["labels"], columns["count"]).tolist()
    sums: dict[tuple[Any, Any], list[float]] = defaultdict(lambda: [0, 0])
    for labels, value, count in zip(profile.label_sets, values, counts):
        if value and label in labels:
            own = sums[labels.get("application"), labels[label]]
            own[0] += value
            own[1] += count
    whole, scale = sum(values), METRICS[profile.metric].stored_per_unit
    ranked = sorted(sums.items(), key=lambda item: -item[1][0])
    return {key: (value / scale, value / whole, round(count)) for key, (value, count) in ranked}
