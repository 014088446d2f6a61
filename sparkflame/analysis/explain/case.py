"""A profile under examination, with what every kind of finding needs to know of it."""

from __future__ import annotations

import math
import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property, lru_cache
from typing import Any, Callable, TypeVar, cast

import numpy as np

from sparkflame.analysis.categories import (
    GC,
    LOCKS,
    LOGGING,
    SPILL,
    WARM_UP,
    Categoriser,
    OwnRules,
    times_of,
)
from sparkflame.analysis.explain.driver_work import by_activity
from sparkflame.analysis.explain.elapsed import Elapsed
from sparkflame.analysis.explain.finding import SECOND, Finding, costs, stage_title
from sparkflame.analysis.explain.finding import seconds as seconds
from sparkflame.analysis.explain.plans import Operator, timed_plans
from sparkflame.analysis.roughness import FEWEST_SAMPLES as FEWEST_SAMPLES
from sparkflame.analysis.sources import by_source, file_of, line_of
from sparkflame.frames import is_glue, kind_of
from sparkflame.model import Profile, Stack
from sparkflame.model.frame_index import FrameIndex, used_stacks
from sparkflame.model.selection import by_test
from sparkflame.model.terms import Column
from sparkflame.model.workload import Entry
from sparkflame.model.workload import Key as StageKey

WORTH_FIXING = 2 * SECOND
"""Less time than this is no finding, whatever its share."""

WORTH_SAYING = SECOND
"""The same for a finding that rests on Spark's own figures, which leave no doubt."""

TOLD_ELSEWHERE = (*WARM_UP, LOGGING, LOCKS, SPILL, GC)
"""The categories that have findings of their own, or need none."""

_ENOUGH_SAMPLES = 10

# A wait may have the JVM's and the kernel's frames after it.
_WAIT_DEPTH = 8

_WAIT = re.compile(
    r"(Unsafe\.park|Object\.wait0?|Thread\.sleep\w*|EPoll\.wait|[eE]poll_?[wW]ait0?|Net\.accept"
    r"|socketAccept|waitForReferencePendingList|waitForProcessExit)$"
)
_SPARKS_OWN = re.compile(
    r"(org\.apache\.(spark|parquet|orc|arrow|commons)|io\.netty|com\.google|py4j)\."
)

Key = TypeVar("Key")


def heaviest(weights: Iterable[tuple[Key, float]]) -> tuple[Key | None, float]:
    """The key with the largest sum, and that sum's share."""
    sums: dict[Key, float] = defaultdict(float)
    for key, weight in weights:
        sums[key] += weight
    if not sum(sums.values()):
        return None, 0
    best = max(sums, key=sums.__getitem__)
    return best, sums[best] / sum(sums.values())


@lru_cache(maxsize=100_000)
def _is_wait(frame: str) -> bool:
    return bool(_WAIT.search(frame))


def is_waiting(stack: Stack) -> bool:
    return any(map(_is_wait, stack[-_WAIT_DEPTH:]))


@lru_cache(maxsize=100_000)
def is_users(frame: str) -> bool:
    return kind_of(frame) == "user" and "$$Lambda" not in frame


def is_application(frame: str) -> bool:
    """Outside Spark, Hadoop's or Flink's own code is what its reader can change."""
    is_other_system = kind_of(frame) == "spark" and " " not in frame
    return is_users(frame) or (
        is_other_system and not _SPARKS_OWN.match(frame) and "$$Lambda" not in frame
    )


def responsible(stack: Stack) -> str:
    """The innermost frame that tells most: the user's, else an operator, else any but glue."""
    tests: list[Callable[[str], bool]] = [
        is_users,
        lambda frame: kind_of(frame) == "generated",
        lambda frame: kind_of(frame) in ("spark", "python") and not is_glue(frame),
    ]
    return next((frame for test in tests for frame in reversed(stack) if test(frame)), stack[-1])


