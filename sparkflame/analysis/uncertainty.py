"""How sure a figure is, given the samples behind it."""

from __future__ import annotations

import math
from typing import Callable

import numpy as np

from sparkflame.model import Profile, Stack
from sparkflame.model.terms import Column
from sparkflame.shared_rules import SHARED

UNSAMPLED = "[unsampled]"

_ROWS_AT_ONCE = 1 << 17


def has_counts(profile: Profile) -> bool:
    """Our own counts are of time samples, and say nothing about memory or locks."""
    is_other_event = profile.metric in ("alloc", "lock") and bool(profile.coverage.samplers)
    is_uncounted = profile.metric == "memory" or profile.coverage.counters["uncounted_inputs"]
    return not (is_other_event or is_uncounted)


def about_metric(profile: Profile) -> list[str]:
    """What the metric in use does not measure, where a user might think that it does."""
    is_ours = profile.coverage.samplers or profile.metric == "memory"
    note = SHARED.get(f"about_{profile.metric}")
    return [note] if note and is_ours else []


def samples_by_stack(profile: Profile) -> Column:
    """The samples of the rows that have a value in the metric in use."""
    return _by_stack(profile, lambda values, counts: counts * (values > 0))


def sample_count(profile: Profile) -> int | None:
    return round(samples_by_stack(profile).sum()) if has_counts(profile) else None


def variances_by_stack(profile: Profile) -> Column:
    """Samples arrive by chance, so a row's value is unsure by value / sqrt(samples)."""
    return _by_stack(profile, lambda values, counts: values**2 / np.maximum(1, counts))


def stack_variances(profile: Profile) -> dict[Stack, float]:
    sums = variances_by_stack(profile)
    return {profile.stacks[index]: float(sums[index]) for index in np.flatnonzero(sums).tolist()}


def _by_stack(profile: Profile, of_rows: Callable[[Column, Column], Column]) -> Column:
    """A part of the rows at a time, since fresh memory for all of them costs more than the sums."""
    columns = profile.visible().columns
    sums = np.zeros(len(profile.stacks))
    for start in range(0, len(columns["stack"]), _ROWS_AT_ONCE):
        stacks, values, counts = (
            columns[name][start : start + _ROWS_AT_ONCE]
            for name in ("stack", profile.metric, "count")
        )
        sums += np.bincount(stacks, of_rows(values, counts), len(sums))
    return sums


def standard_error(share: float, variance: float, whole_variance: float) -> float:
    """Of one part of a whole that clocks measured, so that a part near 100% is nearly exact."""
    return math.sqrt((1 - share) ** 2 * variance + share**2 * max(0, whole_variance - variance))
