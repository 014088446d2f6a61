"""One callee that takes most of its caller's time, or set-up that every call repeats."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache

import numpy as np

from sparkflame.analysis.explain.case import (
    TOLD_ELSEWHERE,
    Case,
    is_application,
    is_users,
    responsible,
)
from sparkflame.analysis.explain.finding import Finding
from sparkflame.analysis.native import native_shares
from sparkflame.analysis.sources import by_source, hottest_source, line_of
from sparkflame.frames import is_glue, kind_of
from sparkflame.model import Profile, Stack
from sparkflame.model.frame_index import FrameIndex
from sparkflame.model.terms import Column

_LEAST_SHARE = 0.25
# As for an expression, a known cure makes a smaller share worth a word.
_LEAST_SET_UP = 0.15
_MOST_OF_CALLER = 0.7
# A function that only passes its work on to another of the user's says nothing about where to look.
_ALL_OF_CALLER = 0.99
_COST_OF_CALLING = 0.02
_MOST_CALLS = 3
_MOSTLY = 0.8

_NAMELESS = re.compile(r"<(lambda|\w+comp|genexpr|module)> |.*(\$\$Lambda|\.lambda\$|\$anonfun\$)")

Call = tuple[str, str]


@cache
def _is_telling(frame: str) -> bool:
    # A native frame is the JVM's way of running a call, and not a call that anybody wrote.
    return not (_NAMELESS.match(frame) or is_glue(frame) or kind_of(frame) in ("marker", "native"))


def dominant_call(stacks: dict[Stack, float], whole: float) -> tuple[Call, float] | None:
    """A caller and callee, and the callee's share of it: the deepest pair that the user owns."""
    return _dominant_call(FrameIndex.of(list(stacks)), np.array(list(stacks.values())), whole)


def _heavy_calls(
    index: FrameIndex, values: Column, least: float
) -> Iterator[tuple[int, int, str, str]]:
    """The stack, depth, caller and callee, or "", for each telling frame that may be at fault."""
    is_telling = index.flags(_is_telling)[index.flat]
    # A lambda's name says nothing, but its line is the place where a library is called.
    lambdas = index.places(index.flags(lambda x: x.startswith("<lambda> ") and is_users(x)))
    lambdas = lambdas[~np.isin(lambdas + 1, index.starts)]
    is_telling[lambdas] |= index.flags(_is_library)[index.flat[lambdas + 1]]
    starts = index.starts - np.searchsorted(np.flatnonzero(~is_telling), index.starts)
    telling = FrameIndex(index.frames, index.flat[is_telling], starts)
    places = telling.places(index.flags(is_application))
    stacks, callers = telling.stacks_at(places), telling.flat[places]
    is_heavy = np.bincount(callers, values[stacks])[callers] >= least
    places, stacks = places[is_heavy], stacks[is_heavy]
    is_leaf = places + 1 == telling.starts[stacks + 1]
    callees = np.where(is_leaf, -1, telling.flat.take(places + 1, mode="clip"))
    name_of = [*index.frames, ""].__getitem__
    return zip(
        stacks.tolist(),
        (places - telling.starts[stacks]).tolist(),
        map(name_of, telling.flat[places].tolist()),
        map(name_of, callees.tolist()),
    )


def _dominant_call(index: FrameIndex, values: Column, whole: float) -> tuple[Call, float] | None:
    totals: dict[str, float] = defaultdict(float)
    calls: dict[Call, float] = defaultdict(float)
    own: dict[str, float] = defaultdict(float)
    depths: dict[Call, int] = {}
    roots = np.minimum(index.starts[:-1, None] + np.arange(8), index.starts[1:, None] - 1)
    is_sparks = index.flags(lambda frame: frame.startswith("org.apache.spark."))
    in_spark = is_sparks[index.flat[roots]].any(axis=1).tolist()
    weights = values.tolist()
    last_stack: dict[object, int] = {}
    for stack, depth, caller, callee in _heavy_calls(index, values, _LEAST_SHARE * whole):
        # What Spark does below a user's function is to fetch its input, and not that one's work.
        if _is_sparks(callee):
            continue
        value, pair = weights[stack], (caller, callee)
        totals[caller] += value if last_stack.get(caller) != stack else 0
        owns = is_users if in_spark[stack] else is_application
        if not callee:
            own[caller] += value
        elif caller != callee and owns(caller):
            depths[pair] = depth + 10_000 * owns(callee)
            calls[pair] += value if last_stack.get(pair) != stack else 0
        last_stack[caller] = last_stack[pair] = stack
    found = [
        (pair, value / totals[pair[0]])
        for pair, value in calls.items()
        if value >= _LEAST_SHARE * whole
        and value >= _MOST_OF_CALLER * totals[pair[0]]
        and (
            _is_library(pair[1])
            or value + min(own[pair[0]], _COST_OF_CALLING * value)
            < _ALL_OF_CALLER * totals[pair[0]]
        )
    ]
    return max(found, key=lambda each: depths[each[0]], default=None)


