"""Where the elapsed time went, in parts that add up."""

from __future__ import annotations

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from sparkflame.analysis.explain.driver_work import COLLECTING, COMMITTING, PLANNING, START_UP
from sparkflame.analysis.explain.timeline import (
    Span,
    StageTimes,
    clipped,
    covered,
    key_of,
    overlap,
    spans_of,
)
from sparkflame.model import Profile
from sparkflame.model.workload import Entry

BUSY = "stages, with the cores busy"
IDLE = "stages, with cores idle"
WAITING = "waiting"

_WRITES = re.compile(r"Execute|WriteFiles|AppendData|Overwrite\w+|WriteTo\w+|ReplaceData")


class ElapsedTime(NamedTuple):
    part: str
    time: float
    """In milliseconds."""
    share: float


class Elapsed:
    """In microseconds. Several applications count as if they had run one after the other."""

    def __init__(
        self, whole: Profile, stages: Sequence[Entry], driver: Mapping[str, Profile]
    ) -> None:
        columns = whole.columns
        is_timed = len(columns["end"]) and columns["end"].all()
        self._range = (
            (int(columns["start"].min()), int(columns["end"].max())) if is_timed else (0, math.inf)
        )
        if not stages and any(each.total for each in driver.values()):
            # Only the driver is selected, but it was not alone while stages ran.
            stages = list(whole.workload.stages.values())
        stages = clipped(stages, *self._range)
        self.task_times = {key_of(each): each["total"].get("wall_us", 0) for each in stages}
        self.stages = StageTimes(stages)
        self.start_up = 0.0
        self.driver: dict[str, float] = defaultdict(float)
        """The time in which no stage ran, by what the driver did."""
        applications = {stage["application"] for stage in stages}
        if any(each.total for each in driver.values()):
            present = {labels.get("application") for labels in whole.label_sets}
            applications |= {application for application, _ in whole.workload.runs} & present
        for application in applications:
            own = [stage for stage in stages if stage["application"] == application]
            working = {name: part.filter(application=application) for name, part in driver.items()}
            self._add(whole, application, own, working)
        self.start_up += self.driver.pop(START_UP, 0)
        self.total = self.start_up + sum(self.driver.values()) + sum(self.stages.elapsed.values())

    def _add(
        self, whole: Profile, application: object, stages: list[Entry], driver: dict[str, Profile]
    ) -> None:
        ids = {stage.get("query") for stage in stages}
        queries = [q for key, q in whole.workload.queries.items() if key[0] == application]
        queries = clipped((query for query in queries if query["id"] in ids), *self._range)
        runs = [run for key, run in whole.workload.runs.items() if key[0] == application]
        # A selection without the driver is of some queries, and not of the run around them.
        runs = [_within(run, driver.values()) for run in runs]
        runs = [run for run in runs if run["end"] > run["start"]]
        starts = [{"start": run["start"], "end": min(run["ready"], run["end"])} for run in runs]
        first = min(stages, key=lambda stage: stage["start"], default=None)
        if first and runs:
            # The first tasks wait for the executors to start.
            starts.append({"start": first.get("submitted", first["start"]), "end": first["start"]})
        starts = [each for each in starts if each["end"] > each["start"]]
        taken = spans_of([*stages, *starts])
        self.start_up += _length(taken) - covered(stages)
        gaps = _without(spans_of([*runs, *queries, *stages]), taken)

        sampled = _sampled_in(gaps, driver)
        left = max(0.0, _length(gaps) - sum(sampled.values()))
        # A thread that waits, as for an object store, has no samples; its query tells why.
        for name, spans in _waits(queries, stages).items():
            unseen = sum(overlap(gaps, *span) for span in spans) - sampled[name]
            sampled[name] += (added := min(left, max(0, unseen)))
            left -= added
        for name, value in {**sampled, WAITING: left}.items():
            self.driver[name] += value

    def parts(self) -> list[ElapsedTime]:
        idle = sum(self.stages.idle.values())
        parts = {
            START_UP: self.start_up,
            **{f"the driver alone: {name}": value for name, value in sorted(self.driver.items())},
            BUSY: sum(self.stages.elapsed.values()) - idle,
            IDLE: idle,
        }
        return [ElapsedTime(name, x / 1000, x / self.total) for name, x in parts.items() if x >= 1]


def _within(run: Entry, parts: Iterable[Profile]) -> Entry:
    """The run, as far as the driver's selected windows reach."""
    columns = [part.columns for part in parts if len(part.columns["start"])]
    if not columns:
        return {**run, "end": run["start"]}
    start = max(run["start"], min(int(each["start"].min()) for each in columns))
    end = min(run["end"], max(int(each["end"].max()) for each in columns))
    return {**run, "start": start, "end": end}


def _length(spans: Iterable[Span]) -> float:
    return sum(end - start for start, end in spans)


def _without(spans: list[Span], taken: list[Span]) -> list[Span]:
    """Each taken stretch lies within one of the spans."""
    edges = sorted(edge for span in (*spans, *taken) for edge in span)
    return [(start, end) for start, end in zip(edges[::2], edges[1::2]) if end > start]


def _sampled_in(gaps: list[Span], driver: Mapping[str, Profile]) -> dict[str, float]:
    """Each window's samples count as far as that window has time without a stage."""
    windows: dict[Span, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for name, part in driver.items():
        for start, end, value in zip(*(part.columns[x].tolist() for x in ("start", "end", "wall"))):
            windows[start, end][name] += value
    sums: dict[str, float] = defaultdict(float)
    for window, values in windows.items():
        scale = min(1, overlap(gaps, *window) / max(1, sum(values.values())))
        for name, value in values.items():
            sums[name] += value * scale
    # Compaction can leave windows that overlap.
    scale = min(1, _length(gaps) / max(1, sum(sums.values())))
    return defaultdict(float, {name: value * scale for name, value in sums.items()})


def is_write(query: Entry) -> bool:
    return any(_WRITES.fullmatch(operator["name"]) for operator in query["plan"])


def _waits(queries: list[Entry], stages: list[Entry]) -> dict[str, list[Span]]:
    last: dict[object, float] = defaultdict(float)
    for stage in stages:
        last[stage.get("query")] = max(last[stage.get("query")], stage["end"])
    waits: dict[str, list[Span]] = defaultdict(list)
    for query in queries:
        waits[COMMITTING if is_write(query) else COLLECTING].append(
            (last[query["id"]], query["end"])
        )
        waits[PLANNING].append((query["start"], last[query["id"]]))
    return waits
