"""Who calls a function, and whom it calls."""

from __future__ import annotations

import re
from collections import defaultdict
from typing import NamedTuple

from sparkflame.errors import SparkflameError
from sparkflame.model import METRICS, Profile

_MOST_NAMED = 5


class Neighbour(NamedTuple):
    function: str
    time: float
    share: float
    """Of the chosen function's total."""


def find_function(profile: Profile, text: str) -> str:
    """Takes a whole frame, a function's own name, or any part that fits one frame only."""
    frames = set().union(*profile.stack_totals())
    own_name = re.compile(rf"(^|[.:$]){re.escape(text)}( \(|$)")
    found = sorted(
        frames & {text}
        or set(filter(own_name.search, frames))
        or {frame for frame in frames if text in frame}
    )
    if not found:
        raise SparkflameError(f"no function in the profile is called {text!r}")
    if len(found) > 1:
        more = ", ..." * (len(found) > _MOST_NAMED)
        listed = ", ".join(found[:_MOST_NAMED]) + more
        raise SparkflameError(f"{text!r} fits {len(found)} functions; name one of them: {listed}")
    return found[0]


def neighbours(profile: Profile, function: str, *, callers: bool) -> list[Neighbour]:
    """Of a recursive function, the callers of the outermost call, or callees of the innermost."""
    sums: dict[str, float] = defaultdict(float)
    for stack, value in profile.stack_totals().items():
        if function in stack:
            path = ("(root)", *stack) if callers else ("(self)", *reversed(stack))
            sums[path[path.index(function, 1) - 1]] += value
    whole, scale = sum(sums.values()), METRICS[profile.metric].stored_per_unit
    rows = [Neighbour(name, value / scale, value / whole) for name, value in sums.items()]
    return sorted(rows, key=lambda row: (-row.time, row.function))
