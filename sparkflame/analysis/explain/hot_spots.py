"""One callee that takes most of its caller's time."""

from __future__ import annotations

import re
from collections import defaultdict
from functools import cache

from sparkflame.analysis.explain.case import TOLD_ELSEWHERE, Case, Finding, is_application, is_users
from sparkflame.frames import is_glue, kind_of
from sparkflame.model import Profile, Stack

_LEAST_SHARE = 0.25
_MOST_OF_CALLER = 0.7
# A function that only passes its work on says nothing about where to look.
_ALL_OF_CALLER = 0.99
_COST_OF_CALLING = 0.02

_NAMELESS = re.compile(r"<(lambda|\w+comp|genexpr|module)> |.*(\$\$Lambda|\.lambda\$|\$anonfun\$)")

Call = tuple[str, str]


@cache
def _is_telling(frame: str) -> bool:
    # A native frame is the JVM's way of running a call, and not a call that anybody wrote.
    return not (_NAMELESS.match(frame) or is_glue(frame) or kind_of(frame) in ("marker", "native"))


def dominant_call(stacks: dict[Stack, float], whole: float) -> tuple[Call, float] | None:
    """A caller and callee, and the callee's share of it: the deepest pair that the user owns."""
    totals: dict[str, float] = defaultdict(float)
    calls: dict[Call, float] = defaultdict(float)
    own: dict[str, float] = defaultdict(float)
    depths: dict[Call, int] = {}
    for stack, value in stacks.items():
        in_spark = any(frame.startswith("org.apache.spark.") for frame in stack[:8])
        owns = is_users if in_spark else is_application
        frames = list(filter(_is_telling, stack))
        # What Spark does below a user's function is to fetch its input, and not that one's work.
        for frame in {f for f, below in zip(frames, [*frames[1:], ""]) if not _is_sparks(below)}:
            totals[frame] += value
        own["".join(frames[-1:])] += value
        pairs = {
            (caller, callee): depth + 10_000 * owns(callee)
            for depth, (caller, callee) in enumerate(zip(frames, frames[1:]))
            if caller != callee and owns(caller) and not _is_sparks(callee)
        }
        depths.update(pairs)
        for pair in pairs:
            calls[pair] += value
    found = [
        (pair, value / totals[pair[0]])
        for pair, value in calls.items()
        if value >= _LEAST_SHARE * whole
        and value >= _MOST_OF_CALLER * totals[pair[0]]
        and value + min(own[pair[0]], _COST_OF_CALLING * value) < _ALL_OF_CALLER * totals[pair[0]]
    ]
    return max(found, key=lambda each: depths[each[0]], default=None)


@cache
def _is_sparks(frame: str) -> bool:
    return (
        kind_of(frame) == "generated"
        or frame.startswith("org.apache.spark.")
        or "pyspark/" in frame
    )


def find(case: Case, explained: list[Finding]) -> list[Finding]:
    rest: Profile = case.profile.where(~case.mask(*TOLD_ELSEWHERE))
    found = dominant_call(rest.stack_totals(), case.total)
    if found is None:
        return []
    (caller, callee), _ = found
    under_caller = case.profile.filter(focus=f"^{re.escape(caller)}$")
    part = rest.filter(focus=f"^{re.escape(caller)}$").filter(focus=f"^{re.escape(callee)}$")
    ratio = case.amount(part) / case.amount(under_caller)
    if ratio < _MOST_OF_CALLER or not case.is_large(part, _LEAST_SHARE):
        return []
    finding = case.finding(
        "hot-spot",
        part,
        f"{ratio:.0%} of {caller} is {callee}.",
        "Call it less often: keep its result, or move the call out of the loop. Otherwise,"
        " `sparkflame top --callees` shows what makes it expensive.",
        function=callee,
        caller=caller,
    )
    # Where a stage is slow for another reason, its busiest code is no news.
    told = {each.evidence["stage"] for each in explained if each.kind in ("straggler", "gc")}
    return [] if finding.evidence["stage"] in told - {None} else [finding]
