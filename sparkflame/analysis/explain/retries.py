"""Work that was thrown away, and done again."""

from __future__ import annotations

from collections.abc import Iterator

from sparkflame.analysis.explain.case import Case
from sparkflame.analysis.explain.finding import Finding, seconds, stage_title
from sparkflame.analysis.explain.timeline import key_of, occupied

_ADVICE = (
    (
        "OutOfMemory|MemoryError|memory limit",
        "Give executors more memory, or use more and smaller partitions.",
    ),
    (
        "FetchFailed|ExecutorLostFailure",
        "Executors are being lost. Their logs say why; on machines that can be taken away, turn on"
        " spark.decommission.enabled or an external shuffle service.",
    ),
)
_GENERAL = (
    "Fix that error, or catch it and try again around the one call that fails, so that the task"
    " does not start over."
)


def find(case: Case) -> Iterator[Finding]:
    stages = [stage for stage in case.stages if stage.get("wasted_us")]
    # A task that was lost with its executor is in no total.
    cost = sum(
        case.stage_time(key_of(stage)) * min(1, stage["wasted_us"] / max(1, occupied(stage)))
        for stage in stages
    )
    if not case.is_costly(cost):
        return
    first = min(stages, key=lambda stage: (not stage.get("error"), stage["start"]))
    error = first.get("error")
    failed, wasted = (sum(each.get(x, 0) for each in stages) for x in ("failed", "wasted_us"))
    told = f" The first error, in {stage_title(first['id'], first)}: {error}" if error else ""
    what = f"{failed:,} attempts failed" if failed else "Output was lost and computed again"
    advice = next(
        (
            text
            for words, text in _ADVICE
            if any(x in (error or "FetchFailed") for x in words.split("|"))
        ),
        _GENERAL,
    )
    yield case.finding_of_run(
        "retries",
        cost,
        f"{what}, and {seconds(wasted)} of task time was thrown away.{told}",
        advice,
        source=first.get("source"),
        stage=first["id"],
        failed=failed,
        wasted_ms=wasted / 1000,
        error=error,
    )
