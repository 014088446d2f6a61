"""Says when a profile rests on too few samples, however many it counts."""

from __future__ import annotations

import numpy as np

from sparkflame.model import Profile

_FEWEST_EVEN_SAMPLES = 20
_WORTH_SAYING_US = 2e6


def roughness(profile: Profile) -> str | None:
    """On busy cores one JVM sample can stand for seconds, beside hundreds of Python's."""
    if profile.metric != "wall" or not profile.coverage.samplers:
        return None
    columns = profile.visible().columns
    wall = columns["wall"].astype(float)
    if wall.sum() < _WORTH_SAYING_US:
        return None
    # Kish's effective sample size.
    even = wall.sum() ** 2 / (wall**2 / np.maximum(columns["count"], 1)).sum()
    if even >= _FEWEST_EVEN_SAMPLES:
        return None
    return (
        f"a few samples carry this time, so its shares are as rough as those of {even:.0f};"
        " profile a longer run, or raise the budget"
    )
