"""How sure a figure is, given the samples behind it."""

from __future__ import annotations

import math

import numpy as np

from sparkflame.model import Profile, Stack
from sparkflame.shared_rules import SHARED

UNSAMPLED = "[unsampled]"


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


def stack_samples(profile: Profile) -> dict[Stack, float]:
    """The samples of the rows that have a value in the metric in use."""
    return profile.where(profile.columns[profile.metric] > 0).stack_totals("count")


def sample_count(profile: Profile) -> int | None:
    return round(sum(stack_samples(profile).values())) if has_counts(profile) else None


def stack_variances(profile: Profile) -> dict[Stack, float]:
    """Samples arrive by chance, so a row's value is unsure by value / sqrt(samples)."""
    columns = profile.visible().columns
    of_rows = columns[profile.metric] ** 2 / np.maximum(1, columns["count"])
    sums = np.bincount(columns["stack"], of_rows)
    return {profile.stacks[index]: float(sums[index]) for index in np.flatnonzero(sums).tolist()}


def standard_error(share: float, variance: float, whole_variance: float) -> float:
    """Of one part of a whole that clocks measured, so that a part near 100% is nearly exact."""
    return math.sqrt((1 - share) ** 2 * variance + share**2 * max(0, whole_variance - variance))