class Case:
    def __init__(self, profile: Profile, own_rules: OwnRules) -> None:
        self.whole = profile
        """With the driver, and with idle threads."""
        visible = profile.visible()
        self.categoriser = Categoriser()
        masks = self.categoriser.of_rows(visible)
        self.categories = times_of(
            visible, Categoriser(own_rules).of_rows(visible) if own_rules else masks
        )
        at_work = masks[LOCKS] | ~_idle_rows(visible)
        self.profile = visible.where(at_work)
        self.masks = {name: mask[at_work] for name, mask in masks.items()}
        self.total = self.amount(self.profile)
        self.samples = float(self.profile.columns["count"].sum())
        self.is_timed = profile.unit == "ms"

        used = np.unique(self.profile.columns["labels"]).tolist()
        label_sets = [profile.label_sets[index] for index in used]
        keys = {(labels.get("application"), labels.get("stage")) for labels in label_sets}
        self.stages = [stage for key, stage in profile.workload.stages.items() if key in keys]
        self.has_tasks = any("stage" in labels for labels in label_sets)
        in_tasks = profile.metric == "wall" and self.has_tasks
        self.of = "task time" if in_tasks else "the time" if self.is_timed else "the samples"
        self._label_sets: list[Entry] = list(label_sets)
        self.at_work = self.profile.where(~self.mask(*WARM_UP))

        is_wall = profile.metric == "wall"
        self.driver = by_activity(profile, self.categoriser) if is_wall else {}
        self.elapsed = Elapsed(profile, self.stages if is_wall else [], self.driver)
        wanted = {(stage["application"], stage.get("query")) for stage in self.stages}
        queries = [query for key, query in profile.workload.queries.items() if key in wanted]
        self.plans = timed_plans(self.at_work, queries)
        self.operators = [operator for plan in self.plans.values() for operator in plan]
        self._task_time = self.by_stage(self.profile, profile.metric)
        self.stage_samples = self.by_stage(self.profile, "count")

    @cached_property
    def operators_by_stage(self) -> dict[StageKey, list[Operator]]:
        found = defaultdict(list)
        for operator in self.operators:
            for key in operator.stages:
                found[key].append(operator)
        return found

    @cached_property
    def listing_stages(self) -> set[int]:
        """Spark lists many folders with a job."""
        listing = (
            x for x in self._label_sets if x.get("description", "").startswith("Listing leaf")
        )
        return {labels["stage"] for labels in listing if "stage" in labels}

    @cached_property
    def stream_queries(self) -> set[tuple[Any, Any]]:
        return {(x.get("application"), x.get("query")) for x in self._label_sets if "batch" in x}

    @cached_property
    def batches(self) -> list[Entry]:
        selected = {(labels.get("application"), labels.get("batch")) for labels in self._label_sets}
        batches = self.whole.workload.batches.values()
        return [each for each in batches if (each["application"], each["batch"]) in selected]

    @staticmethod
    def by_stage(part: Profile, column: str) -> dict[Any, float]:
        sums: dict[Any, float] = defaultdict(float)
        values = np.bincount(part.columns["labels"], part.columns[column]).tolist()
        for labels, value in zip(part.label_sets, values):
            sums[labels.get("application"), labels.get("stage")] += value
        return sums

    def stage_time(self, key: StageKey) -> float:
        """Its part of the elapsed time."""
        return self.elapsed.stages.elapsed.get(key, 0)

    def to_elapsed(self, key: StageKey, task_time: float) -> float:
        # A filter may have left only some of the stage's time in the profile.
        recorded = self.elapsed.task_times.get(key, 0)
        return float(self.stage_time(key) * task_time / max(1, recorded, self._task_time[key]))

    def elapsed_of(self, part: Profile) -> float:
        """The elapsed time that this task time accounts for."""
        return sum(self.to_elapsed(*each) for each in self.by_stage(part, part.metric).items())

    def is_whole(self, stage: Entry) -> bool:
        """Whether no filter has left a notable part of its time out."""
        selected = self._task_time[stage["application"], stage["id"]]
        return bool(selected >= 0.9 * stage["total"].get("wall_us", 0))

    def is_sampled(self, operator: Operator) -> bool:
        return all(self.stage_samples[key] >= _ENOUGH_SAMPLES for key in operator.stages)

    def expression_times(self, operator: Operator) -> dict[str | None, float]:
        """Its elapsed time by expression, with None for its own code."""
        times: dict[str | None, float] = defaultdict(float)
        for (stage, expression), value in operator.times.items():
            times[expression] += self.to_elapsed(stage, value)
        return times

    def operator_time(self, operator: Operator) -> float:
        """In elapsed time. With too few samples, it is given an even part of its stages."""
        if self.is_sampled(operator):
            return sum(self.expression_times(operator).values())
        return sum(self.stage_time(x) / len(self.operators_by_stage[x]) for x in operator.stages)

    def is_costly(self, elapsed: float, least_share: float = 0.1) -> bool:
        """No change to a job would shorten its start-up, so that does not count."""
        rest = self.elapsed.total - self.elapsed.start_up
        return elapsed >= max(WORTH_SAYING, least_share * rest)

    def finding_of_run(
        self,
        kind: str,
        cost: float,
        summary: str,
        advice: str,
        saving: float | None = None,
        **evidence: Any,
    ) -> Finding:
        """Takes its cost in elapsed time, which is also the saving unless that is given."""
        line = line_of(evidence.get("source") or "")
        evidence = {"summary": summary, "function": None, "line": line, **evidence}
        evidence |= costs(cost, saving)
        return Finding(kind, min(1, cost / self.elapsed.total), evidence, advice, "the run")

    @staticmethod
    def amount(part: Profile) -> float:
        return float(part.columns[part.metric].sum())

    def mask(self, *categories: str) -> Column:
        mask = np.zeros(len(self.profile.columns["stack"]), bool)
        for category in self.masks.keys() & categories:
            mask |= self.masks[category]
        return mask

    def part(self, *categories: str) -> Profile:
        return self.profile.where(self.mask(*categories))

    def in_stage(self, stage: Entry, part: Profile) -> Profile:
        return part.filter(application=stage["application"], stage=stage["id"])

    def is_large(self, part: Profile, least_share: float) -> bool:
        """Whether it has that share beyond the doubt that few samples leave."""
        amount = self.amount(part)
        if not amount or (self.is_timed and amount < WORTH_FIXING):
            return False
        share, count = amount / self.total, max(1.0, float(part.columns["count"].sum()))
        return count >= 10 and share - 2 * share * math.sqrt((1 - share) / count) >= least_share

    def finding(
        self, kind: str, part: Profile, summary: str, advice: str, **evidence: Any
    ) -> Finding:
        """Adds the stage that has most of the part."""
        key, _ = heaviest(self.by_stage(part, part.metric).items())
        stage = key[1] if key else None
        entry = part.workload.stages.get(key) if key else None
        place = "" if stage is None else f" Most of it is in {stage_title(stage, entry)}."
        evidence = {"stage": stage, "function": None, **place_of(part), **evidence}
        evidence |= costs(self.elapsed_of(part))
        share = self.amount(part) / self.total
        return Finding(kind, share, {"summary": summary + place, **evidence}, advice, self.of)


