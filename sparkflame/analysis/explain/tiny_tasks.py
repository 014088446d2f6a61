"""Tasks so short that starting them costs more than their work."""

from __future__ import annotations

from collections.abc import Iterator

from sparkflame.analysis import categories
from sparkflame.analysis.explain.case import Case
from sparkflame.analysis.explain.finding import Finding, seconds, stage_title
from sparkflame.analysis.explain.timeline import cores_of, key_of, occupied
from sparkflame.model.workload import Entry

_MANY_TASKS = 200
_TASKS_PER_CORE = 20
_TINY_MICROS = 200_000
_MOSTLY = 2 / 3
_LEAST_SHARE = 0.2
_ENOUGH_SAMPLES = 30
_FOR_EACH_TASK = (
    *categories.WARM_UP,
    categories.OTHER,
    categories.LOGGING,
    categories.LOCKS,
    categories.WAITING_FOR_PYTHON,
    categories.SHUFFLE,
)


def find(case: Case, explained: list[Finding]) -> Iterator[Finding]:
    told = {each.evidence["stage"] for each in explained if each.kind == "small-files"}
    told |= case.listing_stages
    working = case.by_stage(case.profile.where(~case.mask(*_FOR_EACH_TASK)), "wall")
    tiny = [
        (case.stage_time(key_of(stage)) * share, share, stage)
        for stage in case.stages
        if stage["id"] not in told
        and (share := _overhead(case, stage, working[key_of(stage)])) >= _MOSTLY
    ]
    cost = sum(time for time, _, _ in tiny)
    if not case.is_costly(cost, _LEAST_SHARE):
        return
    _, share, stage = max(tiny, key=lambda each: each[0])
    tasks, cores = stage["total"]["tasks"], cores_of(stage)
    overhead, work = (occupied(stage) / tasks / 1000 * part for part in (share, 1 - share))
    others = f" With {len(tiny) - 1} more such stages, that is {seconds(cost)}." * (len(tiny) > 1)
    yield case.finding_of_run(
        "tiny-tasks",
        cost,
        f"On {cores} cores, {stage_title(stage['id'], stage)} ran {tasks:,} tasks. Each spends"
        f" {overhead:.1f} ms on starting and ending, and {work:.1f} ms on its rows.{others}",
        f"Use about {4 * cores} partitions: lower spark.sql.shuffle.partitions or the number given"
        " to repartition, or call coalesce after the read.",
        source=stage.get("source"),
        stage=stage["id"],
        tasks=tasks,
        cores=cores,
        overhead_ms=overhead,
        work_ms=work,
    )


def _overhead(case: Case, stage: Entry, sampled_work: float) -> float:
    """As a share of the time for which the stage held cores; zero unless its tasks are tiny."""
    total = stage["total"]
    is_many = total["tasks"] >= max(_MANY_TASKS, _TASKS_PER_CORE * cores_of(stage))
    if not is_many or not 0 < occupied(stage) < _TINY_MICROS * total["tasks"]:
        return 0
    work = sampled_work
    if case.stage_samples[key_of(stage)] < _ENOUGH_SAMPLES:
        work = total.get("wall_us", 0) - total.get("deserialize_us", 0)
    elif not case.is_whole(stage):
        return 0
    return float(1 - work / occupied(stage))
