"""A driver that works while the executors have nothing to do."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from sparkflame.analysis.categories import WARM_UP
from sparkflame.analysis.explain.case import (
    SECOND,
    Case,
    Finding,
    heaviest,
    place_of,
    responsible,
    seconds,
)
from sparkflame.analysis.explain.timeline import covered, overlap, spans_of
from sparkflame.model import Profile

_JOBS_OWN_THREADS = (
    r"\.py:\d+\)$|\(<cell>|^py4j\.|\.(SparkSubmit\.main|StreamExecution\.|ExecuteThreadRunner\.)"
    r"|\.ApplicationMaster\$\$anon"
)
_STARTING_OR_STOPPING = r"\.(SparkContext\.(<init>|stop)|SparkSession\$Builder\.|ProcessImpl\.)"
_PLANNING = "^org.apache.spark.sql.(catalyst.(rules|trees|plans).|execution.QueryExecution)"
_LEAST_SHARE = 0.4
_LONG_ENOUGH = 8 * SECOND


def with_driver(case: Case) -> Profile:
    return replace(case.whole, shows_driver=True)


def run_length(case: Case) -> float:
    columns = case.whole.columns
    return max(1.0, float(columns["end"].max(initial=0) - columns["start"].min(initial=2**62)))


def within_run(case: Case, finding: Finding) -> Finding:
    """Beside a finding about the driver, one about tasks counts only for the time tasks ran."""
    if not case.stages:
        return finding
    active = min(1, covered(case.stages) / run_length(case))
    return finding._replace(share=finding.share * active, of="the run")


def find(case: Case) -> Iterator[Finding]:
    whole = case.whole
    if whole.metric != "wall" or not whole.workload.stages:
        return
    working = whole.filter(
        role="driver", state="running", focus=_JOBS_OWN_THREADS, ignore=_STARTING_OR_STOPPING
    )
    masks = case.categoriser.of_rows(working)
    warm_up = np.any([masks[name] for name in WARM_UP if name in masks], axis=0)
    working = working.where(np.ones(len(working.columns["stack"]), bool) & ~warm_up)
    spans = spans_of(whole.workload.stages.values())
    threads = {name: _alone(part, spans) for name, part in working.group("thread").items()}
    alone = min(sum(threads.values()), run_length(case) - covered(whole.workload.stages.values()))
    share = alone / run_length(case)
    if alone < _LONG_ENOUGH or share < _LEAST_SHARE or working.columns["count"].sum() < 20:
        return
    function, part = heaviest(
        (responsible(stack), value) for stack, value in working.stack_totals().items()
    )
    is_planning = working.filter(focus=_PLANNING).total > working.total / 2
    advice = (
        "Spark is planning queries. Build the columns in one select instead of withColumn in a"
        " loop, cut a long lineage with checkpoint, or run fewer and larger queries."
        if is_planning
        else "Move that work to the executors: keep the data in a DataFrame instead of collecting"
        " it, and replace loops on the driver with transformations."
    )
    doing = "planning queries" if is_planning else f"{part:.0%} of it in {function}"
    place = place_of(working, function)
    doing += f", most of all for {place['source']}" if place["source"] else ""
    evidence = {
        "summary": f"For {seconds(alone)} no stage ran while the driver worked, {doing}.",
        "stage": None,
        "function": function,
        **place,
    }
    yield Finding("driver-bound", share, evidence, advice, "the run")


def _alone(thread: Profile, spans: list[tuple[float, float]]) -> float:
    """Its time in each window, as far as the window has time without a stage."""
    sums: dict[tuple[int, int], float] = defaultdict(float)
    columns = (thread.columns[name].tolist() for name in ("start", "end", "wall"))
    for start, end, value in zip(*columns):
        sums[start, end] += value
    return sum(
        min(value, end - start - overlap(spans, start, end)) for (start, end), value in sums.items()
    )
