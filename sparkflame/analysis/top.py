"""The hottest functions."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from sparkflame.analysis.native import native_shares
from sparkflame.analysis.sources import hottest_sources
from sparkflame.analysis.uncertainty import (
    UNSAMPLED,
    has_counts,
    samples_by_stack,
    standard_error,
    variances_by_stack,
)
from sparkflame.model import METRICS, Profile, Stack
from sparkflame.model.frame_index import FrameIndex
from sparkflame.model.terms import Column


class FunctionTime(NamedTuple):
    function: str
    self: float
    total: float
    self_share: float
    total_share: float
    self_error: float | None = None
    """One standard error, in the unit of `self`. None where the samples were not counted."""
    total_error: float | None = None
    self_samples: int | None = None
    total_samples: int | None = None
    source: str | None = None
    """Its hottest line: the innermost line of the user's code, in most of its time."""
    native_share: float | None = None
    """Of the time in which Python ran under that line, the part in native code."""


def function_sums(stacks: Mapping[Stack, float]) -> tuple[dict[str, float], dict[str, float]]:
    """Self and total sums. A recursive function counts once in each stack."""
    own: dict[str, float] = defaultdict(float)
    total: dict[str, float] = defaultdict(float)
    for stack, value in stacks.items():
        own[stack[-1]] += value
        for frame in set(stack):
            total[frame] += value
    return own, total


def top_functions(profile: Profile, sort: str = "self", errors: bool = True) -> list[FunctionTime]:
    visible = profile.visible()
    values = np.bincount(visible.columns["stack"], visible.columns[profile.metric])
    used = np.flatnonzero(values)
    index = FrameIndex.of(profile.stacks).only(used)
    whole = float(values.sum())
    scale = METRICS[profile.metric].stored_per_unit
    own, total = (sums[index.present].tolist() for sums in index.sums(values[used]))
    rows = [
        FunctionTime(index.frames[frame], mine / scale, value / scale, mine / whole, value / whole)
        for frame, mine, value in zip(index.present, own, total)
    ]
    if errors and has_counts(profile):
        rows = _with_errors(rows, visible, index, used)
    if sources := hottest_sources(profile):
        native = native_shares(profile)
        lines = (sources.get(row.function) for row in rows)
        rows = [
            row._replace(source=line, native_share=native.get(line or ""))
            for row, line in zip(rows, lines)
        ]
    return sorted(rows, key=lambda row: (-getattr(row, sort), -row.total, -row.self, row.function))


def _with_errors(
    rows: list[FunctionTime], profile: Profile, index: FrameIndex, used: Column
) -> list[FunctionTime]:
    scale = METRICS[profile.metric].stored_per_unit
    variances = variances_by_stack(profile)[used]
    variances[[profile.stacks[stack] == (UNSAMPLED,) for stack in used.tolist()]] = 0
    whole = float(variances.sum())
    sums = (*index.sums(variances), *index.sums(samples_by_stack(profile)[used]))

    def error(name: str, share: float, variance: float) -> float:
        return 0 if name == UNSAMPLED else standard_error(share, variance, whole) / scale

    return [
        row._replace(
            self_error=error(row.function, row.self_share, own_variance),
            total_error=error(row.function, row.total_share, total_variance),
            self_samples=round(own_samples),
            total_samples=round(total_samples),
        )
        for row, own_variance, total_variance, own_samples, total_samples in zip(
            rows, *(each[index.present].tolist() for each in sums)
        )
    ]
