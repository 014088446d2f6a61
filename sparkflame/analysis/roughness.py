"""Says when a profile rests on too few samples, however many it counts."""

from __future__ import annotations

import numpy as np

from sparkflame.model import Profile
from sparkflame.model.selection import by_label

FEWEST_SAMPLES = 50
_REMEDY = "profile a longer run, or raise the budget"
_FEWEST_EVEN_SAMPLES = 20
_WORTH_SAYING_US = 2e6


def too_few_samples(profile: Profile, samples: float) -> str | None:
    """Why no finding can rest on its stacks, given how many samples show work."""
    if samples < FEWEST_SAMPLES:
        return f"it has {samples:.0f}, and {FEWEST_SAMPLES} are needed; {_REMEDY}"
    return roughness(profile)


def roughness(profile: Profile) -> str | None:
    """On busy cores one JVM sample can stand for seconds, beside hundreds of Python's."""
    if profile.metric != "wall" or not profile.coverage.samplers:
        return None
    columns = profile.visible().columns
    wall = columns["wall"].astype(float)
    if wall.sum() < _WORTH_SAYING_US:
        return None
    # With no count, a task thread's row repeats one sample, and Python's shares many with others.
    of_task = by_label(profile.label_sets, columns["labels"], "thread", "Executor task")
    counts = np.maximum(columns["count"], of_task)
    # Kish's effective sample size.
    spread = (wall[counts > 0] ** 2 / counts[counts > 0]).sum()
    if wall.sum() ** 2 >= _FEWEST_EVEN_SAMPLES * spread:
        return None
    even = wall.sum() ** 2 / spread
    return (
        f"a few samples carry this time, so its shares are as rough as those of {even:.0f};"
        f" {_REMEDY}"
    )
