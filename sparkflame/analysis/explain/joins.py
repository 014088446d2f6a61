"""A join that makes far more rows, or looks at far more pairs, than it is given rows."""

from __future__ import annotations

import re
from collections.abc import Iterator

from sparkflame.analysis.categories import WARM_UP
from sparkflame.analysis.explain.case import Case
from sparkflame.analysis.explain.finding import Finding
from sparkflame.analysis.explain.plans import Operator, without_ids

_TIMES_THE_INPUT = 10
_MANY_ROWS = 1_000_000
# Pairing each row with a handful of others is usually meant.
_SMALL_SIDE = 100
_WITHOUT_KEYS = ("BroadcastNestedLoopJoin", "CartesianProduct")
_KEYS = re.compile(r"\S+ \[(.*?)\], \[")
_STOPS_EARLY = re.compile(r"Left(Semi|Anti)|ExistenceJoin")


def find(case: Case) -> Iterator[Finding]:
    for join in case.operators:
        if (join.name.endswith("Join") or join.name in _WITHOUT_KEYS) and len(join.children) > 1:
            sides = [_rows_into(join, child) for child in join.children[:2]]
            # An exchange that is used twice is counted once.
            sides = [rows or max(sides) for rows in sides]
            is_cross = join.name in _WITHOUT_KEYS and not _STOPS_EARLY.search(join.detail)
            made = max(join.metric("rows"), sides[0] * sides[1] if is_cross else 0)
            is_many = made >= max(_MANY_ROWS, _TIMES_THE_INPUT * max(sides))
            if is_many and min(sides) >= _SMALL_SIDE:
                yield from _finding(case, join, sides, made)


def _rows_into(join: Operator, side: Operator) -> int:
    """A product reads each side again for every partition of the other."""
    if join.name != "CartesianProduct":
        return side.rows()
    other = next(child for child in join.children if child is not side)
    splits = [re.search(r"splits=(\d+)", each.detail) for each in (other, *other.below())]
    return side.rows() // max([int(found[1]) for found in splits if found], default=1)


def _finding(case: Case, join: Operator, sides: list[int], made: int) -> Iterator[Finding]:
    # The rows cost time wherever they go, until something makes them fewer.
    stages = set(join.stages)
    above = join.parent
    while above and above.rows() > made / _TIMES_THE_INPUT:
        stages.update(above.stages)
        above = above.parent
    below = [each for each in join.below() if stages.intersection(each.stages)]
    cost = sum(map(case.stage_time, stages))
    cost -= sum(case.operator_time(each) for each in below if case.is_sampled(each))
    if not case.is_costly(cost):
        return
    # Classes are loaded and tasks set up, however few the rows.
    warm_up = case.by_stage(case.part(*WARM_UP), case.profile.metric)
    by_row = max(0, cost - sum(case.to_elapsed(key, warm_up[key]) for key in stages))
    given = f"{sides[0]:,} and {sides[1]:,} rows"
    found = _KEYS.match(join.detail)
    keys = without_ids(found[1]) if found and join.name not in _WITHOUT_KEYS else None
    if keys:
        summary = (
            f"The join on {keys} makes {made:,} rows from {given}: both sides repeat its keys."
        )
        advice = (
            "Add the missing column to the join's keys, or make one side unique first, with"
            " dropDuplicates or groupBy on those keys."
        )
    else:
        summary = f"A join with no equal keys compares {made:,} pairs, from {given}."
        advice = (
            "Join on an equality. For a range or a distance, put both sides into buckets, join on"
            " the bucket, and keep the exact condition as a filter."
        )
    yield case.finding_of_run(
        "exploding-join",
        cost,
        summary,
        advice,
        saving=by_row * (1 - max(sides) / made),
        source=join.source,
        stage=next((stage for _, stage in join.stages), None),
        keys=keys,
        rows_in=sides,
        rows_out=join.metric("rows"),
    )
