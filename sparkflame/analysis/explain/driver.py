"""A driver that works while the executors have nothing to do."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from sparkflame.analysis.explain.case import Case, heaviest, place_of, responsible
from sparkflame.analysis.explain.driver_work import COLLECTING, PLANNING, SCRIPT
from sparkflame.analysis.explain.finding import SECOND, Finding, seconds
from sparkflame.analysis.explain.timeline import covered
from sparkflame.model import Profile

_LEAST_SHARE = 0.4
_LONG_ENOUGH = 4 * SECOND
_ENOUGH_SAMPLES = 20

_CAUSES = {
    PLANNING: (
        "planning queries",
        "Build the columns in one select or withColumns instead of withColumn in a loop, cut a"
        " long lineage with checkpoint, or run fewer and larger queries.",
    ),
    COLLECTING: (
        "collecting rows, with collect or toPandas",
        "Aggregate or filter before collecting, or write the rows from the executors. If pandas"
        " needs them all, use toPandas with spark.sql.execution.arrow.pyspark.enabled=true.",
    ),
    SCRIPT: (
        "running the job's own code",
        "Move that work to the executors: keep the data in a DataFrame, and replace loops on the"
        " driver with transformations.",
    ),
}


def with_driver(case: Case) -> Profile:
    return replace(case.whole, shows_driver=True)


def run_length(case: Case) -> float:
    columns = case.whole.columns
    return max(1.0, float(columns["end"].max(initial=0) - columns["start"].min(initial=2**62)))


def within_run(case: Case, finding: Finding) -> Finding:
    """Makes a share of task time one of the whole run."""
    if not case.stages:
        return finding
    active = min(1, covered(case.stages) / run_length(case))
    return finding._replace(share=finding.share * active, of="the run")


def find(case: Case) -> Iterator[Finding]:
    if not case.elapsed.total:
        return
    # A script that sleeps, or waits for a stream, is not at work.
    working = {name: case.driver[name].filter(state="running") for name in _CAUSES}
    alone = {
        name: case.elapsed.driver[name]
        * (part.total / case.driver[name].total if part.total else 0)
        for name, part in working.items()
    }
    cause = max(alone, key=alone.__getitem__)
    cost, part = sum(alone.values()), working[cause]
    is_sampled = part.columns["count"].sum() >= _ENOUGH_SAMPLES
    if is_sampled and cost >= _LONG_ENOUGH and case.is_costly(cost, _LEAST_SHARE):
        function, _ = heaviest((responsible(stack), x) for stack, x in part.stack_totals().items())
        place = place_of(part)
        doing, advice = _CAUSES[cause]
        where = place["source"] or function
        yield case.finding_of_run(
            "driver-bound",
            cost,
            f"For {seconds(cost)} no stage ran while the driver worked. For {seconds(alone[cause])}"
            f" it was {doing}, mostly at {where}.",
            advice,
            saving=alone[cause],
            stage=None,
            function=function,
            cause=cause,
            **place,
        )
