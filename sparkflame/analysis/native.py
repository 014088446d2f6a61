"""How much of running Python's time is in native code, and not in the interpreter."""

from __future__ import annotations

from collections import defaultdict

import numpy as np

from sparkflame.analysis.sources import file_of
from sparkflame.frames import kind_of
from sparkflame.model import Profile
from sparkflame.model.selection import by_test
from sparkflame.shared_rules import SHARED


def native_shares(profile: Profile) -> dict[str, float]:
    """For each line of the user's code that has enough samples."""
    if profile.unit != "ms" or not any("code" in labels for labels in profile.label_sets):
        return {}
    running = profile.visible().filter(code=["native", "interpreter"])
    # Spark's own Python has the line of the query, where none of the user's code runs.
    is_users = by_test(running.stacks, running.columns["stack"], _is_users_python)
    columns = running.where(is_users).columns
    values, counts = (np.bincount(columns["labels"], columns[x]) for x in (profile.metric, "count"))
    sums: dict[str, list[float]] = defaultdict(lambda: [0, 0, 0])
    for labels, value, count in zip(profile.label_sets, values.tolist(), counts.tolist()):
        if value and "source" in labels:
            line = sums[str(labels["source"])]
            line[0] += value * (labels["code"] == "native")
            line[1] += value
            line[2] += count
    return {
        source: native / whole
        for source, (native, whole, count) in sums.items()
        if count >= int(SHARED["few_samples"])
    }


def _is_users_python(frame: str) -> bool:
    return kind_of(frame) == "user" and file_of(frame) is not None
