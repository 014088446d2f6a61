"""A long stage with fewer tasks than there are cores."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator

from sparkflame.analysis.categories import WARM_UP
from sparkflame.analysis.explain.case import WORTH_FIXING, Case
from sparkflame.analysis.explain.finding import Finding, seconds, stage_title
from sparkflame.analysis.explain.plans import Operator
from sparkflame.analysis.explain.timeline import key_of
from sparkflame.model.workload import Entry

_LEAST_SHARE = 0.2
# More tasks also mean more shuffling, and they never end together.
_USABLE = 0.75
_UNZIPPING = r"\.(BuiltInGzipDecompressor|ZlibDecompressor|GzipCodec|DecompressorStream)\b"

_CAUSES = {
    "coalesce": (
        "coalesce also shrinks the steps before it",
        "Use repartition in place of coalesce: the work before it then keeps all its tasks.",
    ),
    "window": (
        "a window has no partitionBy, so all rows go to one task",
        "Give the window a partitionBy. For row numbers that need not be consecutive, use"
        " monotonically_increasing_id.",
    ),
    "gzip": (
        "a gzip file cannot be split",
        "Store the data as several files, or as Parquet. Calling repartition after the read helps"
        " only if each row then takes far longer than a shuffle.",
    ),
    "jdbc": (
        "a JDBC source is read through too few connections",
        "Give the read partitionColumn, lowerBound, upperBound and numPartitions.",
    ),
    "repartition": (
        "repartition asks for too few partitions",
        "Ask for at least as many partitions as there are cores, or repartition after that work.",
    ),
    "small shuffle": (
        "adaptive execution merged its partitions, since they hold few bytes",
        "Call repartition with a number before the expensive step.",
    ),
    "few partitions": (
        "its input has too few partitions",
        "Call repartition before the expensive step, with at least the number of cores.",
    ),
}


def find(case: Case) -> Iterator[Finding]:
    found: dict[tuple[str, str | None], list[tuple[float, Entry]]] = defaultdict(list)
    warm_ups = case.by_stage(case.part(*WARM_UP), "wall")
    unzipping = case.by_stage(case.profile.filter(focus=_UNZIPPING), "wall")
    for stage in case.stages:
        tasks, cores = stage.get("partitions", 0), stage.get("cores", 0)
        idle = case.elapsed.stages.idle[key_of(stage)]
        # A stage of a moment gains nothing from more tasks.
        if 0 < 2 * tasks <= cores and idle >= WORTH_FIXING / 4:
            warm_up = case.to_elapsed(key_of(stage), warm_ups[key_of(stage)])
            idle *= max(0, 1 - warm_up / case.stage_time(key_of(stage)))
            found[_cause(case, stage, unzipping[key_of(stage)] > 0)].append((idle, stage))
    for (cause, source), stages in found.items():
        cost = sum(idle for idle, _ in stages)
        if cost >= WORTH_FIXING and case.is_costly(cost, _LEAST_SHARE):
            stage = max(stages, key=lambda each: each[0])[1]
            tasks, cores = stage["partitions"], stage["cores"]
            why, advice = _CAUSES[cause]
            yield case.finding_of_run(
                "idle-cores",
                cost,
                f"For {seconds(stage['end'] - stage['start'])}, {stage_title(stage['id'], stage)}"
                f" ran {tasks} task{'s' * (tasks > 1)} on {cores} cores: {why}.",
                advice,
                saving=cost * _USABLE,
                source=source,
                stage=stage["id"],
                cause=cause,
                tasks=tasks,
                cores=cores,
            )


def _cause(case: Case, stage: Entry, unzips: bool) -> tuple[str, str | None]:
    """And the line to change."""
    operators = case.operators_by_stage[key_of(stage)]

    def having(pattern: str) -> Operator | None:
        return next((each for each in operators if re.match(pattern, each.detail)), None)

    scan = having(r"(File|Batch)?Scan ")
    is_gzip = unzips or (scan and ".gz" in scan.entry.get("path", ""))
    culprits = {
        "coalesce": having("Coalesce "),
        "window": having("Exchange SinglePartition, ENSURE") and having("Window "),
        "jdbc": having("Scan JDBCRelation"),
        "repartition": having(r"Exchange .*REPARTITION_BY_NUM"),
        "small shuffle": having("AQEShuffleRead coalesced"),
    }
    cause = next((name for name, operator in culprits.items() if operator), None)
    cause = cause or ("gzip" if is_gzip else "few partitions")
    operator = culprits.get(cause) or scan or (operators[-1] if operators else None)
    return cause, operator.source if operator else stage.get("source")
