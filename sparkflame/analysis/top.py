"""The hottest functions."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from sparkflame.model import METRICS, Profile, Stack


class FunctionTime(NamedTuple):
    function: str
    self: float
    total: float
    self_share: float
    total_share: float


def function_sums(stacks: Mapping[Stack, float]) -> tuple[dict[str, float], dict[str, float]]:
    """Self and total sums. A recursive function counts once in each stack."""
    own: dict[str, float] = defaultdict(float)
    total: dict[str, float] = defaultdict(float)
    for stack, value in stacks.items():
        own[stack[-1]] += value
        for frame in set(stack):
            total[frame] += value
    return own, total


def top_functions(profile: Profile, sort: str = "self") -> list[FunctionTime]:
    stacks = profile.stack_totals()
    whole = sum(stacks.values())
    scale = METRICS[profile.metric].stored_per_unit
    own, total = function_sums(stacks)
    rows = [
        FunctionTime(name, own[name] / scale, value / scale, own[name] / whole, value / whole)
        for name, value in total.items()
    ]
    return sorted(rows, key=lambda row: (-getattr(row, sort), -row.total, -row.self, row.function))