@cache
def _is_sparks(frame: str) -> bool:
    return (
        kind_of(frame) == "generated"
        or frame.startswith("org.apache.spark.")
        or "pyspark/" in frame
    )


def _is_library(frame: str) -> bool:
    return kind_of(frame) in ("python", "jdk")


def find(case: Case, explained: list[Finding]) -> list[Finding]:
    rest: Profile = case.profile.where(~case.mask(*TOLD_ELSEWHERE))
    findings = list(_repeated_set_up(case, rest))
    named = {each.evidence["function"] for each in findings}
    for _ in range(_MOST_CALLS):
        values = np.bincount(rest.columns["stack"], rest.columns[rest.metric])
        used = np.flatnonzero(values)
        found = _dominant_call(FrameIndex.of(rest.stacks).only(used), values[used], case.total)
        if found is None:
            break
        caller, callee = found[0]
        if caller not in named:
            findings += _call(case, rest, caller, callee)
        rest = rest.filter(ignore=_exactly(callee))
    # Where a stage is slow for another reason, its busiest code is no news.
    told = {each.evidence["stage"] for each in explained if each.kind in ("straggler", "gc")}
    return [each for each in findings if each.evidence["stage"] not in told - {None}]


def _exactly(frame: str) -> str:
    return f"^{re.escape(frame)}$"


def _call(case: Case, rest: Profile, caller: str, callee: str) -> Iterator[Finding]:
    under_caller = case.profile.filter(focus=_exactly(caller))
    part = rest.filter(focus=_exactly(caller)).filter(focus=_exactly(callee))
    ratio = case.amount(part) / case.amount(under_caller)
    if ratio >= _MOST_OF_CALLER and case.is_large(part, _LEAST_SHARE):
        native = native_shares(part).get(hottest_source(part) or "")
        yield case.finding(
            "hot-spot",
            part,
            f"{ratio:.0%} of {caller} is {callee}.",
            "Call it less often: keep its result, or move the call out of the loop. Otherwise,"
            " `sparkflame top --callees` shows what makes it expensive." + _on_vectorising(native),
            function=callee,
            caller=caller,
            native_share=native,
        )


def _on_vectorising(native: float | None) -> str:
    if native is None or 1 - _MOSTLY < native < _MOSTLY:
        return ""
    if native >= _MOSTLY:
        return " It already runs in native code, so vectorising will not help."
    return " It runs in Python's interpreter, so numpy, pandas or a SQL function may be far faster."


def _repeated_set_up(case: Case, rest: Profile) -> Iterator[Finding]:
    set_up = rest.filter(phase="set-up")
    owners = {stack: responsible(stack) for stack in set_up.stack_totals()}
    for function in set(owners.values()):
        is_own = np.array([owners.get(stack) == function for stack in set_up.stacks])
        part = set_up.where(is_own[set_up.columns["stack"]])
        if case.is_large(part, _LEAST_SET_UP):
            ratio = case.amount(part) / case.amount(rest.filter(focus=_exactly(function)))
            lines = sorted({line_of(source) or 0 for _, source, _ in by_source(part)})
            where = f"line{'s' * (len(lines) > 1)} {', '.join(map(str, lines))}"
            yield case.finding(
                "hot-spot",
                part,
                f"{ratio:.0%} of {function} is set-up that every call repeats, and that uses none"
                f" of its arguments: {where}.",
                "Do that set-up once for each worker: move it into a function with"
                " functools.lru_cache, or use mapPartitions or an iterator pandas_udf.",
                function=function,
                lines=lines,
            )