def place_of(part: Profile, function: str | None = None) -> dict[str, Any]:
    """As evidence: the hottest `source`, and its `line` if Python was running there."""
    under = part.filter(focus=f"^{re.escape(function)}$") if function else part
    place, _ = heaviest(
        ((source, source.rpartition(":")[0] in map(file_of, stack)), value)
        for stack, source, value in by_source(under)
    )
    source, is_running = place or ("", False)
    return {"source": source or None, "line": line_of(source) if is_running else None}


def hottest_line(part: Profile, function: str | None) -> int | None:
    return cast("int | None", place_of(part, function)["line"])


def _idle_rows(profile: Profile) -> Column:
    """Thread dumps and wall profiles hold threads that wait for work; a task's wait counts."""
    task_runner = "org.apache.spark.executor.Executor$TaskRunner.run"
    idle_stacks = np.zeros(len(profile.stacks), bool)
    in_task = np.array(["stage" in labels for labels in profile.label_sets], bool)
    waits = np.array([labels.get("state") == "waiting" for labels in profile.label_sets], bool)
    labels, stacks = profile.columns["labels"], profile.columns["stack"]
    used = used_stacks(stacks[~in_task[labels]])
    index = FrameIndex.of(profile.stacks).only(used)
    places = index.places(index.flags(_is_wait))
    owners = index.stacks_at(places)
    idle_stacks[used[owners[index.starts[owners + 1] - places <= _WAIT_DEPTH]]] = True
    idle: Column = (idle_stacks[stacks] | waits[labels]) & ~in_task[labels]
    idle[idle] = ~by_test(profile.stacks, stacks[idle], task_runner.__eq__)
    return idle
