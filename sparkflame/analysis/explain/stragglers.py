"""A stage that waits for its slowest task, and why that task is slow."""

from __future__ import annotations

import math
from collections.abc import Iterator

from sparkflame.analysis.categories import WARM_UP
from sparkflame.analysis.explain.case import (
    WORTH_FIXING,
    Case,
    heaviest,
    is_users,
    place_of,
    responsible,
)
from sparkflame.analysis.explain.finding import SECOND, Finding, costs, seconds, stage_title
from sparkflame.analysis.explain.timeline import covered
from sparkflame.analysis.top import function_sums
from sparkflame.model import Profile
from sparkflame.model.workload import Entry

_TIMES_THE_MEDIAN = 3
_LEAST_SHARE = 0.2
_LONGEST_WARM_UP = 30 * SECOND

_ADVICE = {
    "skewed data": "Spread the heavy key: salt it, handle it apart, broadcast the join's small"
    " side, or repartition by a key with more values.",
    "other code": "Look at what that task's records have in common, and make that path cheaper.",
    "slow executor": "Check that executor's host for other load or a failing disk, and set"
    " spark.speculation=true so that its tasks are also tried elsewhere.",
    "unknown": "Compare the two tasks with `sparkflame top --task`; some records may cost far"
    " more than others.",
}


def find(case: Case) -> Iterator[Finding]:
    elapsed = covered(case.stages)
    candidates = [
        stage
        for stage in case.stages
        if stage["total"]["tasks"] >= 3
        and stage.get("slowest")
        and _delay(stage, _wall(stage["slowest"][0])) >= max(WORTH_FIXING, _LEAST_SHARE * elapsed)
    ]
    for stage in candidates:
        slow, median = stage["slowest"][0], stage["median"]
        # An executor's first task also loads classes and starts workers.
        warm_up = case.in_stage(stage, case.part(*WARM_UP)).filter(task=slow["task"])
        own = _wall(slow) - (case.amount(warm_up) if case.is_timed else 0)
        delay = _delay(stage, own)
        is_slow = own >= _TIMES_THE_MEDIAN * _wall(median)
        if is_slow and delay >= max(WORTH_FIXING, _LEAST_SHARE * elapsed):
            finding = _explain(case, stage, delay / elapsed)
            is_unexplained = finding.evidence["cause"] in ("unknown", "slow executor")
            if not (is_unexplained and _only_warms_up(stage)):
                yield finding._replace(evidence=finding.evidence | costs(delay))


def _only_warms_up(stage: Entry) -> bool:
    """Code runs slowly until the JIT has compiled it, and no frame shows that."""
    slow, *others = stage["slowest"]
    if _executor_is_slow(stage):
        return False
    first_wave = stage.get("first_task", -math.inf) + stage["slots"]
    alike = [x for x in others if x["task"] < first_wave and _wall(x) > _wall(slow) / 2]
    is_first = slow.get("first") or (slow["task"] < first_wave and alike)
    return bool(is_first) and _wall(slow) < _LONGEST_WARM_UP


def _wall(task: Entry) -> float:
    return max(1.0, float(task.get("wall_us", 0)))


def _delay(stage: Entry, slowest: float) -> float:
    """How much sooner the stage would have ended if its slowest task had been like the median."""
    excess = slowest - _wall(stage["median"])
    even = (stage["total"].get("wall_us", 0) - excess) / max(1, stage["slots"])
    return float(min(excess, stage["end"] - stage["start"] - max(even, _wall(stage["median"]))))


def _size(task: Entry, unit: str) -> int:
    return int(task.get(f"{unit}_read", 0) or task.get(f"{unit}_written", 0))


def _other_code(slow: Profile, rest: Profile) -> str | None:
    """The innermost function that has much of the slow task, and little of the others."""
    stacks, others = slow.stack_totals(), rest.stack_totals()
    if slow.columns["count"].sum() < 10 or rest.columns["count"].sum() < 10:
        return None
    usual = function_sums(others)[1]
    rare = 0.1 * sum(others.values())
    function, share = heaviest(
        (next((frame for frame in _telling(stack) if usual[frame] < rare), None), value)
        for stack, value in stacks.items()
    )
    return function if share >= 0.5 else None


def _telling(stack: tuple[str, ...]) -> list[str]:
    """The user's named functions, outermost first, or else the most telling frame."""
    return [f for f in stack if is_users(f) and not f.startswith("<")] or [responsible(stack)]


def _executor_is_slow(stage: Entry) -> bool:
    """Whether its other tasks were slow as well."""
    slow, there = stage["slowest"][0], stage.get("slowest_executor") or {"tasks": 0}
    others = int(there["tasks"]) - 1
    return others > 0 and (_wall(there) - _wall(slow)) / others > 2 * _wall(stage["median"])


def _explain(case: Case, stage: Entry, share: float) -> Finding:
    slow, median = stage["slowest"][0], stage["median"]
    in_stage = case.in_stage(stage, case.at_work)
    tasks = in_stage.group("task")
    own = tasks.pop(slow["task"], in_stage.filter(task=slow["task"]))
    slow_ids = {task["task"] for task in stage["slowest"] if _wall(task) > 2 * _wall(median)}
    rest = Profile.merge(
        [in_stage.filter(task=[]), *(part for task, part in tasks.items() if task not in slow_ids)]
    )
    function, _ = heaviest(
        (responsible(stack), value) for stack, value in own.stack_totals().items()
    )
    times = _wall(slow) / _wall(median)
    more = max(_size(slow, unit) / max(1, _size(median, unit)) for unit in ("records", "bytes"))
    odd = _other_code(own, rest)

    if more >= max(2, min(times / 3, 10)):
        cause, why = "skewed data", f"it has far more data, and spends most in {function}"
    elif _executor_is_slow(stage):
        cause, why = "slow executor", f"executor {slow['executor']}'s other tasks are slow too"
    elif odd:
        cause, why, function = (
            "other code",
            f"most of it is {odd}, which typical tasks hardly run",
            odd,
        )
    elif own.total and rest.total and (stage.get("slowest_executor") or {}).get("tasks") == 1:
        cause = "slow executor"
        why = f"it runs the same code, and executor {slow['executor']} finished no other task"
    else:
        cause, why = "unknown", "neither its data, its code nor its executor stands out"

    def told(task: Entry) -> str:
        records = _size(task, "records")
        has_counts = _size(slow, "records") or _size(median, "records")
        return seconds(_wall(task)) + (f" for {records:,} records" if has_counts else "")

    verdict = "The cause is unclear" if cause == "unknown" else f"It looks like {cause}"
    summary = (
        f"In {stage_title(stage['id'], stage)}, task {slow['task']} took {told(slow)}, and the"
        f" median task {told(median)}. {verdict}: {why}."
    )
    evidence = {
        "summary": summary,
        "stage": stage["id"],
        "function": function,
        **place_of(own, function),
        "cause": cause,
        "slowest": slow,
        "median": median,
    }
    return Finding("straggler", share, evidence, _ADVICE[cause], "the time that stages ran")
