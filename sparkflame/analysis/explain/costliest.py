"""The most expensive query, operator, expression and function, whether or not they are at fault."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from sparkflame.analysis.explain.case import Case, heaviest, is_users, is_waiting, place_of
from sparkflame.analysis.expressions import split_by_expression
from sparkflame.analysis.sources import hottest_source
from sparkflame.analysis.workload_times import query_times
from sparkflame.frames import EXPRESSION, kind_of
from sparkflame.model import METRICS, Stack

_MAX_DESCRIPTION = 80


class Costliest(NamedTuple):
    what: str
    name: str
    source: str | None
    time: float
    """In the profile's unit."""
    share: float


def find(case: Case) -> list[Costliest]:
    scale = METRICS[case.profile.metric].stored_per_unit
    return [
        Costliest(what, name, source, value / scale, value / case.total)
        for what, name, source, value in _candidates(case)
        if value
    ]


def _candidates(case: Case) -> Iterator[tuple[str, str, str | None, float]]:
    for query in query_times(case.profile)[:1]:
        description = " ".join((query.description or "").partition("\nid = ")[0].split())[
            :_MAX_DESCRIPTION
        ]
        # With no description, Spark gives a call site, which from Python is py4j's.
        told = "" if description.endswith((":0", query.source or ":0")) else description
        name = f"{query.query} ({told})" if told else str(query.query)
        yield "query", name, query.source, query.share * case.total
    if operator := max(case.operators, key=lambda x: sum(x.times.values()), default=None):
        name = f"{operator.name} in query {operator.query['id']}"
        yield "operator", name, operator.source, sum(operator.times.values())
    parts = split_by_expression(case.at_work)
    if key := max(parts, key=lambda each: case.amount(parts[each]), default=None):
        yield "expression", key[1], hottest_source(parts[key]), case.amount(parts[key])
    stacks = case.at_work.stack_totals().items()
    function, share = heaviest((_function_in(stack), value) for stack, value in stacks)
    if function:
        source = place_of(case.at_work, function)["source"]
        yield "function", function, source, share * case.amount(case.at_work)


def _function_in(stack: Stack) -> str:
    """The innermost of the user's, or else the innermost that says what the work is."""
    if own := next(filter(is_users, reversed(stack)), None):
        return own
    silent = ("native", "marker", "jdk" if is_waiting(stack) else "")
    named = (x for x in reversed(stack) if kind_of(x) not in silent and not x.endswith(EXPRESSION))
    return next(named, stack[-1])
