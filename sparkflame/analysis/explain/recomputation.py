"""The same part of a plan, computed again by several queries."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Optional

from sparkflame.analysis.explain.case import Case, heaviest
from sparkflame.analysis.explain.finding import Finding, seconds
from sparkflame.analysis.explain.plans import Operator, without_ids
from sparkflame.model.workload import Key

# Each query prunes columns and moves rows in its own way, around the same work.
_PASSING = re.compile(r"Project|ColumnarToRow|\w*Exchange|AQEShuffleRead|Sort|Coalesce|Subquery\w*")
# Reading these again costs about as much as reading a cache.
_CHEAP = re.compile(r"Scan (parquet|orc|In-memory|ExistingRDD)|InMemoryTableScan|\w*Range|\w+Scan")
_COLUMN_ID = re.compile(r"#(\d+)")
_LEFT_OF_A_CACHE = 0.8

Work = tuple[int, Optional[str]]
"""The number of a subplan, and an expression computed on its rows, if that is all."""


def find(case: Case) -> Iterator[Finding]:
    numbers: dict[object, int] = {}
    done: dict[Work, dict[Key, tuple[float, Operator]]] = defaultdict(dict)
    for key, plan in case.plans.items():
        if key not in case.stream_queries:
            for work, operator, time in _works(case, plan, numbers):
                earlier = done[work].get(key, (0, operator))[0]
                done[work][key] = earlier + time, operator
    by_queries: dict[frozenset[Key], list[tuple[Operator, str | None, float]]] = defaultdict(list)
    for (_, expression), runs in done.items():
        times = [time for time, _ in runs.values() if time]
        if len(times) > 1:
            operator = next(iter(runs.values()))[1]
            by_queries[frozenset(runs)].append((operator, expression, sum(times) - max(times)))
    # Work that only some of the queries share belongs with the work that they all do.
    while by_queries:
        widest = max(by_queries, key=len)
        parts = [
            part for keys in list(by_queries) if keys <= widest for part in by_queries.pop(keys)
        ]
        cost = sum(time for _, _, time in parts)
        if case.is_costly(cost):
            yield _finding(case, sorted(widest, key=lambda key: key[1]), parts, cost)


def _works(
    case: Case, plan: list[Operator], numbers: dict[object, int]
) -> Iterator[tuple[Work, Operator, float]]:
    subplans: dict[Operator, int] = {}
    for operator in reversed(plan):
        below = tuple(subplans[child] for child in operator.children)
        if _PASSING.fullmatch(operator.name) and below:
            subplans[operator] = below[0]
            for expression, time in case.expression_times(operator).items():
                if expression and operator.name == "Project":
                    unnamed = expression.rpartition(" AS ")[0] or expression
                    work = numbers.setdefault((below, _oldest_column(operator)), len(numbers))
                    yield (work, unnamed), operator, time
        else:
            subplans[operator] = numbers.setdefault((_identity(operator), below), len(numbers))
            if not _CHEAP.fullmatch(operator.name):
                yield (subplans[operator], None), operator, case.operator_time(operator)


def _oldest_column(operator: Operator) -> int | None:
    """Columns keep their ids in all that is made from one DataFrame, and only there."""
    texts = (each.detail for each in (operator, *operator.below()))
    return min((int(x) for text in texts for x in _COLUMN_ID.findall(text)), default=None)


def _identity(operator: Operator) -> object:
    application, rows = operator.query["application"], operator.metric("rows")
    if "path" in operator.entry:
        return application, operator.entry["path"], operator.metric("bytes_read"), rows
    return application, without_ids(operator.detail), _oldest_column(operator), rows


def _finding(
    case: Case, keys: list[Key], parts: list[tuple[Operator, str | None, float]], cost: float
) -> Finding:
    operator, expression, _ = max(parts, key=lambda part: part[2])
    shared = expression or without_ids(operator.detail)
    lines = list(dict.fromkeys(filter(None, (case.plans[x][0].query.get("source") for x in keys))))
    written, _ = heaviest(
        (each.get("source"), 1)
        for each in operator.entry.get("expressions", ())
        if each.get("source") and each["text"].startswith(expression or "")
    )
    called = f", for the actions at {', '.join(lines[:5])}" if lines else ""
    return case.finding_of_run(
        "recomputation",
        cost,
        f"{len(keys)} queries each compute {shared}{called}. The repeats take {seconds(cost)}.",
        "Call .cache() on the DataFrame that they share, before the first action, and"
        " .unpersist() after the last.",
        saving=cost * _LEFT_OF_A_CACHE,
        source=operator.entry.get("source") or written or operator.source,
        stage=next((stage for _, stage in operator.stages), None),
        shared=shared,
        runs=len(keys),
        queries=[query for _, query in keys],
        lines=lines,
    )
